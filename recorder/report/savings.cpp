#include "report/details.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMostSavings = 6;

void addSavingsOfDirection(std::vector<Saving>& savings, const Report& report,
                           Direction direction) {
    std::uint64_t perPacket = 0;
    std::uint64_t resent = 0;
    std::map<std::string, std::uint64_t> ofKind;
    for (const PartBytes& part : report.parts) {
        if (part.direction != direction) {
            continue;
        }
        if (part.group == PartGroup::IpUdp || part.group == PartGroup::Protocol ||
            part.group == PartGroup::Acks) {
            perPacket += part.bytes;
        } else if (part.group == PartGroup::Resends) {
            resent += part.bytes;
        } else if (part.group == PartGroup::Events || part.group == PartGroup::Intents) {
            savings.push_back(
                {direction, fmt::format("Merge or shrink {}", part.name), part.bytes});
        } else if (part.group == PartGroup::State) {
            ofKind[part.kind] += part.bytes;
            if (part.name.starts_with("field ")) {
                savings.push_back(
                    {direction, fmt::format("Send {} less often, or at a coarser step", part.name),
                     part.bytes});
            }
        }
    }
    savings.push_back(
        {direction, "Send half as many packets, to halve their headers", perPacket / 2});
    savings.push_back({direction, "Resend less of what is not yet acknowledged", resent});
    for (const auto& [kind, bytes] : ofKind) {
        savings.push_back(
            {direction, fmt::format("Send fewer entities of kind {}, or less often", kind), bytes});
    }
    if (direction == Direction::Down && report.snapshots) {
        savings.push_back(
            {direction, "Send deltas in place of full snapshots", report.snapshots->full});
    }
}

} // namespace

std::vector<Saving> savingsOf(const Report& report) {
    std::vector<Saving> savings;
    for (const Direction direction : kDirections) {
        addSavingsOfDirection(savings, report, direction);
    }
    std::erase_if(savings, [&](const Saving& each) {
        return 100 * each.bytes <= report.server[each.direction].bytes;
    });
    std::ranges::stable_sort(savings, std::greater(), &Saving::bytes);
    savings.resize(std::min(savings.size(), kMostSavings));
    return savings;
}

} // namespace syncscope::recorder
