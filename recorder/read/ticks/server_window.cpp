#include "read/ticks/server_window.hpp"

#include "read/ticks/tick_members.hpp"

namespace syncscope::recorder {

std::uint64_t stampOf(const SliceSummary& slice) {
    Digest digest;
    digest.add(slice.firstOrder, slice.lastOrder, slice.start.time_since_epoch().count(),
               slice.end.time_since_epoch().count());
    for (const std::uint32_t count : slice.counts) {
        digest.add(count);
    }
    return digest.value;
}

std::vector<const Side*> serversOf(const MatchParts& match) {
    std::vector<const Side*> servers;
    for (const Side& side : match.sides) {
        if (side.info.role != SideRole::Server) {
            break; // Servers come first.
        }
        if (!side.slices.empty()) {
            servers.push_back(&side);
        }
    }
    std::ranges::sort(servers, {},
                      [](const Side* side) { return side->clock.toMatch(side->slices[0].start); });
    return servers;
}

ServerWindow::ServerWindow(const MatchParts& match, ClientId client, TimeRange range)
    : match_(match), client_(client), range_(range) {
    for (const Side* side : serversOf(match)) {
        const auto [from, to] = match.indices[side->id.value].byTime.find(range);
        for (std::size_t slice = from; slice < to; ++slice) {
            slices_.emplace_back(side, slice);
        }
    }
}

std::uint64_t ServerWindow::stamp() const {
    Digest digest;
    for (const auto& [side, index] : slices_) {
        const SliceSummary& slice = side->slices[index];
        digest.add(side->uid, slice.firstOrder, slice.lastOrder,
                   slice.leastTick.value_or(Tick()).value,
                   side->clock.toMatch(slice.start).time_since_epoch().count());
    }
    return digest.value;
}

bool ServerWindow::covers(MatchTime time) const {
    return std::ranges::any_of(slices_, [&](const auto& each) {
        return std::ranges::any_of(each.first->coverage,
                                   [&](TimeRange covered) { return covered.contains(time); });
    });
}

void ServerWindow::findMarks() {
    for (const auto& [side, slice] : slices_) {
        for (const TickMark& mark : side->slices[slice].ticks) {
            marks_.emplace_back(side->clock.toMatch(mark.time), mark.tick);
        }
    }
    std::ranges::sort(marks_);
    if (!marks_.empty()) {
        return;
    }
    // The last tick before the window, or else the first after it.
    for (const Side* side : serversOf(match_)) {
        for (const SliceSummary& slice : side->slices) {
            if (!slice.ticks.empty() &&
                (marks_.empty() || side->clock.toMatch(slice.end) < range_.first)) {
                marks_ = {{side->clock.toMatch(slice.ticks.back().time), slice.ticks.back().tick}};
            }
        }
    }
    if (marks_.empty()) {
        marks_.emplace_back();
    }
}

Tick ServerWindow::tickAt(MatchTime time) {
    if (marks_.empty()) {
        findMarks();
    }
    const auto next =
        std::ranges::upper_bound(marks_, time, {}, &std::pair<MatchTime, Tick>::first);
    const auto& [since, tick] = next == marks_.begin() ? *next : *(next - 1);
    const double passed =
        std::floor(toSeconds(time - since) * match_.sides[0].info.description.tickRate);
    // A server that marks only the ticks of its snapshots runs the others in between.
    const bool inside = next != marks_.begin() && next != marks_.end();
    const double most =
        inside ? std::max(0.0, static_cast<double>(next->second - tick - 1)) : passed;
    return tick + nearestTick(std::min(passed, most)).value;
}

} // namespace syncscope::recorder
