#include "fleet/collect/match_folder.hpp"

#include "fleet/collect/digest.hpp"
#include "fleet/collect/refusal.hpp"
#include "store/draft_file.hpp"
#include "store/headers.hpp"

#include <fmt/format.h>

#include <array>

namespace syncscope::recorder::collect {
namespace {

/// Of a file's name, by its Place. Readers take every file that has the last, even a hidden one.
constexpr std::array<std::string_view, 3> kEndings{".part", ".aside", kExtension};
constexpr std::string_view kPlayerPrefix = "player";

/// Such as "client3-0123456789abcdef". Only a player's token makes one that starts with "player".
std::string stemOf(const Delivery& delivery) {
    const Piece& first = delivery.pieces().front();
    const SideInfo& side = first.info;
    const std::string from =
        first.wholeFrom ? std::to_string(first.wholeFrom->time_since_epoch().count()) : "";
    const bool isServer = side.role == SideRole::Server;
    return fmt::format(
        "{}{}-{}{:016x}",
        delivery.player() ? kPlayerPrefix
        : isServer        ? "server"
                          : "client",
        isServer || side.client == kNoClient ? "" : std::to_string(side.client.value),
        first.wholeFrom ? "clip-" : "",
        digestOf(fmt::format("{} {} {}", first.sideUid, from, delivery.shipment.copy)));
}

std::vector<Piece> piecesIn(const std::filesystem::path& file) {
    FileSource source(file, false);
    std::vector<Piece> pieces;
    for (const Shipment::Header& header : readShipment(source, 0, 0).headers) {
        pieces.push_back(decodePiece(header.piece));
    }
    return pieces;
}

} // namespace

std::string folderNameOf(std::string_view matchId) {
    constexpr std::size_t kLongestName = 100;
    std::string name;
    for (const char letter : matchId.substr(0, kLongestName)) {
        const auto code = static_cast<unsigned char>(letter);
        const bool plain =
            code < 0x80 && (std::isalnum(code) != 0 || (letter == '-' && !name.empty()));
        name += plain ? letter : '_';
    }
    return name == matchId ? name : fmt::format("{}+{:016x}", name, digestOf(matchId));
}

void MatchFolder::Entry::describe(const std::vector<Piece>& all) {
    pieces = all;
    const SideInfo& side = pieces.at(0).info;
    player = stem.starts_with(kPlayerPrefix) ? std::optional(side.client) : std::nullopt;
    headerBytes = player ? decompress(encodePiece(pieces[0]), "its header", SIZE_MAX).size() : 0;
}

MatchFolder::MatchFolder(DiskSpace& disk, const std::string& name, const Limits& limits)
    : disk_(disk), folder_(disk.folder() / name), limits_(limits) {}

std::filesystem::path MatchFolder::pathOf(const Entry& entry) const {
    return folder_ / fmt::format("{}{}{}", entry.place == Place::Shown ? "" : ".", entry.stem,
                                 kEndings[static_cast<std::size_t>(entry.place)]);
}

std::uint64_t MatchFolder::bytesOf(const Entry& entry) const {
    return sizeOnDisk(pathOf(entry)) + sizeOnDisk(companionOf(pathOf(entry), "-wal"));
}

void MatchFolder::load() {
    entries_.clear();
    std::error_code missing;
    for (const auto& file : std::filesystem::directory_iterator(folder_, missing)) {
        const auto* const ending = std::ranges::find(kEndings, file.path().extension().string());
        if (ending == kEndings.end()) {
            continue;
        }
        Entry entry{.stem = file.path().stem().string(),
                    .place = static_cast<Place>(ending - kEndings.begin())};
        entry.stem.erase(0, entry.place == Place::Shown ? 0 : 1);
        try {
            entry.describe(piecesIn(pathOf(entry)));
            entries_.push_back(std::move(entry));
        } catch (const std::exception&) {
            continue; // Someone else's, or damaged. Readers leave it out too.
        }
    }
    loaded_ = true;
}

void MatchFolder::forgetDeleted() {
    entries_.remove_if([&](const Entry& entry) { return !stateOf(pathOf(entry)); });
}

void MatchFolder::closeIdle(std::chrono::steady_clock::time_point since) {
    for (Entry& entry : entries_) {
        if (entry.used < since) {
            entry.open.reset();
        }
    }
}

StoredCopy& MatchFolder::opened(Entry& entry) {
    if (!entry.open) {
        entry.open = std::make_unique<StoredCopy>(pathOf(entry));
    }
    entry.used = std::chrono::steady_clock::now();
    return *entry.open;
}

RoomCheck MatchFolder::roomFor(const Entry& entry) const {
    std::uint64_t others = 0;
    for (const Entry& other : entries_) {
        others +=
            entry.player && other.player == entry.player && &other != &entry ? bytesOf(other) : 0;
    }
    return [this, others, before = bytesOf(entry),
            ofPlayer = entry.player.has_value()](std::uint64_t bytes) {
        if (ofPlayer && others + bytes > limits_.playerBytes) {
            throw Refusal(Status::TooLarge,
                          fmt::format("a player may store {:g} MB in one match",
                                      static_cast<double>(limits_.playerBytes) / kMegabyte));
        }
        disk_.need(bytes - std::min(bytes, before), ofPlayer);
    };
}

std::optional<Receipt> MatchFolder::take(Delivery& delivery) {
    if (!loaded_) {
        load();
    }
    const std::string stem = stemOf(delivery);
    const auto found = std::ranges::find(entries_, stem, &Entry::stem);
    if (found == entries_.end() || !stateOf(pathOf(*found))) {
        forgetDeleted();
        return delivery.shipment.after > 0 ? Receipt()
                                           : settle(create(stem, delivery), delivery, true);
    }
    Entry& entry = *found;
    try {
        if (delivery.shipment.after > opened(entry).slices()) {
            return Receipt{.slices = entry.open->slices()};
        }
        if (!entry.open->isSameAs(delivery)) {
            entry.open.reset();
            return std::nullopt;
        }
        const bool gained = extend(entry, delivery);
        return settle(entry, delivery, gained);
    } catch (...) {
        entry.open.reset();
        throw;
    }
}

MatchFolder::Entry& MatchFolder::create(const std::string& stem, Delivery& delivery) {
    Entry entry{.stem = stem};
    entry.describe(delivery.pieces());
    std::size_t files = 1;
    std::uint64_t headerBytes = entry.headerBytes;
    for (const Entry& other : entries_) {
        if (entry.player && other.player == entry.player) {
            ++files;
            headerBytes += other.headerBytes;
        }
    }
    if (files > kPlayerFiles || headerBytes > kPlayerHeaderBytes) {
        throw Refusal(Status::TooLarge,
                      fmt::format("a player may store {} files in one match, with {} MB of "
                                  "descriptions in all",
                                  kPlayerFiles, kPlayerHeaderBytes / kMegabyte));
    }
    refuseConflict(entry, entry.pieces);
    const TemporaryPath draft(disk_.temporaryName());
    StoredCopy::create(draft.get(), delivery, roomFor(entry));
    if (std::filesystem::create_directory(folder_)) {
        flushToDisk(disk_.folder());
    }
    removeCompanions(pathOf(entry));
    std::filesystem::rename(draft.get(), pathOf(entry));
    disk_.stored(static_cast<std::int64_t>(bytesOf(entry)));
    return entries_.emplace_back(std::move(entry));
}

bool MatchFolder::extend(Entry& entry, Delivery& delivery) {
    if (delivery.pieces().size() > entry.pieces.size()) {
        refuseConflict(entry, delivery.pieces());
        if (entry.place == Place::Shown) {
            makeWayFor(entry, delivery.pieces());
        }
    }
    const std::uint64_t before = bytesOf(entry);
    const bool gained = entry.open->append(delivery, roomFor(entry));
    disk_.stored(static_cast<std::int64_t>(bytesOf(entry) - before));
    if (entry.open->pieces().size() > entry.pieces.size()) {
        entry.describe(entry.open->pieces());
    }
    return gained;
}

Receipt MatchFolder::settle(Entry& entry, const Delivery& delivery, bool gained) {
    using Reach = Shipment::Reach;
    const Shipment& shipment = delivery.shipment;
    Receipt receipt{.slices = entry.open ? entry.open->slices() : shipment.last(),
                    .finished = entry.open ? entry.open->finished() : shipment.reach == Reach::End,
                    .gained = gained};
    // Each takes three descriptors.
    if (receipt.finished || StoredCopy::open() > limits_.connections) {
        entry.open.reset();
    }
    const bool isAllThere = receipt.finished || shipment.reach != Reach::Partway;
    const bool isUndecided = entry.place != Place::Shown && entry.whySetAside.empty();
    if ((isAllThere && isUndecided) ||
        (receipt.finished && (gained || entry.place != Place::Shown))) {
        review(entry);
    }
    receipt.file = (folder_.filename() / pathOf(entry).filename()).generic_string();
    receipt.setAside = entry.whySetAside;
    return receipt;
}

} // namespace syncscope::recorder::collect
