using System;
using System.Globalization;
using Syncscope.Native;
using static Syncscope.Native.Functions;

namespace Syncscope
{
    /// <summary>A folder of recordings, named by match and side, under a quota.</summary>
    public sealed class RecordingFolder : IDisposable
    {
        private const int LongestPath = 4096;

        private FolderHandle? handle;

        public RecordingFolder(string path, FolderOptions? options = null) =>
            Succeeded(Problems.Of(pins =>
                syncscope_folder_open(pins.Text(path), (options ?? new()).ToNative(), out handle)));

        /// <summary>Why opening it, or storing the latest clip, failed; or null.</summary>
        public string? Problem { get; private set; }

        internal FolderHandle Handle => handle is { IsInvalid: false, IsClosed: false }
            ? handle
            : throw new InvalidOperationException("the folder is not open");

        /// <summary>Starts a file for one side. The recorder may outlive this object.</summary>
        public Recorder Record(SideInfo side, out Tap tap) => new(this, side, out tap);

        /// <summary>Checks a player's clip and saves it, unless it claims to be of another match or
        /// side. Returns its path, or null. This does I/O, so keep it off the game's thread.</summary>
        public string? Store(byte[] clip, string matchId, string client) =>
            Store(clip, matchId, pins => syncscope_client_id(IntPtr.Zero, 0, pins.Text(client)));

        /// <inheritdoc cref="Store(byte[], string, string)"/>
        public string? Store(byte[] clip, string matchId, ulong client) => client <= Tap.NoClient
            ? Store(clip, matchId, _ => (uint)client)
            : Store(clip, matchId, client.ToString(CultureInfo.InvariantCulture));

        /// <inheritdoc cref="Store(byte[], string, string)"/>
        public string? Store(byte[] clip, string matchId, long client) => client >= 0
            ? Store(clip, matchId, (ulong)client)
            : Store(clip, matchId, client.ToString(CultureInfo.InvariantCulture));

        /// <summary>The same for a clip that is trusted, such as the server's own.</summary>
        public string? Store(byte[] clip) => Store(clip, _ => IntPtr.Zero);

        public void Dispose() => handle?.Dispose();

        private unsafe string? Store(byte[] clip, string matchId, Func<PinnedArrays, uint> client) =>
            Store(clip, pins => (IntPtr)pins.Pin(new[]
            {
                new syncscope_clip_sender { match_id = pins.Text(matchId), client = client(pins) },
            }));

        private unsafe string? Store(byte[] clip, Func<PinnedArrays, IntPtr> sender)
        {
            string? path = null;
            bool stored = Succeeded(Problems.Of(pins =>
            {
                byte* written = pins.Pin(new byte[LongestPath]);
                Status status = syncscope_folder_store(Handle, pins.Pin(clip), (nuint)clip.Length,
                    (syncscope_clip_sender*)sender(pins), written, LongestPath);
                path = Problems.Text(written);
                return status;
            }));
            return stored ? path : null;
        }

        private bool Succeeded(string? failure)
        {
            Problem = failure;
            if (failure != null)
            {
                Problems.Report(failure);
            }
            return failure == null;
        }
    }
}
