#include "report/details.hpp"
#include "report/figures.hpp"

#include <syncscope/recorder/internal/streams.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMostSavings = 6;

void addSavingsOfDirection(std::vector<Saving>& savings, const Report& report,
                           Direction direction) {
    const auto add = [&](std::string advice, const PartBytes& part) {
        savings.push_back({direction, std::move(advice), part.bytes, part.wholeBytes});
    };
    PartBytes perPacket;
    PartBytes resent;
    std::map<std::string, PartBytes> ofKind;
    for (const PartBytes& part : report.parts) {
        if (part.direction != direction) {
            continue;
        }
        if (part.group == PartGroup::IpUdp || part.group == PartGroup::Protocol ||
            part.group == PartGroup::Acks) {
            addBytes(perPacket, part);
        } else if (part.group == PartGroup::Resends) {
            addBytes(resent, part);
        } else if (part.group == PartGroup::Events || part.group == PartGroup::Intents) {
            add(fmt::format("Merge or shrink {}", part.name), part);
        } else if (part.group == PartGroup::State) {
            addBytes(ofKind[part.kind], part);
            if (part.name.starts_with("field ")) {
                add(fmt::format("Send {} less often, or at a coarser step", part.name), part);
            }
        }
    }
    add(fmt::format("Send half as many {}s, to halve their headers", packetNoun(report.carrier)),
        {.bytes = perPacket.bytes / 2, .wholeBytes = perPacket.wholeBytes / 2});
    add("Resend less of what is not yet acknowledged", resent);
    for (const auto& [kind, sum] : ofKind) {
        add(fmt::format("Send fewer entities of kind {}, or less often", kind), sum);
    }
    if (direction == Direction::Down && report.snapshots && report.wholeSnapshots) {
        add("Send deltas in place of full snapshots",
            {.bytes = report.snapshots->full, .wholeBytes = report.wholeSnapshots->full});
    }
}

} // namespace

std::vector<Saving> savingsOf(const Report& report) {
    std::vector<Saving> savings;
    for (const Direction direction : kDirections) {
        addSavingsOfDirection(savings, report, direction);
    }
    std::erase_if(savings,
                  [&](const Saving& each) { return report.partShare(bytesSavedBy(each)) <= 1; });
    std::ranges::stable_sort(savings, std::greater(),
                             [](const Saving& each) { return weightOf(bytesSavedBy(each)); });
    savings.resize(std::min(savings.size(), kMostSavings));
    return savings;
}

} // namespace syncscope::recorder
