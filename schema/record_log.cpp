#include <syncscope/schema/members.hpp>
#include <syncscope/schema/record_log.hpp>

#include <algorithm>

namespace syncscope {

void setOrder(Record& record, std::uint64_t order) {
    std::visit([&](auto& each) { each.order = order; }, record);
}

Record copyInto(Arena& arena, const Record& record) {
    Record copy = record;
    std::visit(
        [&](auto& each) { forEachBorrowed(each, [&](auto& view) { view = arena.copy(view); }); },
        copy);
    return copy;
}

Record& RecordLog::add(const Record& record) {
    return records_.emplace_back(copyInto(arena_, record));
}

void RecordLog::clear() {
    records_.clear();
    arena_.clear();
}

void RecordLog::sortByOrder() {
    std::ranges::stable_sort(records_, {}, orderOf);
    const auto copies = std::ranges::unique(records_, {}, orderOf);
    records_.erase(copies.begin(), copies.end());
}

} // namespace syncscope
