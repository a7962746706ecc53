// How well clients keep in step, worked out from the records of a match.

#include "bench/moba_match.hpp"

#include <syncscope/moba/rules.hpp>
#include <syncscope/recorder/analysis/measures.hpp>

#include <fmt/format.h>

#include <set>

namespace syncscope::bench {
namespace {

using moba::Vec2;
using recorder::kAllTime;
using recorder::Match;

/// The player's own hero in one frame.
struct OwnFrame {
    Time time;
    Vec2 at;
    bool free = false; ///< Alive and not stunned, so it can obey.
};

std::vector<OwnFrame> ownFramesOf(const Match& match, const recorder::ClientInfo& client) {
    std::vector<OwnFrame> frames;
    match.forEach<Frame>(client.sides.at(0), kAllTime, [&](const Frame& frame) {
        if (const auto own = match.rows().find(frame, moba::heroOf(client.id))) {
            const moba::Hero hero = moba::game().hero.read(own->values);
            const bool stunned = static_cast<double>(hero.stunEnds.value) > frame.predictedTick;
            frames.push_back({frame.time, hero.body.at(), hero.respawnsAt == Tick{} && !stunned});
        }
    });
    return frames;
}

/// For an order that starts a standing hero or turns a walking one by over 60 degrees: how many
/// frames after the order's own its speed on screen first changes by 1 m/s.
std::optional<double> framesUntilObeyed(std::span<const OwnFrame> frames, Time given, Vec2 goal) {
    constexpr std::size_t kMostFrames = 30;
    const auto first = static_cast<std::size_t>(
        std::ranges::lower_bound(frames, given, {}, &OwnFrame::time) - frames.begin());
    if (first < 2 || first + kMostFrames >= frames.size() || !frames[first].free) {
        return std::nullopt;
    }
    const auto velocityInto = [&](std::size_t frame) {
        return (frames[frame].at - frames[frame - 1].at) *
               (1 / toSeconds(frames[frame].time - frames[frame - 1].time));
    };
    const Vec2 before = velocityInto(first - 1);
    const Vec2 way = goal - frames[first - 1].at;
    if (length(way) < 1 || (length(before) > 0 && dot(direction(before), direction(way)) > 0.5)) {
        return std::nullopt;
    }
    std::size_t waited = 0;
    while (waited < kMostFrames && within(velocityInto(first + waited), before, 1)) {
        ++waited;
    }
    return static_cast<double>(waited);
}

double shareUpTo(const std::vector<double>& samples, double limit) {
    const auto count = std::ranges::count_if(samples, [=](double each) { return each <= limit; });
    return 100 * static_cast<double>(count) / static_cast<double>(samples.size());
}

void printInputDelay(const Match& match) {
    std::vector<double> waits;
    for (const recorder::ClientInfo& client : match.clients()) {
        const std::vector<OwnFrame> frames = ownFramesOf(match, client);
        moba::Input before;
        match.forEach<Intent>(client.sides.at(0), kAllTime, [&](const Intent& intent) {
            const moba::Input order = moba::game().input.read(intent.values);
            if (order.walking && (!before.walking || order.goal != before.goal)) {
                const Time given = intent.inputTime.value_or(intent.time);
                if (const auto waited = framesUntilObeyed(frames, given, order.goal)) {
                    waits.push_back(*waited);
                }
            }
            before = order;
        });
    }
    fmt::print("orders shown within one frame  {:7.2f} %   of {}; p99 {:.0f} frames\n",
               shareUpTo(waits, 1), waits.size(), quantile(waits, 0.99));
}

/// How far a rewound target is from where the frame before the cast showed it.
std::optional<double> gapFromWhatWasSeen(const Match& match, const Rewind& rewind) {
    const recorder::SideId side = *match.sideOf(rewind.client, match.timeOfTick(rewind.tick));
    const recorder::TimeRange around{match.timeOfTick(rewind.tick - 3 * moba::kTickRate),
                                     match.timeOfTick(rewind.tick + 1)};
    const auto cast = match.first<Action>(side, around, [&](const Action& action) {
        return action.id == rewind.action && action.phase == ActionPhase::Started;
    });
    const auto frame = match.last<Frame>(
        side, around, [&](const Frame& each) { return cast && each.order < cast->order; });
    const auto shown = frame ? match.rows().find(*frame, rewind.target) : std::nullopt;
    if (!shown) {
        return std::nullopt;
    }
    return distance(*match.rows().position(*shown),
                    *match.rows().position(rewind.targetKind, rewind.targetValues));
}

void printRewinds(const Match& match) {
    constexpr double kAllowed = 2 * moba::kPositionStep + moba::kPositionThreshold;
    std::map<std::pair<ClientId, ActionId>, double> wantedMs;
    std::set<std::pair<ClientId, ActionId>> clamped;
    std::vector<double> gaps;
    std::size_t unseen = 0;
    match.forEach<Rewind>(*match.server(), kAllTime, [&](const Rewind& rewind) {
        const double ticksBack = static_cast<double>(rewind.tick.value) - rewind.claimedTick;
        wantedMs[{rewind.client, rewind.action}] = 1000 * moba::kTickSeconds * ticksBack;
        if (rewind.clamp != Clamp::None) {
            clamped.insert({rewind.client, rewind.action});
        } else if (const std::optional<double> gap = gapFromWhatWasSeen(match, rewind)) {
            gaps.push_back(*gap);
        } else {
            ++unseen;
        }
    });
    std::vector<double> depths;
    for (const auto& shot : wantedMs) {
        depths.push_back(shot.second);
    }
    fmt::print(
        "rewinds under the cap          {:7.2f} %   of {} shots, at least 95; p50 {:.0f} ms, "
        "p95 {:.0f} ms\n",
        100 - 100 * static_cast<double>(clamped.size()) / static_cast<double>(depths.size()),
        depths.size(), quantile(depths, 0.5), quantile(depths, 0.95));
    fmt::print("  within {:.3f} m of the view  {:7.2f} %   of {} targets, at least 99; {} more "
               "were in fog\n",
               kAllowed, shareUpTo(gaps, kAllowed), gaps.size(), unseen);
}

/// What a shorter lead would cost.
void printLateIntents(const Match& match) {
    double ticks = 0;
    double missing = 0;
    match.forEach<IntentApplied>(*match.server(), kAllTime, [&](const IntentApplied& applied) {
        if (applied.sequence && applied.source != IntentSource::Late) {
            ++ticks;
            missing += applied.source == IntentSource::Own ? 0 : 1;
        }
    });
    double corrections = 0;
    for (const recorder::ClientInfo& client : match.clients()) {
        match.forEach<Reconcile>(client.sides.at(0), kAllTime, [&](const Reconcile& each) {
            corrections += each.isCorrection() ? 1 : 0;
        });
    }
    fmt::print("intents late or lost           {:7.2f} %   and {:.1f} corrections a client and "
               "minute\n",
               100 * missing / ticks, corrections / (ticks * moba::kTickSeconds / 60));
}

/// The spread of view delay among the clients, in each sixtieth of a second in which all drew.
void printViewSkew(const Match& match) {
    std::map<std::int64_t, std::map<ClientId, double>> delaysBySlot;
    for (const recorder::ClientInfo& client : match.clients()) {
        for (const auto& [time, delayMs, weight] :
             measured(match, client.id, recorder::Measure::ViewDelay, match.range())) {
            delaysBySlot[time.time_since_epoch() / fromSeconds(1.0 / 60)][client.id] = delayMs;
        }
    }
    std::vector<double> skews;
    for (const auto& [slot, delays] : delaysBySlot) {
        if (delays.size() == match.clients().size()) {
            const auto [least, most] = std::ranges::minmax_element(
                delays, {}, [](const auto& each) { return each.second; });
            skews.push_back(most->second - least->second);
        }
    }
    fmt::print("view skew, p99                 {:7.2f} ms  p50 {:.2f} ms\n", quantile(skews, 0.99),
               quantile(skews, 0.5));
}

bool runSync(const Arguments& arguments) {
    moba::MatchOptions options = matchOptionsOf(arguments, 300);
    fmt::print("{} s, {} bots on {}\n", options.seconds, options.world.players, options.links[0]);
    for (const auto& [title, buffering] :
         {std::pair{"Adaptive buffer", netcore::Buffering::Adaptive},
          std::pair{"Aligned buffer (view skew under 10 ms)", netcore::Buffering::Aligned}}) {
        options.client.buffering = buffering;
        const Match match = Match::open(recordMatch(options));
        fmt::print("\n{}\n", title);
        printInputDelay(match);
        printRewinds(match);
        printLateIntents(match);
        printViewSkew(match);
    }
    return true;
}

} // namespace

SYNCSCOPE_BENCHMARK(sync, "input delay, lag compensation and view skew", kMatchUsage, InAll::Yes,
                    runSync)

} // namespace syncscope::bench
