using System;
using System.Text;
using Syncscope.Native;
using static Syncscope.Native.Functions;

namespace Syncscope
{
    /// <summary>A mark that a large correction made, for the game to pass to the server.</summary>
    public sealed class CorrectionMark
    {
        internal CorrectionMark(long timeUs, long? tick, string text) =>
            (TimeUs, Tick, Text) = (timeUs, tick, text);

        public long TimeUs { get; }

        public long? Tick { get; }

        public string Text { get; }
    }

    /// <summary>Keeps one side's last seconds in memory, and makes a clip of each mark.</summary>
    public sealed class FlightRecorder : RecorderBase
    {
        private FlightHandle? handle;

        public FlightRecorder(SideInfo side, FlightOptions? options = null)
        {
            IntPtr native = default;
            bool started = Succeeded(Problems.Of(pins => syncscope_flight_open(
                side.ToNative(pins), (options ?? new()).ToNative(), out handle, out native)));
            Tap = started ? NewTap(native, side) : default;
        }

        public Tap Tap { get; }

        private protected override NativeHandle? Handle => handle;

        /// <summary>The next such mark, or null. It allocates only for a mark.</summary>
        public unsafe CorrectionMark? TakeMark()
        {
            lock (Gate)
            {
                // The library wants the tap to be idle meanwhile.
                using TapCall idle = Tap.Begin();
                syncscope_mark mark = default;
                if (!IsOpen || syncscope_flight_take_mark(handle!, ref mark) != Status.Ok)
                {
                    return null;
                }
                return new CorrectionMark(mark.time_us, mark.tick.present != 0 ? mark.tick.value : null,
                    Encoding.UTF8.GetString(new ReadOnlySpan<byte>(mark.text.data, (int)mark.text.size)));
            }
        }

        /// <summary>The oldest finished clip, which is a whole recording, or null. It allocates only
        /// for a clip. <see cref="RecorderBase.Finish"/> completes one that is still due.</summary>
        public unsafe byte[]? TakeClip()
        {
            lock (Gate)
            {
                if (!IsOpen || syncscope_flight_take_clip(handle!, out IntPtr taken) != Status.Ok)
                {
                    return null;
                }
                using var clip = new ClipHandle(taken);
                return new ReadOnlySpan<byte>(syncscope_clip_data(clip), (int)syncscope_clip_size(clip))
                    .ToArray();
            }
        }

        private protected override Status FinishNative() => syncscope_flight_finish(handle!);

        private protected override Status ReadHealth(ref syncscope_health into) =>
            syncscope_flight_health(handle!, ref into);
    }
}
