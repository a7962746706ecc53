#include <syncscope/schema/members.hpp>
#include <syncscope/schema/record_log.hpp>

#include <algorithm>
#include <array>

namespace syncscope {

Record blankRecord(RecordKind kind) {
    static const auto blanks = []<std::size_t... Kinds>(std::index_sequence<Kinds...>) {
        return std::array{Record(std::in_place_index<Kinds>)...};
    }(std::make_index_sequence<kRecordKinds>());
    return blanks.at(static_cast<std::size_t>(kind));
}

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
