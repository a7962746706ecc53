namespace Syncscope.Native
{
    internal static class Sizes
    {
        /// <summary>For the `size` with which a struct that may grow begins.</summary>
        public static unsafe uint Of<T>() where T : unmanaged => (uint)sizeof(T);
    }
}
