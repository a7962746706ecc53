#pragma once

// A *series* is one slot of one entity through one chunk. It is stored as integers (its *scale*
// says how they become values again) in the cheapest of three *shapes*. Its parts go to three
// sections, so that like bytes lie together for zstd:
//
//     heads    9 * scale + 3 * shape + start: 0 if it starts at 0, 1 if at -1, and else 2
//     firsts   for start 2, the first integer less the last such
//     bodies   the residuals (residuals.hpp) of the rest, by shape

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
    void appendTo(Sections& out) const;

private:
    unsigned toIntegers(const Field& field, std::span<const Value> values);
    unsigned toIntegersWithAbsent(const Field& field, std::span<const Value> values);
    unsigned writeBody(SparseSeries series);

    Precision precision_;
    Bytes heads_;
    Bytes firsts_;
    AppendBuffer<std::byte> bodies_;
    std::vector<std::size_t> fieldStarts_; ///< In `bodies_`.
    std::uint64_t lastFirst_ = 0;
    unsigned lastScale_ = 0;
    const Field* lastField_ = nullptr;
    unsigned stepScale_ = 0;              ///< Of that field.
    std::vector<std::uint64_t> integers_; ///< Of the series in hand, and then room.
    std::vector<Value> filled_;           ///< That series with its absent values filled in.
};

/// A place in a series, from which it reads on. It borrows the bodies and the field.
class SeriesCursor {
public:
    [[nodiscard]] bool isConstant() const;
    [[nodiscard]] Value value() const;

    /// Fills `out` with the values from a sample on, and returns whether they differ. If they do
    /// not, only the first is written. Going back costs as much as going there from the start.
    bool read(std::uint32_t from, std::span<Value> out);

private:
    friend class SeriesReader;

    struct Place {
        VarintReader body;
        std::uint64_t integer = 0;
        std::uint64_t difference = 0; ///< From this integer to the next, if its residual is 0.
        std::uint32_t zeros = 0;      ///< The residuals that are known to be 0.
        std::uint32_t sample = 0;
    };

    /// Calls `visit(integer, difference, count)` for each stretch of even steps on the way.
    template <class Visit>
    void advance(std::uint32_t samples, Visit visit);
    [[nodiscard]] Value valueOf(std::uint64_t integer) const;

    const Field* field_ = nullptr;
    std::uint8_t scale_ = 0;
    std::uint8_t shape_ = 0;
    bool withAbsent_ = false;
    std::uint64_t first_ = 0;
    VarintReader body_;
    Place place_;
};

class SeriesReader {
public:
    explicit SeriesReader(VarintReader& in)
        : heads_(in.section()), firsts_(in.section()), bodies_(in.section()) {}

    /// The start of the next series, which has `count` values. Throws an Error if it is malformed.
    SeriesCursor next(const Field& field, std::uint32_t count);

private:
    VarintReader heads_;
    VarintReader firsts_;
    VarintReader bodies_;
    std::uint64_t lastFirst_ = 0;
};

} // namespace syncscope::recorder
