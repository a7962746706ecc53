#include "diagnosis/findings/odd_client.hpp"

#include "diagnosis/thresholds.hpp"

namespace syncscope::recorder::diagnosis {

std::optional<OddClient> oddClientOf(const Match& match, const DiagnosisOptions& options,
                                     const std::map<ClientId, std::size_t>& causeless) {
    const auto worst =
        std::ranges::max_element(causeless, {}, [](const auto& each) { return each.second; });
    if (worst == causeless.end() || worst->second < kOddErrors) {
        return std::nullopt;
    }
    // Clients may be recorded for different lengths of time.
    std::map<ClientId, double> snapshots;
    for (const Side& side : match.sides()) {
        const ClientId client = side.info.client;
        if (side.info.role == SideRole::Client &&
            side.info.supplies.has(RecordKind::PredictedState) &&
            (options.clients.empty() || std::ranges::count(options.clients, client) > 0)) {
            for (const SliceSummary& slice : side.slices) {
                snapshots[client] += slice.count(RecordKind::Snapshot);
            }
        }
    }
    const auto [odd, errors] = *worst;
    const double own = snapshots[odd];
    bool compared = false;
    std::size_t most = 0;
    for (const auto& [client, seen] : snapshots) {
        const std::size_t theirs = causeless.contains(client) ? causeless.at(client) : 0;
        if (client == odd) {
            continue;
        }
        if (kOddFactor * static_cast<double>(theirs) * own > static_cast<double>(errors) * seen) {
            return std::nullopt;
        }
        compared = compared || (own > 0 && 2 * seen >= own);
        most = std::max(most, theirs);
    }
    if (!compared) {
        return std::nullopt;
    }
    return OddClient{odd,
                     say(" This client has {} mispredictions without a cause, and no other has "
                         "more than {}: look for what differs in its build or its link.",
                         errors, most)};
}

} // namespace syncscope::recorder::diagnosis
