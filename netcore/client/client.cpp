#include <syncscope/netcore/client.hpp>

#include "client/server_connection.hpp"

#include <fmt/format.h>

namespace syncscope::netcore {

class Client::Core {
public:
    Core(const Game& game, ClientSetup setup, Tap* tap)
        : context{GameModel(game), std::move(setup), tap}, connector(context),
          scratch(context.model.intent().width()) {
        validate(context.settings());
        context.setup.entropy = resolveEntropy(context.setup.entropy);
        context.input.assign(context.model.idleIntent().begin(), context.model.idleIntent().end());
    }

    [[nodiscard]] bool isConnected() const { return state == ClientState::Connected; }

    void startConnecting(Time now) {
        state = ClientState::Connecting;
        started = true;
        offered.reset();
        connector.start(now);
    }

    void reportConnection(Time now, ConnectionChange change, std::string_view reason) const {
        connection->session().report()(Connection{.time = now,
                                                  .change = change,
                                                  .tick = connection->tick(),
                                                  .playerName = context.grant().playerName,
                                                  .address = context.grant().server.text(),
                                                  .reason = reason});
    }

    /// Ends the epoch, or the attempt to start one.
    void end(Time now, std::string_view reason) {
        if (isConnected()) {
            connection->session().close();
            context.playback.endEpoch(now, connection->session().report());
            reportConnection(now, ConnectionChange::Disconnected, reason);
        } else {
            connector.report()(Notice{.time = now, .topic = "connect-failed", .text = reason});
        }
        state = ClientState::Disconnected;
        offered.reset();
        context.tell({ClientNews::What::Disconnected, std::string(reason)});
    }

    void lose(Time now, const DisconnectMessage& message) {
        end(now, message.reason);
        if (message.mayReconnect && context.settings().reconnect) {
            startConnecting(now);
        }
    }

    void receiveHandshake(Time now, const Datagram& datagram) {
        const auto answer = connector.receive(now, datagram, state == ClientState::Connecting);
        if (const auto* offer = std::get_if<SessionOffer>(&answer)) {
            offered = std::make_unique<ServerConnection>(context, now, *offer);
        } else if (const auto* denial = std::get_if<Denial>(&answer)) {
            end(now, denial->reason);
        } else if (const auto* reading = std::get_if<ClockReading>(&answer); reading && offered) {
            offered->noteReading(now, *reading);
        }
    }

    std::optional<Incoming> open(Time now, const Datagram& datagram) {
        if (auto packet = offered ? offered->session().open(now, datagram) : std::nullopt) {
            // The server's first packet is its welcome.
            connection = std::move(offered);
            state = ClientState::Connected;
            reportConnection(now, ConnectionChange::Connected, {});
            context.tell({ClientNews::What::Connected});
            return packet;
        }
        return connection ? connection->session().open(now, datagram) : std::nullopt;
    }

