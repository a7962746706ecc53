#include "write/kept_names.hpp"

#include <algorithm>

namespace syncscope::recorder {

void KeptNames::add(const NameEntry& entry) {
    const auto [place, isNew] = names_.try_emplace(nameKeyOf(entry));
    // As in a match, a key's first words count.
    if (isNew || place->second.text == entry.text) {
        place->second = {entry.time, entry.order, std::string(entry.text)};
        bytes_ += isNew ? kBytesOfEntry + entry.text.size() : 0;
    }
}

void KeptNames::thin(const std::set<NameKey>& inUse) {
    std::vector<std::tuple<bool, std::uint64_t, NameKey>> firstToGo;
    for (const auto& [key, kept] : names_) {
        firstToGo.emplace_back(inUse.contains(key), kept.order, key);
    }
    std::ranges::sort(firstToGo);
    for (const auto& [isUsed, order, key] : firstToGo) {
        // Going well below the limit makes this rare.
        if (bytes_ <= (isUsed ? kMostBytes / 8 * 7 : kMostBytes / 2)) {
            break;
        }
        bytes_ -= kBytesOfEntry + names_.extract(key).mapped().text.size();
    }
}

void KeptNames::addTo(RecordLog& log, const std::set<NameKey>& inUse) const {
    for (const NameKey& key : inUse) {
        if (const auto found = names_.find(key); found != names_.end()) {
            const Kept& kept = found->second;
            log.add(NameEntry{kept.time, key.first, key.second, kept.text, kept.order});
        }
    }
}

} // namespace syncscope::recorder
