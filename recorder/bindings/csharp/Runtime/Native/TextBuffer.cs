using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Syncscope.Native
{
    /// <summary>Room for a record's texts as UTF-8. Each stays until three more have come.</summary>
    internal sealed unsafe class TextBuffer : NativeHandle
    {
        private const int MostChars = 8192;
        private const int BytesEach = 3 * MostChars;
        private const int TextsInARecord = 3;

        private int next;

        public TextBuffer() => SetHandle(Marshal.AllocHGlobal(TextsInARecord * BytesEach));

        /// <summary>Cuts a longer text, between two characters.</summary>
        public syncscope_text Encode(ReadOnlySpan<char> text)
        {
            if (text.IsEmpty)
            {
                return default;
            }
            if (text.Length > MostChars)
            {
                bool splitsPair = char.IsLowSurrogate(Spans.First(text[MostChars..]));
                text = text[..(splitsPair ? MostChars - 1 : MostChars)];
            }
            byte* data = (byte*)handle + next * BytesEach;
            next = (next + 1) % TextsInARecord;
            int size = Encoding.UTF8.GetBytes(text, new Span<byte>(data, BytesEach));
            return new syncscope_text { data = data, size = (nuint)size };
        }

        protected override void Free() => Marshal.FreeHGlobal(handle);
    }
}
