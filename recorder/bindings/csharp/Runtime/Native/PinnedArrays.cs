using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Syncscope.Native
{
    /// <summary>Keeps arrays in place while a call that sets something up reads them.</summary>
    internal sealed unsafe class PinnedArrays : IDisposable
    {
        private readonly List<GCHandle> pins = new();

        public T* Pin<T>(IEnumerable<T> elements) where T : unmanaged
        {
            // As bytes, since not every runtime pins an array of structs that hold pointers.
            byte[] bytes = MemoryMarshal.AsBytes<T>(elements.ToArray()).ToArray();
            pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
            return (T*)pins[^1].AddrOfPinnedObject();
        }

        public syncscope_text Text(string? text)
        {
            byte[] utf8 = Encoding.UTF8.GetBytes(text ?? "");
            return new syncscope_text { data = Pin(utf8), size = (nuint)utf8.Length };
        }

        public void Dispose() => pins.ForEach(pin => pin.Free());
    }
}
