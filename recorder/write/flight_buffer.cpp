#include "write/flight_buffer.hpp"

#include "store/late_client.hpp"
#include "store/system.hpp"
#include "store/tables.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {

FlightBuffer::FlightBuffer(const SideInfo& side)
    : piece_{.info = side, .sideUid = randomId(), .startedUnix = unixNow()},
      check_(side.description) {}

void FlightBuffer::add(const Slicer& slicer) {
    const EncodedSlice& slice = slices_.emplace_back(slicer.encode());
    bytes_ += slice.bytes();
    piece_.origin = piece_.origin.value_or(slice.start);
    if (lacksClientId(piece_.info) && lateClient_ == kNoClient) {
        lateClient_ = firstClientIn(slicer.records());
    }
}

void FlightBuffer::pass(const EncodedSlice& slice, LeadIn& leadIn) const {
    const RecordLog log = slice.decode(LeadIn::kinds(), check_);
    for (const Record& record : log.records()) {
        leadIn.observe(record);
    }
}

void FlightBuffer::trim(Time from, std::size_t maxBytes) {
    while (slices_.size() > 1 && (slices_.front().end < from || bytes_ > maxBytes)) {
        pass(slices_.front(), leadIn_);
        passedUntil_ = slices_.front().end;
        bytes_ -= slices_.front().bytes();
        slices_.pop_front();
    }
}

Bytes FlightBuffer::clip(Time mark, std::size_t maxBytes) const {
    std::size_t latest = 0;
    while (latest + 1 < slices_.size() && slices_[latest].end < mark) {
        ++latest;
    }
    for (std::size_t first = 0;;) {
        Bytes bytes = clipFrom(first);
        if (bytes.size() <= maxBytes) {
            return bytes;
        }
        if (first == latest) {
            throw Error(
                fmt::format("a clip was dropped: at its shortest it takes {} bytes, and the "
                            "limit is {}",
                            bytes.size(), maxBytes));
        }
        const std::size_t fitting = (slices_.size() - first) * maxBytes / bytes.size();
        first = std::min(slices_.size() - fitting, latest);
    }
}

Bytes FlightBuffer::clipFrom(std::size_t first) const {
    LeadIn leadIn;
    const RecordLog earlier = leadIn_.inForce();
    for (const Record& record : earlier.records()) {
        leadIn.observe(record);
    }
    std::optional<Time> passedUntil = passedUntil_;
    for (std::size_t slice = 0; slice < first; ++slice) {
        pass(slices_[slice], leadIn);
        passedUntil = slices_[slice].end;
    }
    Piece piece = piece_;
    if (passedUntil) {
        piece.wholeFrom = std::max(slices_[first].start, *passedUntil + Micros(1));
    }

    Database database = Database::inMemory("a clip");
    Tables::create(database);
    database.execute("BEGIN");
    Tables tables(database);
    tables.putPiece(0, piece);
    tables.putLateClient(0, lateClient_);
    std::int64_t written = 0;
    Slicer slicer(piece.info);
    const auto flush = [&] {
        if (!slicer.empty()) {
            tables.putSlice(++written, 0, slicer.encode(), slicer.records());
            slicer.clear();
        }
    };
    const RecordLog inForce = leadIn.inForce();
    for (const Record& record : inForce.records()) {
        if (slicer.endsBefore(record)) {
            flush();
        }
        slicer.add(record);
    }
    flush();
    for (std::size_t slice = first; slice < slices_.size(); ++slice) {
        tables.putSlice(++written, 0, slices_[slice],
                        slices_[slice].decode(ViewRows::kKinds, check_).records());
    }
    tables.endPiece(0);
    tables.endFile(written);
    database.execute("COMMIT");
    return compress(database.serialise());
}

} // namespace syncscope::recorder
