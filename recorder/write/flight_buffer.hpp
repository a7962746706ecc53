#pragma once

#include "store/slicer.hpp"
#include "write/elapsed_time.hpp"
#include "write/kept_names.hpp"

#include <syncscope/recorder/lead_in.hpp>

#include <deque>

namespace syncscope::recorder {

/// The last slices of one side, in memory, and the clips that can be made of them. Its moments
/// are those of ElapsedTime.
class FlightBuffer {
public:
    explicit FlightBuffer(const SideInfo& side);

    /// Returns the moment of the slice's first mark, if it has one.
    std::optional<Micros> add(const Slicer& slicer);

    /// Lets go of the slices that end before `from`, and of the oldest beyond `maxBytes`.
    void trim(Micros from, std::size_t maxBytes);

    /// The moment of the latest record.
    [[nodiscard]] Micros now() const { return elapsed_.now(); }

    /// All that is kept, as a compressed recording; less its oldest seconds if it would pass
    /// `maxBytes`. Throws an Error if not even the time from `mark` on fits.
    [[nodiscard]] Bytes clip(Micros mark, std::size_t maxBytes) const;

private:
    struct KeptSlice : EncodedSlice {
        Time begins; ///< The time of its first records, less strays.
        Micros endMoment{};
    };

    void pass(const EncodedSlice& slice, LeadIn& leadIn, KeptNames& names) const;
    /// The keys that a lead-in and the slices from `first` on use.
    [[nodiscard]] std::set<NameKey> keysInUse(const RecordLog& leadIn, std::size_t first) const;
    [[nodiscard]] Bytes clipFrom(std::size_t first) const;

    Piece piece_;
    ClientId lateClient_ = kNoClient; ///< The id of a side that began without one.
    RecordCheck check_;
    LeadIn leadIn_;                   ///< Of the first kept slice.
    KeptNames names_;                 ///< Of the slices that were let go.
    std::optional<Time> passedUntil_; ///< The end of the last slice that was let go.
    ElapsedTime elapsed_;
    std::deque<KeptSlice> slices_;
    std::size_t bytes_ = 0;
};

} // namespace syncscope::recorder
