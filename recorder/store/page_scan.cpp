// The layout of pages is that of https://www.sqlite.org/fileformat2.html.

#include "store/page_scan.hpp"

#include "store/chunk_id.hpp"
#include "store/draft_file.hpp"
#include "store/varint.hpp"

#include <syncscope/recorder/internal/database_header.hpp>

#include <algorithm>
#include <fstream>
#include <utility>

namespace syncscope::recorder {
namespace {

/// Reads SQLite's big-endian integers, and throws an Error where the bytes run out.
class PageBytes {
public:
    explicit PageBytes(std::span<const std::byte> bytes, std::size_t from = 0) : rest_(bytes) {
        take(from);
    }

    std::span<const std::byte> take(std::size_t count) {
        if (count > rest_.size()) {
            VarintReader::fail();
        }
        return std::exchange(rest_, rest_.subspan(count)).first(count);
    }

    std::uint64_t fixed(std::size_t bytes) {
        std::uint64_t value = 0;
        for (const std::byte byte : take(bytes)) {
            value = value << 8U | static_cast<std::uint64_t>(byte);
        }
        return value;
    }

    /// Of up to 56 bits, which no size or id of ours passes.
    std::uint64_t varint() {
        std::uint64_t value = 0;
        for (int count = 0; count < 8; ++count) {
            const std::uint64_t byte = fixed(1);
            value = value << 7U | (byte & 0x7FU);
            if (byte < 0x80) {
                return value;
            }
        }
        VarintReader::fail();
    }

    [[nodiscard]] std::span<const std::byte> rest() const { return rest_; }

private:
    std::span<const std::byte> rest_;
};

class PageScan {
public:
    PageScan(const std::filesystem::path& file, std::size_t pageBytes, Database& database)
        : file_(file, std::ios::binary), pageBytes_(pageBytes), bytesLeft_(sizeOnDisk(file)),
          insertList_(database.prepare("INSERT OR IGNORE INTO temp.slices VALUES (?, ?)")),
          insertChunk_(database.prepare("INSERT OR IGNORE INTO temp.chunks VALUES (?, ?)")) {}

    void gatherFrom(std::uint64_t number) {
        constexpr std::byte kTableLeaf{0x0D};
        const Bytes page = readPage(number);
        if (page.empty() || page.front() != kTableLeaf) {
            return;
        }
        PageBytes places(page, 8);
        for (std::uint64_t cells = PageBytes(page, 3).fixed(2); cells > 0; --cells) {
            std::pair<std::int64_t, Bytes> row;
            try {
                row = blobRowIn(PageBytes(page, places.fixed(2)));
            } catch (const Error&) {
                return; // The rest of the page is cut off too, or is no table's.
            }
            // A list with an id as great as a chunk's is lost here, and made again from its chunks.
            if (const auto& [id, blob] = row; !blob.empty()) {
                (id < ChunkId{1}.number() ? insertList_ : insertChunk_).run(id, blob);
            }
        }
    }

private:
    /// Empty beyond the file's end.
    Bytes readPage(std::uint64_t number) {
        Bytes page(pageBytes_);
        file_.clear();
        file_.seekg(static_cast<std::streamoff>((number - 1) * pageBytes_));
        return file_.read(reinterpret_cast<char*>(page.data()), std::ssize(page)) ? page : Bytes();
    }

    /// How much of a row lies in its leaf.
    [[nodiscard]] std::size_t localBytes(std::size_t size) const {
        const std::size_t most = pageBytes_ - 35;
        const std::size_t least = (pageBytes_ - 12) * 32 / 255 - 23;
        const std::size_t evened = size <= most ? size : least + (size - least) % (pageBytes_ - 4);
        return evened <= most ? evened : least;
    }

    /// A row of `slices` or `chunks` has two columns: a null in place of its id, and a blob.
    std::pair<std::int64_t, Bytes> blobRowIn(PageBytes cell) {
        const std::uint64_t size = cell.varint();
        const auto id = static_cast<std::int64_t>(cell.varint());
        PageBytes local(cell.take(localBytes(size)));
        const std::uint64_t headerBytes = local.varint();
        if (local.varint() != 0 || headerBytes >= size ||
            local.varint() != 12 + 2 * (size - headerBytes) || size > bytesLeft_) {
            return {};
        }
        Bytes blob(local.rest().begin(), local.rest().end());
        bytesLeft_ -= blob.size(); // Rows that share pages cannot make more work than the file has.
        for (Bytes page; blob.size() < size - headerBytes && bytesLeft_ >= pageBytes_;) {
            page = readPage(cell.fixed(4));
            cell = PageBytes(page);
            std::ranges::copy(PageBytes(page, 4).rest(), std::back_inserter(blob));
            bytesLeft_ -= pageBytes_;
        }
        blob.resize(size - headerBytes);
        return {id, std::move(blob)};
    }

    std::ifstream file_;
    std::size_t pageBytes_;
    std::uint64_t bytesLeft_;
    Statement insertList_;
    Statement insertChunk_;
};

} // namespace

void gatherPacksIfCutShort(const std::filesystem::path& file, Database& database) {
    const auto header = readDatabaseHeader(file);
    if (!header || !header->cutShort || header->pageBytes < 512 ||
        sizeOnDisk(companionOf(file, "-wal")) > 0) {
        return;
    }
    const std::uint64_t pages = sizeOnDisk(file) / header->pageBytes;
    database.execute("CREATE TEMP TABLE slices (id INTEGER PRIMARY KEY, list BLOB);"
                     "CREATE TEMP TABLE chunks (id INTEGER PRIMARY KEY, data BLOB); BEGIN");
    PageScan scan(file, header->pageBytes, database);
    for (std::uint64_t number = 2; number <= pages; ++number) {
        scan.gatherFrom(number);
    }
    database.execute("COMMIT");
}

} // namespace syncscope::recorder
