#include "analysis/traffic_shares.hpp"

#include <algorithm>

namespace syncscope::recorder {

std::vector<PartBytes> groupsOf(std::span<const PartBytes> parts, Direction direction) {
    std::vector<PartBytes> groups;
    for (const PartBytes& part : parts) {
        if (part.direction == direction) {
            auto group = std::ranges::find(groups, part.group, &PartBytes::group);
            if (group == groups.end()) {
                group = groups.insert(
                    group, PartBytes{direction, part.group, std::string(groupName(part.group))});
            }
            addBytes(*group, part);
        }
    }
    std::ranges::stable_sort(groups, std::greater(), weightOf);
    return groups;
}

} // namespace syncscope::recorder
