#include "edit/clip_names.hpp"

#include <algorithm>
#include <utility>

namespace syncscope::recorder {

ClipNames::ClipNames(const Match& match, const ClipOptions& options)
    : match_(match), options_(options), keepsAll_(options.range.first <= match.range().first &&
                                                  options.range.last >= match.range().last &&
                                                  options.clients.empty() && !options.redact),
      needsSurvey_(options.redact) {
    for (const Side& side : match.sides()) {
        for (const SliceSummary& slice : side.slices) {
            needsSurvey_ =
                needsSurvey_ || (slice.count(RecordKind::Name) > 0 &&
                                 (!keepsAll_ || slice.lastOrder >= kFirstAddedNameOrder));
        }
    }
}

void ClipNames::use(NameKey key) {
    if (used_.insert(key).second) {
        usedInOrder_.push_back(key);
    }
}

void ClipNames::survey(const Piece& header) {
    keys_.emplace(header.info.description);
    if (header.info.client != kNoClient) {
        use({NameSubject::Client, header.info.client.value});
    }
    for (const ClientId client : header.onlyClients) {
        use({NameSubject::Client, client.value});
    }
}

void ClipNames::survey(const Record& record) {
    if (const auto* entry = std::get_if<NameEntry>(&record)) {
        met_.insert(nameKeyOf(*entry));
    }
    keys_->forEach(record, [this](NameKey key) { use(key); });
}

bool ClipNames::keeps(NameKey key) const {
    // The server's own records, such as its ticks' queue depths, mention every client.
    const bool isLeftOut = key.first == NameSubject::Client && !options_.clients.empty() &&
                           std::ranges::count(options_.clients, key.second, &ClientId::value) == 0;
    return keepsAll_ || (used_.contains(key) && !isLeftOut);
}

std::vector<NameEntry> ClipNames::takeMissing(Time time) {
    std::vector<NameEntry> missing;
    if (std::exchange(tookMissing_, true)) {
        return missing;
    }
    for (const auto& [subject, key] : usedInOrder_) {
        const auto text = match_.names().find(subject, key);
        if (text && keeps({subject, key}) && !met_.contains({subject, key})) {
            // Readers take records of one order for copies, so the order follows from the name.
            const std::uint64_t order =
                kFirstAddedNameOrder +
                (3 * key + static_cast<std::uint64_t>(subject)) % (kFirstBookmarkOrder / 4);
            missing.push_back({time, subject, key, *text, order});
        }
    }
    std::ranges::sort(missing, {}, &NameEntry::order);
    return missing;
}

} // namespace syncscope::recorder
