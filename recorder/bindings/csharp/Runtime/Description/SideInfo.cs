using System.Collections.Generic;
using System.Linq;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>One run of a server or a client, with one clock.</summary>
    public abstract class SideInfo
    {
        private readonly string matchId;

        private protected SideInfo(string matchId, GameDescription game, SideRole role, uint client)
            => (this.matchId, Game, Role, Client) = (matchId, game, role, client);

        /// <summary>The kinds that this side records every time they occur. Only for these does the
        /// diagnosis take the lack of a record as evidence. By default it is the server's state,
        /// or a client's predictions.</summary>
        public RecordKinds Supplies { get; set; }

        public string? BuildLabel { get; set; }

        /// <summary>Shown to people, so never keys or secrets.</summary>
        public IDictionary<string, string> Settings { get; } = new Dictionary<string, string>();

        public ByteCounting ByteCounting { get; set; }

        public TransportKind Transport { get; set; }

        public TickSource TickSource { get; set; }

        internal GameDescription Game { get; }

        internal SideRole Role { get; }

        internal uint Client { get; }

        internal unsafe syncscope_side_info ToNative(PinnedArrays pins) => new()
        {
            size = Sizes.Of<syncscope_side_info>(),
            role = (uint)Role,
            client = Client,
            supplies = (uint)Supplies,
            match_id = pins.Text(matchId),
            description = pins.Pin(new[] { Game.ToNative(pins) }),
            build_label = pins.Text(BuildLabel),
            settings = pins.Pin(Settings.Select(each =>
                new syncscope_setting { name = pins.Text(each.Key), value = pins.Text(each.Value) })),
            setting_count = (nuint)Settings.Count,
            byte_counting = (ulong)ByteCounting,
            transport = (uint)Transport,
            tick_source = (uint)TickSource,
        };
    }

    public sealed class ServerSide : SideInfo
    {
        /// <param name="matchId">The same on every side of a match.</param>
        public ServerSide(string matchId, GameDescription game)
            : base(matchId, game, SideRole.Server, Tap.NoClient) =>
            Supplies = RecordKinds.ServerState;
    }

    public sealed class ClientSide : SideInfo
    {
        /// <param name="matchId">The same on every side of a match.</param>
        /// <param name="client">Leave it out if the id is a name or comes later, and give it to
        /// <see cref="Tap.For(string, uint)"/>.</param>
        public ClientSide(string matchId, GameDescription game, uint client = Tap.NoClient)
            : base(matchId, game, SideRole.Client, client) =>
            Supplies = RecordKinds.PredictedState;
    }
}
