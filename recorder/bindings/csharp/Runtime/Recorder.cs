using System;
using Syncscope.Native;
using static Syncscope.Native.Functions;

namespace Syncscope
{
    /// <summary>Writes one or more sides of a match to a file, on a thread of its own.</summary>
    public sealed class Recorder : RecorderBase
    {
        private RecorderHandle? handle;

        public Recorder(string path, RecorderOptions? options = null) =>
            Start(pins =>
                syncscope_recorder_open(pins.Text(path), (options ?? new()).ToNative(), out handle));

        internal Recorder(RecordingFolder folder, SideInfo side, out Tap tap)
        {
            IntPtr native = default;
            bool started = Start(pins => syncscope_folder_record(
                folder.Handle, side.ToNative(pins), out handle, out native));
            tap = started ? NewTap(native, side) : default;
        }

        /// <summary>The file, or null if the recorder did not start.</summary>
        public string? Path { get; private set; }

        private protected override NativeHandle? Handle => handle;

        public Tap AddSide(SideInfo side)
        {
            lock (Gate)
            {
                IntPtr native = default;
                bool added = IsOpen && !IsFinished && Succeeded(Problems.Of(pins =>
                    syncscope_recorder_add_side(handle!, side.ToNative(pins), out native)));
                return added ? NewTap(native, side) : default;
            }
        }

        private protected override Status FinishNative() => syncscope_recorder_finish(handle!);

        private protected override Status ReadHealth(ref syncscope_health into) =>
            syncscope_recorder_health(handle!, ref into);

        private unsafe bool Start(Func<PinnedArrays, Status> open)
        {
            Path = Succeeded(Problems.Of(open)) ? Problems.Text(syncscope_recorder_path(handle!)) : null;
            return Path != null;
        }
    }
}
