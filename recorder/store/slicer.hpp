#pragma once

#include "store/chunk.hpp"

#include <syncscope/schema/record_log.hpp>

#include <array>

namespace syncscope::recorder {

/// A slice as a pack by itself.
struct EncodedSlice {
    Time start;
    Time end;
    Bytes summary;
    std::array<Bytes, kRecordKinds> chunks; ///< Empty for a kind without records.
    std::size_t recordBytes = 0;            ///< In memory, once decoded.

    [[nodiscard]] std::size_t bytes() const;

    /// Its records of some kinds, in order.
    [[nodiscard]] RecordLog decode(RecordSet kinds, const RecordCheck& check) const;
};

/// Gathers one side's records into the slice that is next to be written.
class Slicer {
public:
    /// Throws an Error for a faulty description.
    explicit Slicer(SideInfo side);

    /// Why a record cannot be stored; empty if it can.
    [[nodiscard]] std::string faultOf(const Record& record) const;

    /// Whether the slice must be written and cleared before it can take this record.
    [[nodiscard]] bool endsBefore(const Record& record) const;
    void add(const Record& record);
    void clear();

    [[nodiscard]] const RecordCheck& check() const { return check_; }
    [[nodiscard]] bool empty() const { return log_.empty(); }
    /// State records and frames are without their rows and values.
    [[nodiscard]] std::span<const Record> records() const { return log_.records(); }
    [[nodiscard]] EncodedSlice encode(Effort effort = Effort::Usual) const;

private:
    friend EncodedSlice encodeSlice(const SideInfo&, std::span<const Record>, std::int64_t);

    SideInfo side_;
    RecordCheck check_;
    RecordLog log_;
    std::array<ColumnWriter, kRecordKinds> columns_;
    std::size_t bytes_ = 0;           ///< Of the records as a reader will hold them.
    std::int64_t second_ = INT64_MIN; ///< The latest so far. A record from the past joins it.
    /// The second of the slice's last record from far in the past. Once such records reach their
    /// next second, the clock has stepped back, and the slices follow it.
    std::optional<std::int64_t> behind_;
};

/// Makes a slice again from its sound records.
EncodedSlice encodeSlice(const SideInfo& side, std::span<const Record> records,
                         std::int64_t second);

} // namespace syncscope::recorder
