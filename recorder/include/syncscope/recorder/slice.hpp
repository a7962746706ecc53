#pragma once

// The parts of a recording: pieces of sides, and their slices.

#include <syncscope/schema/records.hpp>
#include <syncscope/schema/side.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace syncscope::recorder {

inline constexpr int kFormatVersion = 2;
inline constexpr std::string_view kExtension = ".syncdb";

// Limits of a recording. Writers keep to them, and readers refuse what passes them.
inline constexpr std::size_t kMaxRecordBytes = 32'000'000; ///< With all that it borrows.
inline constexpr std::size_t kMaxPieces = 4096;            ///< In one file.
inline constexpr std::size_t kMaxSlices = 20'000'000;      ///< In one file.
/// Times and counters lie within this of zero, so that sums and differences of them are safe.
inline constexpr std::int64_t kMaxMagnitude = std::int64_t{1} << 60;

/// What one file holds of a side: usually all of it, and in a clip a part.
struct Piece {
    SideInfo info;
    std::uint64_t sideUid = 0; ///< Equal in all pieces of one side; the writer picks one if 0.
    std::string writerVersion; ///< The writer fills it in if empty.
    /// The time of the side's first record, which clips keep; readers fill it in if absent.
    std::optional<Time> origin;
    std::optional<Micros> startedUnix; ///< The wall clock when the side began.
    /// In a clip, where it starts. Earlier records are its *lead-in*: what was in force then.
    std::optional<Time> wholeFrom;
    /// In a clip of a server, the clients whose records were kept. Empty means all.
    std::vector<ClientId> onlyClients;
    bool ended = false; ///< It has its end marker. Only readers set this.

    friend bool operator==(const Piece&, const Piece&) = default;
};

/// When a tick began on the server, or when a client first heard of it.
struct TickMark {
    Tick tick;
    Time time;
};

/// One slice's packets for one connection and direction.
struct FlowSummary {
    ClientId client;
    Epoch epoch;
    Direction direction = Direction::Down;
    std::uint32_t packets = 0;
    std::uint32_t unusable = 0; ///< Arrived stale, duplicate or refused.
    std::uint64_t bytes = 0;
    std::optional<PacketSeq> firstSequence; ///< The least and the greatest.
    std::optional<PacketSeq> lastSequence;
};

/// How one slice went for one client, as far as its side knows.
struct PlaySummary {
    ClientId client;
    std::uint32_t standIns = 0;
    std::uint32_t corrections = 0;
    double largestCorrection = 0;
    std::uint32_t frames = 0;
    std::uint32_t starvedFrames = 0; ///< Those with a negative buffer depth.
    std::optional<Micros> leastBufferDepth;
};

/// A *slice* is one second of one side, or a part of that second when it is very full or the game
/// paused. Its summary serves views that are zoomed out, and finds records without reading them.
struct SliceSummary {
    std::int64_t second = 0; ///< Which whole second of the side's clock.
    Time start;              ///< The earliest and latest time of a record.
    Time end;
    std::uint64_t firstOrder = 0;
    std::uint64_t lastOrder = 0;
    std::optional<Tick> leastTick; ///< Over all records that have a `tick`.
    std::optional<Tick> greatestTick;
    std::span<const std::uint32_t> counts; ///< Of records, by kind.
    std::span<const TickMark> ticks; ///< Ascending. A client keeps its first, promptest and last.
    std::span<const FlowSummary> flows;
    std::span<const PlaySummary> play; ///< One for each client that any record concerns.

    [[nodiscard]] std::uint32_t count(RecordKind kind) const {
        const auto index = static_cast<std::size_t>(kind);
        return index < counts.size() ? counts[index] : 0;
    }
};

} // namespace syncscope::recorder
