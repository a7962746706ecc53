// Checks the settings, and writes them into the match record.

#include "wire/game_model.hpp"

#include <syncscope/netcore/client.hpp>
#include <syncscope/netcore/server.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::netcore {
namespace {

using namespace std::chrono_literals;

/// Ticks travel in 16 bits, and must stay unambiguous through the longest silence.
constexpr double kMaxSilentTicks = 30'000;

void requireWithin(std::string_view name, double value, double low, double high,
                   std::string_view unit = {}) {
    if (!(value >= low && value <= high)) {
        throw Error(fmt::format("netcore setting {} is {}{}; it must be from {} to {}{}", name,
                                value, unit, low, high, unit));
    }
}

void requireWithin(std::string_view name, Micros value, Micros low, Micros high) {
    requireWithin(name, toMillis(value), toMillis(low), toMillis(high), " ms");
}

void requireCount(std::string_view name, std::size_t value, double low, double high) {
    requireWithin(name, static_cast<double>(value), low, high);
}

std::string millisText(Micros span) {
    return fmt::format("{} ms", toMillis(span));
}

std::string rateText(double rate, const Game& game) {
    return fmt::format("{} Hz", rateOr(rate, game.description().tickRate));
}

std::string switchText(bool on) {
    return on ? "on" : "off";
}

} // namespace

void validate(const SessionSettings& settings, const Description& description) {
    if (settings.snapshotRate != 0) {
        requireWithin("snapshotRate", settings.snapshotRate, std::min(1.0, description.tickRate),
                      description.tickRate, " Hz");
    }
    requireWithin("maxLead", settings.maxLead, 100ms, 10s);
    const Micros longest = fromSeconds(std::min(kMaxSilentTicks / description.tickRate, 600.0));
    requireWithin("timeout", settings.timeout, 1s, longest - settings.maxLead);
    requireWithin("maxBuffer", settings.maxBuffer, 0ms, 5s);
    requireWithin("repeatFor", settings.repeatFor, 0ms, 10s);
    requireCount("maxUploadBytes", settings.maxUploadBytes, 0, 1e9);
    requireCount("uploadBytesPerSecond", settings.uploadBytesPerSecond, 1000, 1e6);
}

void validate(const ServerSettings& settings, const Description& description) {
    validate(settings.session, description);
    requireCount("maxClients", settings.maxClients, 1, 4096);
    requireCount("snapshotBudgetBytes", settings.snapshotBudgetBytes, 1, 1e6);
    requireWithin("lowRate", settings.lowRate, 0.01, kMaxTickRate, " Hz");
    requireCount("maxQueuedEvents", settings.maxQueuedEvents, 1, 1e6);
    requireWithin("history", settings.history, 0ms, 60s);
    requireWithin("maxRewind", settings.maxRewind, 0ms, 60s);
    requireWithin("maxActionDelay", settings.maxActionDelay, 0ms, 600s);
    requireWithin("maxCatchUp", settings.maxCatchUp, 1ms, 600s);
}

void validate(const ClientSettings& settings) {
    if (settings.intentRate != 0) {
        requireWithin("intentRate", settings.intentRate, 1, 1000, " Hz");
    }
    requireWithin("intentMargin", settings.intentMargin, 0ms, 1s);
    requireWithin("shedAfter", settings.shedAfter, 0ms, 1s);
    requireWithin("buffer", settings.buffer, 0ms, 5s);
    requireWithin("minBuffer", settings.minBuffer, 0ms, 5s);
    requireWithin("alignedDelay", settings.alignedDelay, 0ms, 5s);
    requireWithin("maxExtrapolation", settings.maxExtrapolation, 0ms, 5s);
    requireWithin("fadeTime", settings.fadeTime, 0ms, 10s);
    requireWithin("snapDistance", settings.snapDistance, 0, 1e300);
    requireWithin("connectTimeout", settings.connectTimeout, 1ms, 24h);
}

SnapshotFormat snapshotFormat(const Description& description, const SessionSettings& settings) {
    CodecSettings codec{.deltas = settings.savings.deltas,
                        .quantising = settings.savings.quantising,
                        .entropyCoding = settings.savings.entropyCoding};
    if (codec.deltas) {
        // A baseline should outlast an outage, after which a link can least afford a full state.
        codec.maxBaselineAge = 10s;
    }
    return SnapshotFormat(description, codec);
}

SideInfo sideInfo(const Game& game, const ServerSetup& setup) {
    using enum RecordKind;
    const ServerSettings& settings = setup.settings;
    const SessionSettings& session = settings.session;
    return {.matchId = setup.matchId,
            .role = SideRole::Server,
            .description = game.description(),
            .supplies = RecordSet::of({Connection, Control, TickTiming, Packet, Intent,
                                       IntentApplied, Influence, Snapshot, Ack, ServerState, Action,
                                       Rewind, Event, Notice, Mark}),
            .settings = {{"snapshot_rate", rateText(session.snapshotRate, game)},
                         {"low_rate", rateText(settings.lowRate, game)},
                         {"snapshot_budget", fmt::format("{} B", settings.snapshotBudgetBytes)},
                         {"timeout", millisText(session.timeout)},
                         {"max_lead", millisText(session.maxLead)},
                         {"max_buffer", millisText(session.maxBuffer)},
                         {"repeat_for", millisText(session.repeatFor)},
                         {"history", millisText(settings.history)},
                         {"max_rewind", millisText(settings.maxRewind)},
                         {"max_action_delay", millisText(settings.maxActionDelay)},
                         {"deltas", switchText(session.savings.deltas)},
                         {"quantising", switchText(session.savings.quantising)},
                         {"interest", switchText(session.savings.interest)},
                         {"event_merging", switchText(session.savings.eventMerging)},
                         {"entropy_coding", switchText(session.savings.entropyCoding)}}};
}

SideInfo sideInfo(const Game& game, const ClientSetup& setup) {
    using enum RecordKind;
    constexpr std::array kBufferings{"adaptive", "aligned", "fixed"};
    constexpr std::array kInterpolations{"off", "linear", "spline"};
    const ClientSettings& settings = setup.settings;
    const Switches& switches = settings.switches;
    return {
        .matchId = setup.token.grant.matchId,
        .role = SideRole::Client,
        .client = setup.token.grant.client,
        .description = game.description(),
        .supplies =
            RecordSet::of({Connection, Control, Packet, Intent, Snapshot, Ack, ReceivedState,
                           PredictedState, Reconcile, Frame, Action, Event, Notice, Mark}),
        .settings = {{"intent_rate", rateText(settings.intentRate, game)},
                     {"intent_margin", millisText(settings.intentMargin)},
                     {"attach_predictions", switchText(settings.attachPredictions)},
                     {"buffering", kBufferings.at(static_cast<std::size_t>(settings.buffering))},
                     {"buffer", millisText(settings.buffer)},
                     {"aligned_delay", millisText(settings.alignedDelay)},
                     {"max_extrapolation", millisText(settings.maxExtrapolation)},
                     {"fade_time", millisText(settings.fadeTime)},
                     {"prediction", switchText(switches.prediction)},
                     {"reconciliation", switchText(switches.reconciliation)},
                     {"interpolation",
                      kInterpolations.at(static_cast<std::size_t>(switches.interpolation))}}};
}

} // namespace syncscope::netcore
