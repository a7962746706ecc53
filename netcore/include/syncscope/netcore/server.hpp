#pragma once

#include <syncscope/netcore/game.hpp>
#include <syncscope/netcore/settings.hpp>
#include <syncscope/netcore/token.hpp>
#include <syncscope/schema/tap.hpp>

#include <memory>
#include <optional>

namespace syncscope::netcore {

/// What a client gets of an entity.
enum class Sight : std::uint8_t { Full, LowRate, Hidden };

/// Who gets a published entity, and how.
struct Exposure {
    std::uint32_t team = 0;            ///< Clients of this team get its `Visibility::Team` fields.
    std::uint64_t seenBy = UINT64_MAX; ///< Bit n: it is in the vision of team n.
    Sight unseen = Sight::Hidden;      ///< What the other teams get.
    float priority = 1;                ///< Its share of a tight byte budget.
    bool teleported = false;           ///< It jumped in this tick, as on a respawn.
    bool spawned = false; ///< A new life, though its id was published in the last tick too.
};

/// Who gets an event: the clients that meet every condition given.
struct Audience {
    EntityId about = kNoEntity; ///< Those who see this entity in this tick, or last saw it alive.
    std::optional<std::uint32_t> team;
    ClientId client = kNoClient;

    friend bool operator==(const Audience&, const Audience&) = default;
};

/// Names an action that a client started. Keep it for as long as the action lasts; once its epoch
/// is over, verdicts on it are recorded and go no further.
struct ActionRef {
    ClientId client;
    Epoch epoch;
    ActionId id;
    IntentSeq intent;
    Tick tick;           ///< The step that took it.
    double viewTick = 0; ///< The render time that the player claims to have seen.
    std::string_view name;
};

/// An intent for the game to run in this tick.
struct TakenIntent {
    ClientId client;
    EntityId entity = kNoEntity; ///< What the client controls.
    /// With `Late`, a stand-in has already moved the entity, and only the action is left to judge.
    IntentSource source = IntentSource::Own;
    std::span<const Value> values; ///< Within their fields' ranges. Valid until `endTick`.
    std::optional<ActionRef> action;
};

/// The moment in the past at which an action is judged.
struct Rewound {
    ActionRef action;
    double claimedTick = 0;
    double usedTick = 0;
    Clamp clamp = Clamp::None;
};

enum class Offence : std::uint8_t { ForgedState, ImpossibleRate, FalseViewTime };
enum class Sanction : std::uint8_t { Ignore, Flag, Kick };

/// What happened between ticks.
struct ServerNews {
    enum class What : std::uint8_t { Connected, Disconnected, Marked, Uploaded, Flagged };

    What what = What::Connected;
    ClientId client;
    std::string text;             ///< The player's name, a reason, or a mark's text.
    std::vector<std::byte> bytes; ///< An upload.
};

/// Datagrams that the server dropped, or that its socket did.
struct Dropped {
    std::uint64_t malformed = 0; ///< Not in the protocol's form.
    std::uint64_t forged = 0;    ///< Not sealed with a key that is good for their address.
    std::uint64_t replayed = 0;  ///< Seen before, or too old to tell.
    std::uint64_t denied = 0;    ///< Requests to connect that got a refusal.
    std::uint64_t unsent = 0;    ///< Told by `noteSendRefused`.
    std::uint64_t unread = 0;    ///< Told by `noteReceivesDropped`.
};

struct ServerSetup {
    std::string matchId;
    Key key{};                    ///< Shared with the matchmaker.
    std::int64_t unixSeconds = 0; ///< The date at the server's start, by which tokens expire.
    ServerSettings settings;
    /// Without a policy, every offence is flagged.
    std::function<Sanction(ClientId, Offence)> policy;
    /// Replaces `Exposure::seenBy` and `unseen`, for games whose vision is not by team. It is
    /// also asked about an entity in the tick that removes it.
    std::function<Sight(ClientId, EntityId)> sight;
    /// Set it only to make a simulation repeat byte for byte: two servers with the same value
    /// repeat their session keys.
    Key entropy = freshEntropy();
};

/// The match record for a server's Tap.
SideInfo sideInfo(const Game& game, const ServerSetup& setup);

/// The authority of one match. It does no I/O and belongs to one thread. A game's loop:
///
///     server.receive(now, datagram);                        // as each arrives
///     while (auto news = server.nextNews()) { ... }         // spawn, and `control`
///     if (now >= server.nextTickTime()) {
///         for (const TakenIntent& intent : server.beginTick(now)) { ... server.step(...) }
///         ... server.emitEvent(...) ... server.publish(...)      // every live entity
///         server.endTick(now);
///     }
///     while (auto datagram = server.nextDatagram()) { ... } // also after `receive`
class Server {
public:
    /// Tick 0 is at `now`, and the first step is tick 1. Throws an Error if the description or a
    /// setting is wrong. The tap may be null.
    Server(const Game& game, ServerSetup setup, Time now, Tap* tap = nullptr);
    ~Server();

