#pragma once

#include "boundary.hpp"

#include <cstddef>

namespace syncscope::capi {

// Arrays cross the border as they are, so each C element is laid out as its C++ twin.
static_assert(sizeof(syncscope_value) == sizeof(Value));
static_assert(SYNCSCOPE_ABSENT == Value::absent().asInteger());
static_assert(offsetof(syncscope_row, kind) == offsetof(EntityRow, kind) &&
              offsetof(syncscope_row, flags) == offsetof(EntityRow, flags) &&
              offsetof(syncscope_row, mode) == offsetof(EntityRow, mode) &&
              offsetof(syncscope_row, age) == offsetof(EntityRow, age));
static_assert(offsetof(syncscope_cost, index) == offsetof(Cost, index) &&
              offsetof(syncscope_cost, field) == offsetof(Cost, field) &&
              offsetof(syncscope_cost, bits) == offsetof(Cost, bits));
static_assert(offsetof(syncscope_difference, predicted) == offsetof(Difference, predicted) &&
              offsetof(syncscope_difference, server) == offsetof(Difference, server));
static_assert(offsetof(syncscope_snapshot_entry, coverage) == offsetof(SnapshotEntry, coverage));
static_assert(offsetof(syncscope_queue_depth, intents) == offsetof(QueueDepth, intents));

/// Converts the members of one C record, and remembers what was wrong with them. It neither
/// allocates nor throws, as it runs on the game's thread.
class RecordCheck {
public:
    explicit RecordCheck(const syncscope_tap& tap) : tap_(tap) {}

    /// Null if all was well.
    [[nodiscard]] const char* fault() const { return fault_; }

    void require(bool holds, const char* otherwise) {
        if (!holds && fault_ == nullptr) {
            fault_ = otherwise;
        }
    }

    /// A record as this library knows it, whichever header the game was built with.
    template <class CRecord>
    CRecord current(const CRecord& given) {
        CRecord known{};
        const char* fault = readSized(&given, std::as_writable_bytes(std::span(&known, 1)));
        require(fault == nullptr, fault);
        return known;
    }

    template <class Enum>
    Enum choice(std::uint32_t number, Enum last) {
        require(number <= static_cast<std::uint32_t>(last),
                "an enum member of the record is not one of its constants");
        return static_cast<Enum>(number);
    }

    template <class To, class From>
    std::span<const To> list(const From* data, std::size_t count) {
        static_assert(sizeof(To) == sizeof(From) && alignof(To) == alignof(From));
        require(data != nullptr || count == 0,
                "a pointer in the record is NULL, but its count is not 0");
        return {reinterpret_cast<const To*>(data), data == nullptr ? 0 : count};
    }

    /// A list whose elements hold an enumeration.
    template <class To, class Enum, class From>
    std::span<const To> list(const From* data, std::size_t count, Enum To::* member, Enum last) {
        const auto elements = list<To>(data, count);
        for (const To& element : elements) {
            choice(static_cast<std::uint32_t>(element.*member), last);
        }
        return elements;
    }

    std::string_view text(syncscope_text given) {
        const auto characters = list<char>(given.data, given.size);
        return {characters.data(), characters.size()};
    }

    std::span<const Value> intentRow(std::uint16_t type, syncscope_values given) {
        return row(tap_.intentWidths, type, given);
    }
    std::span<const Value> eventRow(std::uint16_t type, syncscope_values given) {
        return row(tap_.eventWidths, type, given);
    }
    std::span<const Value> entityRow(std::uint16_t kind, syncscope_values given) {
        return row(tap_.kindWidths, kind, given);
    }

    template <class Batch>
    Batch withBatch(const syncscope_batch& given, Batch record) {
        record.rows = list(given.rows, given.row_count, &EntityRow::mode, DisplayMode::Held);
        record.values = list<Value>(given.values.data, given.values.count);
        require(tap_.rows.fits(record.rows, record.values),
                "a row of the batch names no kind in the description, or the number of values does "
                "not match the rows");
        return record;
    }

private:
    /// A record may leave its row out, but may not give a part of one.
    std::span<const Value> row(const std::vector<std::size_t>& widths, std::uint16_t layout,
                               syncscope_values given) {
        require(given.count == 0 || (layout < widths.size() && widths[layout] == given.count),
                "the number of values in the record does not match its type or kind in the "
                "description");
        return list<Value>(given.data, given.count);
    }

    const syncscope_tap& tap_;
    const char* fault_ = nullptr;
};

} // namespace syncscope::capi
