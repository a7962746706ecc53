#include "store/salvage.hpp"

#include "store/tables.hpp"

#include <syncscope/schema/error.hpp>

namespace syncscope::recorder {
namespace {

std::optional<StrandedSlice> readStranded(Database& database, std::int64_t id, bool isLast) {
    const std::int64_t first = chunkId(id, RecordKind());
    const std::int64_t ids = chunkId(id + 1, RecordKind()) - first;
    Statement before = database.prepare("SELECT id FROM chunks WHERE id < ? ORDER BY id DESC");
    if (id > 1 && (!before.with(first).next() || before.integer(0) / ids != id - 1)) {
        return std::nullopt;
    }
    std::optional<StrandedSlice> slice;
    Statement rows =
        database.prepare("SELECT id, piece, data FROM chunks WHERE id >= ? ORDER BY id");
    rows.with(first);
    for (std::int64_t least = first; rows.next(); least = rows.integer(0) + 1) {
        if (rows.integer(0) / ids == id + 1) {
            return slice;
        }
        if (rows.integer(0) < least ||
            rows.integer(0) >= first + std::ssize(EncodedSlice().chunks) || rows.blob(2).empty()) {
            return std::nullopt;
        }
        if (!slice) {
            slice = {.piece = static_cast<std::size_t>(rows.integer(1))};
        }
        slice->chunks.chunks[rows.integer(0) - first].assign(rows.blob(2).begin(),
                                                             rows.blob(2).end());
    }
    return isLast ? slice : std::nullopt;
}

} // namespace

std::optional<StrandedSlice> findStranded(FileSource& source, std::int64_t id, bool isLast) {
    std::optional<StrandedSlice> slice;
    source.use([&](FileSource::Connection& connection) {
        try {
            slice = readStranded(connection.database, id, isLast);
        } catch (const Error&) {
            slice.reset(); // Its pages are lost too.
        }
    });
    return slice;
}

} // namespace syncscope::recorder
