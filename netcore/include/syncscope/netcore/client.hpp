#pragma once

#include <syncscope/netcore/game.hpp>
#include <syncscope/netcore/scene.hpp>
#include <syncscope/netcore/settings.hpp>
#include <syncscope/netcore/token.hpp>
#include <syncscope/schema/tap.hpp>

#include <memory>

namespace syncscope::netcore {

enum class ClientState : std::uint8_t { Connecting, Connected, Disconnected };

struct ClientNews {
    enum class What : std::uint8_t { Connected, Disconnected, MarkRequested, UploadDone };

    What what = What::Connected;
    std::string text; ///< A reason, or a mark's text.
};

/// For a network graph. The counts run from the client's start.
struct ClientStats {
    Micros roundTrip{};
    Micros lead{};        ///< How far its intents run ahead of the server's clock.
    Micros viewDelay{};   ///< How far the render time is behind it.
    Micros bufferDepth{}; ///< Negative when the buffer is dry.
    BufferMode bufferMode = BufferMode::None;
    double loss = 0; ///< The share of the server's latest packets that did not come.
    std::uint64_t bytesSent = 0;
    std::uint64_t bytesReceived = 0;
    std::uint64_t corrections = 0;
    double lastCorrection = 0; ///< Its distance.
};

struct ClientSetup {
    ConnectToken token;
    ClientSettings settings;
    /// Set it only to make a simulation repeat byte for byte: two clients with the same value
    /// repeat their session keys.
    Key entropy = freshEntropy();
};

/// The match record for a client's Tap.
SideInfo sideInfo(const Game& game, const ClientSetup& setup);

/// One player's end. It does no I/O and belongs to one thread. A game's frame:
///
///     client.receive(now, datagram);                        // best as each arrives
///     client.setInput(now, game.input, input);
///     client.update(now);
///     while (auto datagram = client.nextDatagram()) { ... }
///     draw(client.frame(now));
class Client {
public:
    /// It starts to connect in the first `update`. Throws an Error if the description or a setting
    /// is wrong. The tap may be null.
    Client(const Game& game, ClientSetup setup, Tap* tap = nullptr);
    ~Client();

    void receive(Time now, const Datagram& datagram);
    /// Its bytes last until the next call to the client.
    std::optional<Datagram> nextDatagram();
    std::optional<ClientNews> nextNews();

    /// What the player asks for, from the next intent until it is set again.
    template <class Input>
    void setInput(Time now, const IntentType<Input>& type, const Input& input) {
        type.write(input, inputRow());
        takeInput(now);
    }

    /// Starts an action at once, aimed at what the last frame showed. `input` goes into one intent
    /// of its own, and then holds without its one-offs. Returns nothing if the client is not yet
    /// playing, or too many actions wait.
    template <class Input>
    std::optional<ActionId> act(Time now, const IntentType<Input>& type, const Input& input) {
        type.write(input, inputRow());
        return takeAction(now);
    }

    /// Ends an action's animation without waiting for the server to finish it.
    void endAction(Time now, ActionId action);

    /// Runs the clocks, and makes and sends the intents that are due. Call it every frame.
    void update(Time now);

    /// Empty until the first snapshot. Events wait for it, so call it even with nothing to draw.
    const Scene& frame(Time now);

    /// "That looked wrong": marks this moment here and on the server.
    void mark(Time now, std::string_view text);

    /// Sends bytes to the server at low priority. Returns false if the client is not connected,
    /// or they would make the uploads that wait larger than `maxUploadBytes`.
    bool upload(std::span<const std::byte> bytes);

    /// Starts again under a new epoch, as is needed after a change of address.
    void reconnect(Time now);
    void disconnect(Time now, std::string_view reason = "the player left");

    void setSwitches(Time now, Switches switches);

    [[nodiscard]] ClientState state() const;
    [[nodiscard]] ClientStats stats() const;

private:
    class Core;

    std::span<Value> inputRow();
    void takeInput(Time now);
    std::optional<ActionId> takeAction(Time now);

    std::unique_ptr<Core> core_;
};

} // namespace syncscope::netcore
