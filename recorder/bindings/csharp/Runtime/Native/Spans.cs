using System;
using System.Runtime.InteropServices;

namespace Syncscope.Native
{
    internal static class Spans
    {
        /// <summary>For pinning and reading. In Mono 6, a read-only span's indexer and
        /// GetPinnableReference have other signatures than .NET Standard gives them.</summary>
        public static ref T First<T>(ReadOnlySpan<T> span) => ref MemoryMarshal.GetReference(span);
    }
}
