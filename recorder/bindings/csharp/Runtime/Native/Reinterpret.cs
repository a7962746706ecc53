namespace Syncscope.Native
{
    internal static class Reinterpret
    {
        /// <summary>Unsafe.As, which .NET Standard 2.1 lacks.</summary>
#if UNITY_2021_3_OR_NEWER
        public static ref TTo As<TFrom, TTo>(ref TFrom value) =>
            ref Unity.Collections.LowLevel.Unsafe.UnsafeUtility.As<TFrom, TTo>(ref value);
#else
        public static unsafe ref TTo As<TFrom, TTo>(ref TFrom value)
        {
            delegate*<ref byte, ref byte> same = &Same;
            return ref ((delegate*<ref TFrom, ref TTo>)same)(ref value);
        }

        private static ref byte Same(ref byte value) => ref value;
#endif
    }
}
