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
            format == 1 ? "SELECT id, data, piece FROM chunks WHERE id >= ? ORDER BY id"
                        : "SELECT id, data FROM chunks WHERE id >= ? ORDER BY id");
        std::int64_t first = INT64_MAX;
        std::size_t bytes = 0;
        std::optional<std::int64_t> following;
        for (rows.with(slice * ids); rows.next();) {
            const ChunkId id = ChunkId::of(rows.integer(0), format);
            if (!pack.chunks_.empty() && id.pack != pack.id_) {
                following = id.pack;
                break;
            }
            pack.id_ = id.pack;
            const auto piece = format == 1 ? static_cast<std::size_t>(rows.integer(2)) : id.piece;
            if (pack.id_ < slice || piece >= checksOfPieces.size() ||
                static_cast<std::size_t>(id.kind) >= kRecordKinds || bytes > 2 * kMaxChunkBytes) {
                return false;
            }
            ChunkReader chunk(rows.blob(1), id.kind, *checksOfPieces[piece], format);
            first = std::min(first, pack.id_ - chunk.slices().front().beforePack);
            bytes += chunk.bytes() + 1000;
            pack.chunks_.emplace_back(piece, std::move(chunk));
        }
        const bool endsWhole =
            following ? format > 1 || *following == pack.id_ + 1 : pack.id_ == lastPack;
        if (pack.chunks_.empty() || !endsWhole) {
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
