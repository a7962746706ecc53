#include "write/flight_buffer.hpp"

#include "store/late_client.hpp"
#include "store/record_times.hpp"
#include "store/system.hpp"
#include "store/tables.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

/// A slice that spans more has a stray time or a step of the clock in it.
constexpr Micros kLongestEvenSlice = std::chrono::seconds(2);

Time medianOfFirstTimes(std::span<const Record> records) {
    std::vector<Time> times;
    for (const Record& record : records.first(std::min<std::size_t>(records.size(), 5))) {
        times.push_back(timeOf(record));
    }
    std::ranges::sort(times);
    return times[(times.size() - 1) / 2];
}

} // namespace

FlightBuffer::FlightBuffer(const SideInfo& side)
    : piece_{.info = side, .sideUid = randomId(), .startedUnix = unixNow()},
      check_(side.description) {}

std::optional<Micros> FlightBuffer::add(const Slicer& slicer) {
    KeptSlice& slice = slices_.emplace_back(KeptSlice{slicer.encode()});
    std::optional<Micros> firstMark;
    for (const Record& record : slicer.records()) {
        const Micros moment = elapsed_.pass(timeOf(record));
        if (kindOf(record) == RecordKind::Mark && !firstMark) {
            firstMark = moment;
        }
    }
    slice.endMoment = elapsed_.now();
    slice.begins = slice.end - slice.start > kLongestEvenSlice
                       ? medianOfFirstTimes(slicer.records())
                       : slice.start;
    bytes_ += slice.bytes();
    if (lacksClientId(piece_.info) && lateClient_ == kNoClient) {
        lateClient_ = firstClientIn(slicer.records());
    }
    piece_.origin = piece_.origin.value_or(slice.begins);
    return firstMark;
}

void FlightBuffer::pass(const EncodedSlice& slice, LeadIn& leadIn, KeptNames& names) const {
    RecordSet kinds = LeadIn::kinds();
    kinds.add(RecordKind::Name);
    const RecordLog log = slice.decode(kinds, check_);
    for (const Record& record : log.records()) {
        leadIn.observe(record);
        if (const auto* name = std::get_if<NameEntry>(&record)) {
            names.add(*name);
        }
    }
}

std::set<NameKey> FlightBuffer::keysInUse(const RecordLog& leadIn, std::size_t first) const {
    std::set<NameKey> used{{NameSubject::Client, piece_.info.client.value}};
    const RecordKeys keys(piece_.info.description);
    const auto add = [&](const RecordLog& log) {
        for (const Record& record : log.records()) {
            keys.forEach(record, [&](NameKey key) { used.insert(key); });
        }
    };
    add(leadIn);
    for (std::size_t slice = first; slice < slices_.size(); ++slice) {
        add(slices_[slice].decode(RecordSet::all(), check_));
    }
    return used;
}

void FlightBuffer::trim(Micros from, std::size_t maxBytes) {
    while (slices_.size() > 1 && (slices_.front().endMoment < from || bytes_ > maxBytes)) {
        pass(slices_.front(), leadIn_, names_);
        passedUntil_ = slices_.front().end;
        bytes_ -= slices_.front().bytes();
        slices_.pop_front();
    }
    if (names_.isFull()) {
        names_.thin(keysInUse(leadIn_.inForce(), 0));
    }
}

Bytes FlightBuffer::clip(Micros mark, std::size_t maxBytes) const {
    std::size_t latest = 0;
    while (latest + 1 < slices_.size() && slices_[latest].endMoment < mark) {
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
    KeptNames names = names_;
    std::optional<Time> passedUntil = passedUntil_;
    for (std::size_t slice = 0; slice < first; ++slice) {
        pass(slices_[slice], leadIn, names);
        passedUntil = slices_[slice].end;
    }
    Piece piece = piece_;
    if (passedUntil) {
        const Time begins = slices_[first].begins;
        const bool overlaps =
            *passedUntil >= begins && *passedUntil < begins + kLongestEvenSlice / 2;
        piece.wholeFrom = overlaps ? *passedUntil + Micros(1) : begins;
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
    RecordLog inForce = leadIn.inForce();
    if (!names.empty()) {
        names.addTo(inForce, keysInUse(inForce, first));
        inForce.sortByOrder();
    }
    for (const Record& kept : inForce.records()) {
        const Record record = piece.wholeFrom ? datedBefore(kept, *piece.wholeFrom) : kept;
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
