#pragma once

// A recording travels as *shipments*: its headers, and some slices, each as a pack by itself. One
// says where it belongs, so the collector keeps nothing about a sender, and taking one twice is
// harmless.
//
// On the wire, integers are LEB128, and bytes follow their length:
//
//     version  copy  reach  after  anchor
//     pieces,  and for each:  ended  header
//     slices,  and for each:  piece  summary  chunks,  and for each:  kind  data

#include "store/file_source.hpp"
#include "store/slicer.hpp"

namespace syncscope::recorder::collect {

/// What a sender puts in one request. A slice that is larger goes alone.
inline constexpr std::size_t kShipmentBytes = 500'000;
/// Of recordings that begin alike.
inline constexpr std::uint64_t kMostCopies = 1000;

struct Shipment {
    /// How far into the recording its slices go.
    enum class Reach : std::uint8_t { Partway, Latest, End };

    struct Header {
        Bytes piece;
        bool ended = false;
    };

    struct Slice {
        std::size_t piece = 0;
        EncodedSlice data;
    };

    /// Recordings that begin alike and then differ, such as two early clips, take numbers from 0.
    std::uint64_t copy = 0;
    Reach reach = Reach::Partway;
    std::int64_t after = 0;   ///< The number of slices before these.
    std::uint64_t anchor = 0; ///< The mark of the last of those.
    std::vector<Header> headers;
    std::vector<Slice> slices;

    [[nodiscard]] std::int64_t last() const { return after + std::ssize(slices); }
    /// Of a slice from `after` to last().
    [[nodiscard]] std::uint64_t markAt(std::int64_t number) const;
};

/// Tells a slice from any other of its side: its piece, orders, times and numbers of records.
std::uint64_t markOf(std::size_t piece, const SliceSummary& summary);

/// The same for a slice of a recording, which must be there.
std::uint64_t storedMark(Database& recording, int format, std::int64_t number);

/// A recording's slices after the first `after`, or after its last, until they take `mostBytes` of
/// memory. Throws an Error if its tables are damaged.
Shipment readShipment(FileSource& recording, std::int64_t after, std::size_t mostBytes);

Bytes encodeShipment(const Shipment& shipment);
/// Throws an Error.
Shipment decodeShipment(std::span<const std::byte> bytes);

} // namespace syncscope::recorder::collect
