using System;
using System.Runtime.InteropServices;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>Recording throws nothing into the game. What goes wrong is told here, and by each
    /// recorder's <c>Health</c>.</summary>
    public static class Problems
    {
        /// <summary>Gets a line for each problem, on the thread that met it. By default that goes to
        /// Unity's console, or else to standard error. It may record the line, but must not
        /// use a recorder's own members.</summary>
        public static Action<string>? Handler { get; set; } = line =>
#if UNITY_2021_3_OR_NEWER
            UnityEngine.Debug.LogWarning(line);
#else
            Console.Error.WriteLine(line);
#endif

        internal static void Report(string problem)
        {
            try
            {
                Handler?.Invoke("Syncscope: " + problem);
            }
            catch (Exception)
            {
                // There is nowhere left to tell of it.
            }
        }

        internal static unsafe string LastError() => Text(Functions.syncscope_last_error());

        internal static unsafe string Text(byte* utf8) => Marshal.PtrToStringUTF8((IntPtr)utf8);

        /// <summary>Runs a call that sets something up, and returns why it failed, or null.</summary>
        internal static string? Of(Func<PinnedArrays, Status> call)
        {
            try
            {
                using var pins = new PinnedArrays();
                return call(pins) == Status.Ok ? null : LastError();
            }
            catch (Exception error) when (error is DllNotFoundException or BadImageFormatException)
            {
                return $"cannot load {Functions.Library}, or a library that it needs: {error.Message}";
            }
            catch (Exception error)
            {
                return error.Message;
            }
        }
    }
}
