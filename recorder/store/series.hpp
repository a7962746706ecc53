#pragma once

// A *series* is one slot of one entity through one slice. It is stored as integers (its *scale*
// says how they become values again) in the cheapest of three *shapes*. Its parts go to three
// sections, so that like bytes lie together for zstd:
//
//     heads    9 * scale + 3 * shape + start: 0 if it starts at 0, 1 if at -1, and else 2
//     firsts   for start 2, the first integer less the last such
//     bodies   the rest, by shape

#include "store/varint.hpp"

#include <syncscope/schema/description.hpp>
#include <syncscope/schema/internal/append_buffer.hpp>

#include <span>
#include <vector>

namespace syncscope::recorder {

enum class Precision : bool {
    Exact,
    AtStep, ///< Reals are rounded to their field's step, if it has one.
};

/// A series of `count` samples, given as its first value and each change.
struct SparseSeries {
    std::span<const Value> values;
    std::span<const std::uint32_t> samples; ///< From which each value holds; 0 for the first.
    std::uint32_t count = 0;
};

class SeriesWriter {
public:
    explicit SeriesWriter(Precision precision) : precision_(precision) {}

    void add(const Field& field, SparseSeries series);
    void appendTo(Sections& out) &&;

private:
    unsigned toIntegers(const Field& field, std::span<const Value> values);
    unsigned toIntegersWithAbsent(const Field& field, std::span<const Value> values);
    unsigned writeBody(SparseSeries series);

    Precision precision_;
    Bytes heads_;
    Bytes firsts_;
    AppendBuffer<std::byte> bodies_;
    std::uint64_t lastFirst_ = 0;
    unsigned lastScale_ = 0;
    const Field* lastField_ = nullptr;
    unsigned stepScale_ = 0;              ///< Of that field.
    std::vector<std::uint64_t> integers_; ///< Of the series in hand, and then room.
    std::vector<Value> filled_;           ///< That series with its absent values filled in.
};

class SeriesReader {
public:
    explicit SeriesReader(VarintReader& in)
        : heads_(in.section()), firsts_(in.section()), bodies_(in.section()) {}

    /// The next series, which has `count` values: all of them, or only the first if they are
    /// equal. The result is valid until the next call.
    std::span<const Value> next(const Field& field, std::size_t count);

private:
    VarintReader heads_;
    VarintReader firsts_;
    VarintReader bodies_;
    std::uint64_t lastFirst_ = 0;
    std::vector<Value> values_;
};

} // namespace syncscope::recorder
