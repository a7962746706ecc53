#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/overview.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include <map>

namespace syncscope::recorder {
namespace {

/// Follows one connection's arrivals from slice to slice, and finds the holes in its sequence.
class HoleFinder {
public:
    /// Adds to `glances`, whose last is this slice's. `whole` says that a hole is loss: the flow is
    /// no stream, and nothing since its previous slice went unrecorded.
    void observe(const FlowSummary& flow, bool whole, std::vector<Glance>& glances) {
        Glance& glance = glances.back();
        glance.delivery =
            std::max(glance.delivery, flow.unusable > 0 ? Delivery::Late : Delivery::Arrived);
        if (!flow.firstSequence || !flow.lastSequence) {
            return;
        }
        const PacketSeq from = newest_ && whole ? *newest_ + 1 : *flow.firstSequence;
        const std::int64_t missing =
            whole ? std::max<std::int64_t>(*flow.lastSequence - from + 1, 0) - flow.packets : 0;
        // What seemed lost in the slice before may only have been overtaken.
        if (owed_ > 0 && missing < 0 && *flow.firstSequence < from && owed_ + missing <= 0) {
            glances[owedAt_].delivery = Delivery::Late;
        }
        owed_ = missing;
        owedAt_ = glances.size() - 1;
        const MatchTime silentSince = heardUntil_;
        const MatchTime silentUntil = glance.when.first;
        const Direction direction = glance.direction;
        heardUntil_ = glance.when.last;
        newest_ = std::max(newest_.value_or(*flow.lastSequence), *flow.lastSequence);
        if (missing > 0) {
            glance.delivery = Delivery::Lost;
            for (auto each = glances.rbegin() + 1;
                 *flow.firstSequence > from && each != glances.rend() &&
                 each->direction == direction && each->when.first > silentSince &&
                 each->when.last <= silentUntil;
                 ++each) {
                each->delivery = Delivery::Lost;
            }
        }
    }

    [[nodiscard]] std::optional<MatchTime> heardUntil() const {
        return newest_ ? std::optional(heardUntil_) : std::nullopt;
    }

private:
    std::optional<PacketSeq> newest_;
    MatchTime heardUntil_;
    std::int64_t owed_ = 0;
    std::size_t owedAt_ = 0;
};

void glanceAtSide(const Match& match, const Side& side,
                  std::map<ClientId, std::vector<Glance>>& byClient) {
    const bool server = side.info.role == SideRole::Server;
    const Direction inwards = server ? Direction::Up : Direction::Down;
    const bool unbroken = side.gaps.empty() && side.coverage.size() == 1;
    std::map<std::pair<ClientId, Epoch>, HoleFinder> finders;
    for (const SliceSummary& slice : side.slices) {
        const TimeRange when{side.clock.toMatch(slice.start), side.clock.toMatch(slice.end)};
        if (!covers(side, when.last)) {
            continue;
        }
        const auto glancesOf = [&](ClientId client) -> std::vector<Glance>& {
            std::vector<Glance>& glances = byClient[client];
            if (glances.empty() || glances.back().when != when ||
                glances.back().direction != inwards) {
                glances.push_back({.when = when, .direction = inwards});
            }
            return glances;
        };
        if (!server) {
            glancesOf(side.info.client).back().events = slice.count(RecordKind::Event);
        }
        for (const FlowSummary& flow : slice.flows) {
            if (flow.direction != inwards) {
                glancesOf(flow.client).back().sent = true;
                continue;
            }
            HoleFinder& finder = finders[{flow.client, flow.epoch}];
            const TimeRange since{finder.heardUntil().value_or(when.first), when.last};
            const bool mayLose =
                !isStream(match, flow.client) &&
                (unbroken || match.recorded(side.id, RecordKind::Packet, since, flow.client));
            finder.observe(flow, mayLose, glancesOf(flow.client));
        }
        for (const PlaySummary& play : slice.play) {
            Glance& glance = glancesOf(play.client).back();
            glance.standIns = play.standIns;
            glance.leastBufferDepth = play.leastBufferDepth;
            if (play.corrections > 0) {
                glance.largestCorrection = play.largestCorrection;
            }
        }
    }
}

} // namespace

std::vector<ClientOverview> overviewOf(const Match& match) {
    std::map<ClientId, std::vector<Glance>> byClient;
    for (const Side& side : match.sides()) {
        glanceAtSide(match, side, byClient);
    }
    std::vector<ClientOverview> overview;
    for (const ClientInfo& client : match.clients()) {
        std::vector<Glance>& glances = byClient[client.id];
        std::ranges::stable_sort(glances, {}, [](const Glance& each) { return each.when.first; });
        glances.shrink_to_fit();
        overview.push_back({client.id, std::move(glances)});
    }
    return overview;
}

} // namespace syncscope::recorder
