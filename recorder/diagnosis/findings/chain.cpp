#include <syncscope/recorder/analysis/chain.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include "diagnosis/findings/wording.hpp"
#include "diagnosis/reading/analysis_window.hpp"

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

using namespace diagnosis;

/// Gathers the steps of one input from the sides that have them.
class ChainBuilder {
public:
    ChainBuilder(const AnalysisWindow& window, const IntentRef& intent)
        : window_(window), chain_{.intent = intent} {}

    Chain build() && {
        const MatchTime time = window_.window.first;
        if (window_.own) {
            chain_.uncertainty = window_.match.side(*window_.own).clock.uncertainty;
            addMaking(time);
        } else {
            chain_.notes.emplace_back("No file holds the client's own side at that time.");
        }
        if (window_.server) {
            addServer(time);
        } else {
            chain_.notes.emplace_back("No file holds the server's side.");
        }
        if (window_.own) {
            addReturn(time);
        }
        return std::move(chain_);
    }

private:
    /// The first record of this connection near or after a moment that `accept` takes.
    template <class R, class Accept>
    [[nodiscard]] Held<R> find(std::optional<SideId> side, MatchTime near, Accept accept) const {
        return window_.match.first<R>(*side, TimeRange{near - 2s, near + kHorizon},
                                      [&](const R& each) {
                                          return each.client == chain_.intent.client &&
                                                 each.epoch == chain_.intent.epoch && accept(each);
                                      });
    }

    void add(ChainStage stage, SideRole side, Time time, std::string text) {
        chain_.steps.push_back(
            {stage, side,
             side == SideRole::Server ? window_.onServer(time) : window_.onClient(time),
             std::move(text)});
    }

    void addFrameAfter(ChainStage stage, Time time, std::uint64_t order, const char* text) {
        if (const auto frame = find<Frame>(window_.own, window_.onClient(time) + 2s,
                                           [&](const Frame& each) { return each.order > order; })) {
            add(stage, SideRole::Client, frame->time, text);
        }
    }

    void addMaking(MatchTime near) {
        const IntentSeq sequence = chain_.intent.sequence;
        const auto made = find<Intent>(
            window_.own, near, [&](const Intent& each) { return each.sequence == sequence; });
        if (!made) {
            chain_.notes.emplace_back("The client has no record of making this input.");
            return;
        }
        add(ChainStage::Input, SideRole::Client, made->inputTime.value_or(made->time),
            made->tick ? fmt::format("meant for tick {}", made->tick->value) : "the player acts");
        addFrameAfter(ChainStage::Predicted, made->time, made->order,
                      "the first frame after its prediction");
        const auto sent = find<Packet>(window_.own, near, [&](const Packet& each) {
            return each.direction == Direction::Up && each.firstIntent &&
                   *each.firstIntent <= sequence && sequence < *each.firstIntent + each.intentCount;
        });
        if (sent) {
            add(ChainStage::Sent, SideRole::Client, sent->time,
                sent->sequence ? fmt::format("first in {} {}", packetNoun(carrierOf(window_.match)),
                                             sent->sequence->value)
                               : "first sent");
        }
    }

    static std::string appliedText(const IntentApplied& applied) {
        if (applied.source == IntentSource::Own) {
            const char* verdict = applied.verdict == Verdict::Accepted  ? "runs"
                                  : applied.verdict == Verdict::Refused ? "refuses"
                                                                        : "flags";
            return fmt::format("tick {} {} it{}", applied.tick.value, verdict,
                               applied.reason.empty() ? "" : fmt::format(" ({})", applied.reason));
        }
        return fmt::format("tick {} runs {} in its place", applied.tick.value,
                           applied.repeated ? fmt::format("input {}", applied.repeated->value)
                                            : "an empty input");
    }

    void addServer(MatchTime near) {
        const IntentSeq sequence = chain_.intent.sequence;
        const auto arrived = find<Intent>(
            window_.server, near, [&](const Intent& each) { return each.sequence == sequence; });
        const auto applied =
            find<IntentApplied>(window_.server, near, [&](const IntentApplied& each) {
                return usesNumber(each) && each.sequence == sequence;
            });
        const auto arrival = arrived   ? std::optional(arrived->time)
                             : applied ? applied->arrival
                                       : std::nullopt;
        if (arrival) {
            const Micros early = applied ? applied->time - *arrival : Micros();
            add(ChainStage::Arrived, SideRole::Server, *arrival,
                applied ? fmt::format("{} {}", spanText(std::chrono::abs(early)),
                                      early < Micros(0) ? "too late" : "before its tick")
                        : "arrives");
        } else {
            chain_.notes.emplace_back(
                window_.recorded(window_.server, RecordKind::Intent, {near, near + 2s})
                    ? "It never reached the server."
                    : "The server's records do not say whether it arrived.");
        }
        if (applied) {
            add(ChainStage::Applied, SideRole::Server, applied->time, appliedText(*applied));
        }
        if (const auto snapshot = find<Snapshot>(window_.server, near, [&](const Snapshot& each) {
                return each.lastIntent >= sequence;
            })) {
            add(ChainStage::Snapshot, SideRole::Server, snapshot->time,
                fmt::format(
                    "the snapshot of tick {} includes {}", snapshot->tick.value,
                    applied
                        ? (applied->source == IntentSource::Own ? "it" : "what ran in its place")
                    : arrival || snapshot->lastIntent == sequence ? "it"
                                                                  : "later inputs"));
        }
    }