    void receive(Time now, const Datagram& datagram);
    /// Its bytes last until the next call to the server.
    std::optional<Datagram> nextDatagram();
    std::optional<ServerNews> nextNews();

    /// These count and record what the socket lost, so that it is not taken for the network's loss:
    /// a datagram that `Sockets::send` refused, and the total in `SocketStats::receivesDropped`.
    void noteSendRefused(Time now, const Address& peer);
    void noteReceivesDropped(Time now, std::uint64_t total);

    /// Gives a client its team and the entity that it owns and predicts, or kNoEntity. This holds
    /// through reconnects. A client without a team sees only what all teams see.
    void control(ClientId client, EntityId entity, std::uint32_t team = 0);
    void kick(Time now, ClientId client, std::string_view reason);
    /// Disconnects everyone, and admits nobody after.
    void close(Time now, std::string_view reason);
    /// Marks this moment here, and asks the client to mark it too.
    void requestMark(Time now, ClientId client, std::string_view text);
    [[nodiscard]] bool isConnected(ClientId client) const;
    [[nodiscard]] const Dropped& dropped() const;

    [[nodiscard]] Time nextTickTime() const;
    /// The step under way, or else the last one.
    [[nodiscard]] Tick tick() const;

    /// For each connected client: its late actions, then its one intent or stand-in.
    std::span<const TakenIntent> beginTick(Time now);

    /// Runs the game's step on the client's entity, exactly as the client predicted it, unless the
    /// intent is late.
    template <class State>
    void step(const TakenIntent& intent, const Kind<State>& kind, State& state) {
        stepObject(intent, kind.index, kind.bindings, &state);
    }
    /// The same with an input that the game has changed, as after refusing its action.
    template <class State, class Input>
    void step(TakenIntent intent, const Kind<State>& kind, State& state,
              const IntentType<Input>& type, const Input& input) {
        const std::span<Value> row = scratchRow(type.bindings.size());
        type.write(input, row);
        intent.values = row;
        step(intent, kind, state);
    }

    /// Verdicts on actions. One that has none by the end of its tick is confirmed.
    void confirm(const ActionRef& action);
    void refuse(const ActionRef& action, std::string_view reason);
    void interrupt(const ActionRef& action, std::string_view reason);
    void finish(const ActionRef& action);

    /// The moment that the player was seeing, within the limits. In a later tick than the action's
    /// own, as after a wind-up, the moment has moved on by as many ticks.
    [[nodiscard]] Rewound rewind(const ActionRef& action) const;
    /// An entity as it was then, if it was alive and of this kind.
    template <class State>
    std::optional<State> stateAt(const Rewound& moment, const Kind<State>& kind, EntityId id) {
        const auto row = rowAt(moment.usedTick, id, kind.index);
        return row ? std::optional(kind.read(*row)) : std::nullopt;
    }
    /// Records the verdict on one target. `margin` is its distance from the other verdict.
    void judge(const Rewound& moment, EntityId target, bool hit, std::optional<double> margin = {});

    /// netcore sees by itself when something other than its step changes a client's entity. This
    /// gives the recording the reason, such as "knock-back".
    void explain(EntityId entity, std::string_view reason, EntityId source = kNoEntity);

    template <class T>
    void emitEvent(const EventType<T>& type, const T& event, const Audience& audience = {},
                   const std::optional<ActionRef>& cause = {}) {
        const std::span<Value> row = scratchRow(type.bindings.size());
        type.write(event, row);
        emitRow(type.index, row, audience, cause);
    }

    /// Call it once a tick for each live entity, in any order. One that is left out is removed.
    template <class State>
    void publish(const Kind<State>& kind, EntityId id, const State& state,
                 const Exposure& exposure = {}) {
        kind.write(state, publishRow(kind.index, id, exposure));
    }

    /// Sends the snapshots and events. Throws an Error if an id was published twice.
    void endTick(Time now);

private:
    class Core;

    std::span<Value> scratchRow(std::size_t width);
    void stepObject(const TakenIntent& intent, std::uint16_t kind,
                    std::span<const Binding> bindings, void* state);
    std::optional<std::span<const Value>> rowAt(double tick, EntityId id, std::uint16_t kind);
    void emitRow(std::uint16_t type, std::span<const Value> row, const Audience& audience,
                 const std::optional<ActionRef>& cause);
    std::span<Value> publishRow(std::uint16_t kind, EntityId id, const Exposure& exposure);

    std::unique_ptr<Core> core_;
};

} // namespace syncscope::netcore
