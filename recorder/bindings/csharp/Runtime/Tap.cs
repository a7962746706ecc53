using System;
using System.Diagnostics;
using System.Globalization;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>Where one side reports what it does. No call throws, waits for the disk or allocates,
    /// and any thread may make one. <c>default(Tap)</c> ignores its records.</summary>
    public readonly unsafe partial struct Tap
    {
        /// <summary>In a reference to nothing.</summary>
        public const ulong NoEntity = ulong.MaxValue;

        /// <summary>A stranger, or a client that has no id yet.</summary>
        public const uint NoClient = uint.MaxValue;

        private const string NotDescribed = "its struct is not in the side's description";

        private readonly TapState? state;
        private readonly uint client, epoch;
        private readonly long? timeUs;

        internal Tap(TapState? state, uint client, uint epoch, long? timeUs) =>
            (this.state, this.client, this.epoch, this.timeUs) = (state, client, epoch, timeUs);

        /// <summary>The monotonic clock that records are timed by, in microseconds.</summary>
        public static long NowUs => (long)(Stopwatch.GetTimestamp() * (1e6 / Stopwatch.Frequency));

        /// <summary>False if records are ignored, so that the game need not gather them.</summary>
        public bool IsRecording => state != null && state.Native != IntPtr.Zero;

        /// <summary>The id of the client that this tap's records are about.</summary>
        public uint Client => state == null ? NoClient : client;

        private syncscope_maybe_int MaybeClient => client == NoClient ? null : (long?)client;

        /// <summary>A tap whose records have this time. Use one clock for all of a side's.</summary>
        public Tap At(long timeUs) => new(state, client, epoch, timeUs);

        /// <summary>A tap whose records all have the present time, as one datagram's should.</summary>
        public Tap Now() => At(NowUs);

        /// <summary>A tap whose records are about this client.</summary>
        /// <param name="epoch">It tells one connection of the client from its next.</param>
        public Tap For(string client, uint epoch = 0) => ForName(client, epoch);

        /// <inheritdoc cref="For(string, uint)"/>
        public Tap For(ulong client, uint epoch = 0)
        {
            if (client <= NoClient)
            {
                return new Tap(state, (uint)client, epoch, timeUs);
            }
            Span<char> digits = stackalloc char[20];
            client.TryFormat(digits, out int length, default, CultureInfo.InvariantCulture);
            return ForName(digits[..length], epoch);
        }

        /// <inheritdoc cref="For(string, uint)"/>
        public Tap For(long client, uint epoch = 0)
        {
            if (client >= 0)
            {
                return For((ulong)client, epoch);
            }
            Span<char> digits = stackalloc char[20];
            client.TryFormat(digits, out int length, default, CultureInfo.InvariantCulture);
            return ForName(digits[..length], epoch);
        }

        /// <summary>The id of an entity that the game knows by a name, a GUID or a signed number.
        /// Every side gets the same one, and the tools show the name.</summary>
        public ulong EntityId(ReadOnlySpan<char> name)
        {
            using TapCall call = Begin();
            return call.EntityId(name);
        }

        /// <inheritdoc cref="EntityId(ReadOnlySpan{char})"/>
        public ulong EntityId(Guid id)
        {
            using TapCall call = Begin();
            return call.EntityId(id);
        }

        /// <inheritdoc cref="EntityId(ReadOnlySpan{char})"/>
        public ulong EntityId(long number) => number >= 0 ? (ulong)number : NegativeId(number);

        internal TapCall Begin() => new(state, timeUs);

        private ulong NegativeId(long number)
        {
            using TapCall call = Begin();
            return call.EntityId(number);
        }

        private Tap ForName(ReadOnlySpan<char> name, uint epoch)
        {
            using TapCall call = Begin();
            return new Tap(state, call.ClientId(name), epoch, timeUs);
        }

        /// <summary>Whether to go on with a record that is about one client.</summary>
        private bool HasClient(in TapCall call, RecordKinds kind)
        {
            if (call.IsOpen && client == NoClient && call.State.Role == SideRole.Server)
            {
                call.Refuse(kind, "it names no client; record it on tap.For(client)");
                return false;
            }
            return call.IsOpen;
        }
    }
}
