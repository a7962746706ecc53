using System;
using System.Runtime.InteropServices;
using static Syncscope.Native.Functions;

namespace Syncscope.Native
{
    internal abstract class NativeHandle : SafeHandle
    {
        protected NativeHandle() : base(IntPtr.Zero, ownsHandle: true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected abstract void Free();

        protected sealed override bool ReleaseHandle()
        {
            Free();
            return true;
        }
    }

    /// <summary>The marshaller would allocate one at each poll, so this is made by hand.</summary>
    internal sealed class ClipHandle : NativeHandle
    {
        public ClipHandle(IntPtr clip) => SetHandle(clip);
        protected override void Free() => syncscope_clip_free(handle);
    }

    // Only the marshaller calls these constructors, so code stripping must be told to keep them.

    internal sealed class RecorderHandle : NativeHandle
    {
        [Preserve] public RecorderHandle() { }
        protected override void Free() => syncscope_recorder_close(handle);
    }

    internal sealed class FlightHandle : NativeHandle
    {
        [Preserve] public FlightHandle() { }
        protected override void Free() => syncscope_flight_close(handle);
    }

    internal sealed class FolderHandle : NativeHandle
    {
        [Preserve] public FolderHandle() { }
        protected override void Free() => syncscope_folder_close(handle);
    }
}
