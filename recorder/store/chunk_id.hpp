#pragma once

#include <syncscope/recorder/slice.hpp>

namespace syncscope::recorder {

/// What the id of a row in `chunks` says. In format 1 it leaves the piece out.
struct ChunkId {
    std::int64_t pack = 0;
    std::size_t piece = 0;
    RecordKind kind = RecordKind::Connection;

    static constexpr std::int64_t kKinds = 32;
    static_assert(kRecordKinds <= kKinds);

    static constexpr std::int64_t idsOfPack(int format) {
        return format == 1 ? kKinds : kKinds * std::int64_t{kMaxPieces};
    }

    /// Its kind may be none that exists.
    static constexpr ChunkId of(std::int64_t number, int format) {
        return {number / idsOfPack(format),
                static_cast<std::size_t>(number % idsOfPack(format) / kKinds),
                static_cast<RecordKind>(number % kKinds)};
    }

    [[nodiscard]] constexpr std::int64_t number(int format = kFormatVersion) const {
        return pack * idsOfPack(format) +
               (format == 1 ? 0 : static_cast<std::int64_t>(piece) * kKinds) +
               static_cast<int>(kind);
    }
};

} // namespace syncscope::recorder
