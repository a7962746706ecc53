#include "store/salvage.hpp"

#include "store/chunk_id.hpp"

#include <syncscope/schema/error.hpp>

namespace syncscope::recorder {

std::optional<StrandedPack>
StrandedPack::find(FileSource& source, std::int64_t slice, std::int64_t lastPack,
                   std::span<const std::shared_ptr<const RecordCheck>> checksOfPieces) {
    const int format = source.formatVersion();
    const std::int64_t ids = ChunkId::idsOfPack(format);
    StrandedPack pack;
    const auto readWhole = [&](Database& database) {
        Statement rows = database.prepare(
            format == 1 ? "SELECT id, piece, data FROM chunks WHERE id >= ? ORDER BY id"
                        : "SELECT id, id / 32 % 4096, data FROM chunks WHERE id >= ? ORDER BY id");
        std::int64_t first = INT64_MAX;
        std::size_t bytes = 0;
        bool followed = false;
        for (rows.with(slice * ids); !followed && rows.next();) {
            const auto piece = static_cast<std::size_t>(rows.integer(1));
            const auto kind = static_cast<std::size_t>(rows.integer(0) % ChunkId::kKinds);
            pack.id_ = pack.chunks_.empty() ? rows.integer(0) / ids : pack.id_;
            followed = rows.integer(0) / ids != pack.id_;
            if (followed && format == 1 && rows.integer(0) / ids != pack.id_ + 1) {
                return false;
            }
            if (followed) {
                break;
            }
            if (pack.id_ < slice || piece >= checksOfPieces.size() || kind >= kRecordKinds ||
                bytes > 2 * kMaxChunkBytes) {
                return false;
            }
            ChunkReader chunk(rows.blob(2), static_cast<RecordKind>(kind), *checksOfPieces[piece],
                              format);
            first = std::min(first, pack.id_ - chunk.slices().front().beforePack);
            bytes += chunk.bytes() + 1000;
            pack.chunks_.emplace_back(piece, std::move(chunk));
        }
        if (pack.chunks_.empty() || (!followed && pack.id_ != lastPack)) {
            return false;
        }
        Statement before = database.prepare("SELECT id FROM chunks WHERE id < ? ORDER BY id DESC");
        return first == 1 ||
               (before.with(pack.id_ * ids).next() && before.integer(0) / ids == first - 1);
    };
    source.use([&](FileSource::Connection& connection) {
        try {
            if (!readWhole(connection.database)) {
                pack.chunks_.clear();
            }
        } catch (const Error&) {
            pack.chunks_.clear(); // Its pages are lost too.
        }
    });
    return pack.id_ < slice ? std::nullopt : std::optional(std::move(pack));
}

StrandedPack::Slice StrandedPack::read(std::int64_t slice) {
    Slice found;
    try {
        for (auto& [piece, chunk] : chunks_) {
            if (!chunk.has(id_ - slice)) {
                continue;
            }
            if ((!found.records.empty() && piece != found.piece) ||
                found.records.bytes() > kMaxSliceBytes) {
                return {};
            }
            found.piece = piece;
            Arena arena;
            for (const Record& record : chunk.read(id_ - slice, arena)) {
                found.records.add(record);
            }
        }
    } catch (const Error&) {
        return {};
    }
    found.records.sortByOrder();
    return found;
}

} // namespace syncscope::recorder