    void addReturn(MatchTime near) {
        const IntentSeq sequence = chain_.intent.sequence;
        const auto acked = find<Snapshot>(window_.own, near, [&](const Snapshot& each) {
            return isApplied(each) && each.lastIntent >= sequence;
        });
        const auto compared = find<Reconcile>(
            window_.own, near, [&](const Reconcile& each) { return each.ackedIntent >= sequence; });
        if (!acked && !compared) {
            chain_.notes.emplace_back("The client has no record of a snapshot that acks it.");
            return;
        }
        const Time time = acked ? acked->time : compared->time;
        add(ChainStage::Acked, SideRole::Client, time,
            fmt::format("the snapshot of tick {} acks up to input {}",
                        (acked ? acked->tick : compared->tick).value,
                        (acked ? acked->lastIntent : compared->ackedIntent)->value));
        if (compared && compared->isCorrection()) {
            add(ChainStage::Correction, SideRole::Client, compared->time,
                "an error of " + lengthText(window_.match.description(), compared->magnitude) +
                    (compared->visibleJump > 0
                         ? "; the player moves " +
                               lengthText(window_.match.description(), compared->visibleJump)
                         : ""));
        }
        addFrameAfter(ChainStage::Displayed, compared ? compared->time : time,
                      compared ? compared->order : acked->order,
                      "the first frame after that snapshot");
    }

    const AnalysisWindow& window_;
    Chain chain_;
};

/// When the input was made, or else when it first shows on the server.
std::optional<MatchTime> locateIntent(const Match& match, const IntentRef& intent,
                                      TimeRange range) {
    const auto named = [&](const auto& each) {
        return each.client == intent.client && each.epoch == intent.epoch &&
               each.sequence == intent.sequence;
    };
    for (const SideId side : ownSides(match, intent.client)) {
        if (const auto made = match.first<Intent>(side, range, named)) {
            return match.side(side).clock.toMatch(made->time);
        }
    }
    for (const SideId side : serverSides(match)) {
        if (const auto applied = match.first<IntentApplied>(side, range, named)) {
            return match.side(side).clock.toMatch(applied->time);
        }
        if (const auto arrived = match.first<Intent>(side, range, named)) {
            return match.side(side).clock.toMatch(arrived->time);
        }
    }
    return std::nullopt;
}

} // namespace

std::string_view stageName(ChainStage stage) {
    constexpr std::array kStageNames{"input",    "predicted", "sent",       "arrived",  "applied",
                                     "snapshot", "acked",     "correction", "displayed"};
    return kStageNames.at(static_cast<std::size_t>(stage));
}

std::optional<Chain> chainOf(const Match& match, const IntentRef& intent,
                             std::optional<MatchTime> near) {
    const auto time = locateIntent(match, intent,
                                   near ? TimeRange{*near - kHorizon, *near + kHorizon} : kAllTime);
    if (!time) {
        return std::nullopt;
    }
    if (match.rounds().size() > 1) {
        // A client may make an intent for a round that the server has already left.
        const std::size_t number = match.roundAt(*time).number;
        auto chain = chainOf(match.round(number), intent, time);
        return chain || number == 1 ? chain : chainOf(match.round(number - 1), intent, time);
    }
    auto own = match.sideOf(intent.client, *time);
    if (own && match.slicesIn(*own, TimeRange{*time - 1s, *time + 1s}).first >=
                   match.slicesIn(*own, TimeRange{*time - 1s, *time + 1s}).second) {
        own.reset();
    }
    RecordIndex index(match);
    const AnalysisWindow window(index, intent.client, own, {*time, *time});
    return ChainBuilder(window, intent).build();
}

std::optional<IntentRef> intentAt(const Match& match, ClientId client, Tick tick) {
    const MatchTime time = match.timeOfTick(tick);
    if (const auto server = match.server()) {
        const auto applied = match.last<IntentApplied>(
            *server, TimeRange{time - 1s, match.timeOfTick(tick + 1)},
            [&](const IntentApplied& each) {
                return each.client == client && each.tick <= tick && usesNumber(each);
            });
        if (applied) {
            return IntentRef{client, applied->epoch, *applied->sequence};
        }
    }
    const auto own = match.sideOf(client, time);
    const auto made = own ? match.last<Intent>(*own, TimeRange{time - 1s, time},
                                               [&](const Intent& each) {
                                                   return each.tick.value_or(tick) <= tick;
                                               })
                          : nullptr;
    return made ? std::optional(IntentRef{client, made->epoch, made->sequence}) : std::nullopt;
}

} // namespace syncscope::recorder
