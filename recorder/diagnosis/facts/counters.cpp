#include "diagnosis/facts/counters.hpp"

#include <bit>

namespace syncscope::recorder::diagnosis {

std::optional<std::int64_t> powerPassed(std::int64_t after, std::int64_t last) {
    if (after < 0 || last <= after) {
        return std::nullopt;
    }
    const auto power =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(after ^ last)));
    return power >= kSmallestWrap ? std::optional(power) : std::nullopt;
}

std::optional<Wrap> wrapNear(const Match& match, ClientId client, Tick tick, Cause bug) {
    std::optional<Wrap> found;
    const auto consider = [&](std::string_view counter, const std::vector<std::int64_t>& values) {
        const auto [least, most] = values.empty() ? std::ranges::minmax_result<std::int64_t>{}
                                                  : std::ranges::minmax(values);
        if (const auto power = powerPassed(least - 1, most)) {
            // Several counters are tried, so even one that moves slowly has a few chances.
            const double chance = static_cast<double>(std::max<std::int64_t>(most - least + 1, 4)) /
                                  static_cast<double>(*power);
            // One that moves fast, as microseconds do, is always passing some power.
            if (chance < (found ? found->chance : kWrapChanceOfOne)) {
                found =
                    Wrap{chance, say("the {} passes {}", counter, most / *power * *power), counter};
            }
        }
    };
    const TickRange near{tick - 2, tick + 1};
    consider("tick", {near.first.value, near.last.value});
    std::vector<std::int64_t> intents;
    std::vector<std::int64_t> packets;
    if (const auto server = match.server()) {
        match.forEach<IntentApplied>(*server, near, [&](const IntentApplied& each) {
            if (each.client == client && usesNumber(each)) {
                intents.push_back(each.sequence->value);
            }
        });
        match.forEach<Snapshot>(*server, near, [&](const Snapshot& each) {
            if (each.client == client && each.packet) {
                packets.push_back(each.packet->value);
            }
        });
    }
    const bool ofPrediction = bug == Cause::AckMismatch || bug == Cause::RulesDiverge ||
                              bug == Cause::CorrectionSkipped || bug == Cause::StateNotRestored;
    if (ofPrediction || bug == Cause::StaleUpdateApplied) {
        consider("input number", intents);
    }
    if (!ofPrediction && bug != Cause::TeleportBlended && bug != Cause::RewindMismatch) {
        consider("packet number", packets);
    }
    return found;
}

} // namespace syncscope::recorder::diagnosis