    ClientContext context;
    Connector connector;
    ClientState state = ClientState::Connecting;
    bool started = false;
    std::unique_ptr<ServerConnection> offered; ///< The epoch that the handshake is about to start.
    std::unique_ptr<ServerConnection>
        connection; ///< The latest epoch, kept after its end to name stray packets.
    std::vector<Value> scratch;
    Scene scene;
};

Client::Client(const Game& game, ClientSetup setup, Tap* tap)
    : core_(std::make_unique<Core>(game, std::move(setup), tap)) {}

Client::~Client() = default;

void Client::receive(Time now, const Datagram& datagram) {
    Core& core = *core_;
    core.context.stats.bytesReceived += datagram.peer.headerBytes() + datagram.bytes.size();
    if (isHandshake(datagram.bytes)) {
        core.receiveHandshake(now, datagram);
        return;
    }
    auto packet = core.open(now, datagram);
    if (!packet) {
        reportArrival(now, core.connector.report(), Direction::Down, datagram, Fate::Refused);
    } else if (packet->record.fate != Fate::Accepted) {
        core.connection->session().settle(*packet);
    } else if (packet->record.purpose == Purpose::Disconnect) {
        core.connection->session().settle(*packet);
        core.lose(now, Session::readDisconnect(*packet));
    } else {
        core.connection->receive(*packet);
        if (core.context.playback.isFlooded()) {
            disconnect(now, "the event queue overflowed: the game does not call Client::frame");
        }
    }
}

std::optional<Datagram> Client::nextDatagram() {
    const auto datagram = core_->context.outbox.next();
    if (datagram) {
        core_->context.stats.bytesSent += datagram->peer.headerBytes() + datagram->bytes.size();
    }
    return datagram;
}

std::optional<ClientNews> Client::nextNews() {
    auto& news = core_->context.news;
    if (news.empty()) {
        return std::nullopt;
    }
    ClientNews item = std::move(news.front());
    news.pop_front();
    return item;
}

std::span<Value> Client::inputRow() {
    return core_->scratch;
}

void Client::takeInput(Time now) {
    ClientContext& context = core_->context;
    context.model.intent().snap(core_->scratch);
    if (context.input != core_->scratch) {
        context.input = core_->scratch;
        context.inputTime = now;
    }
}

std::optional<ActionId> Client::takeAction(Time now) {
    Core& core = *core_;
    ClientContext& context = core.context;
    context.model.intent().snap(core.scratch);
    const auto action = core.isConnected() ? core.connection->act(now, core.scratch) : std::nullopt;
    if (action) {
        context.input = core.scratch;
        context.inputTime.reset();
        context.model.clearOneOffs(context.input, true);
    }
    return action;
}

void Client::endAction(Time now, ActionId action) {
    if (core_->isConnected()) {
        core_->context.playback.endAction(now, core_->connection->session().report(), action);
    }
}

void Client::update(Time now) {
    Core& core = *core_;
    if (core.isConnected()) {
        const Micros timeout = core.connection->terms().timeout;
        if (now - core.connection->session().lastHeard() > timeout) {
            core.lose(now, {fmt::format("timed out: nothing came from the server for {:g} s",
                                        toSeconds(timeout)),
                            true});
        } else {
            core.connection->noteUpdate(now);
            core.connection->update(now);
        }
    }
    if (core.state != ClientState::Connecting) {
        return;
    }
    if (!core.started) {
        core.startConnecting(now);
    }
    if (const Micros limit = core.context.settings().connectTimeout;
        core.connector.runningFor(now) > limit) {
        core.end(now, fmt::format("no answer from {} in {:g} s; check that the server runs there, "
                                  "and that the connect token was made with its key",
                                  core.context.grant().server.text(), toSeconds(limit)));
        return;
    }
    if (core.offered) {
        core.offered->noteUpdate(now);
    }
    core.connector.update(now);
}

const Scene& Client::frame(Time now) {
    Core& core = *core_;
    core.scene = {};
    const bool playing = core.isConnected() && core.connection->frame(now, core.scene);
    core.context.playback.present(now, core.context.tap,
                                  playing ? std::optional(core.scene.renderTick) : std::nullopt,
                                  core.scene);
    return core.scene;
}

void Client::mark(Time now, std::string_view text) {
    if (core_->isConnected()) {
        core_->connection->mark(now, text);
    } else {
        core_->connector.report()(Mark{.time = now, .text = text});
    }
}

bool Client::upload(std::span<const std::byte> bytes) {
    auto& uploads = core_->context.uploads;
    std::size_t total = bytes.size();
    for (const auto& waiting : uploads) {
        total += std::max<std::size_t>(waiting.size(), 1);
    }
    if (!core_->isConnected() || total > core_->connection->terms().maxUploadBytes) {
        return false;
    }
    uploads.emplace_back(bytes.begin(), bytes.end());
    return true;
}

void Client::reconnect(Time now) {
    if (core_->isConnected()) {
        core_->end(now, "reconnecting");
    }
    core_->startConnecting(now);
}

void Client::disconnect(Time now, std::string_view reason) {
    Core& core = *core_;
    if (core.state == ClientState::Disconnected) {
        return;
    }
    // The server may already have started the epoch that was offered.
    if (ServerConnection* connection =
            core.isConnected() ? core.connection.get() : core.offered.get()) {
        connection->session().sendDisconnect(now, {std::string(reason)});
    }
    core.end(now, reason);
}

void Client::setSwitches(Time now, Switches switches) {
    Core& core = *core_;
    Switches& current = core.context.setup.settings.switches;
    if (switches == current) {
        return;
    }
    const bool predicted = current.prediction;
    current = switches;
    const auto word = [](bool on) { return on ? "on" : "off"; };
    core.connector.report()(
        Notice{.time = now,
               .topic = "switches",
               .text = fmt::format("Prediction is {}, reconciliation {} and interpolation {}.",
                                   word(switches.prediction), word(switches.reconciliation),
                                   word(switches.interpolation != Interpolation::Off))});
    if (core.isConnected() && switches.prediction != predicted) {
        core.connection->predictionSwitched(now);
    }
}

ClientState Client::state() const {
    return core_->state;
}

ClientStats Client::stats() const {
    return core_->context.stats;
}

} // namespace syncscope::netcore
