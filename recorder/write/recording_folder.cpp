#include <syncscope/recorder/recording_folder.hpp>
#include <syncscope/schema/internal/shortened.hpp>

#include "store/compress.hpp"
#include "store/draft_file.hpp"
#include "store/headers.hpp"
#include "store/late_client.hpp"
#include "write/disk_quota.hpp"

#include <syncscope/recorder/recording_file.hpp>
#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <fstream>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMaxClipFileBytes = 64'000'000;
/// Of a clip's records in memory: what bounds the time that a stranger's bytes can take.
constexpr std::size_t kMaxClipRecordBytes = 1'000'000'000;

/// Such as "7f3a-client3". Whatever the match id holds, the name stays inside the folder.
std::string stemFor(const SideInfo& side) {
    std::string stem;
    for (const char letter : shortened(side.matchId, 100)) {
        const auto code = static_cast<unsigned char>(letter);
        const bool plain =
            code >= 0x80 || std::isalnum(code) != 0 || (letter == '-' && !stem.empty());
        stem += plain ? letter : '_';
    }
    if (lacksClientId(side)) {
        return stem + "-client";
    }
    return stem + (side.role == SideRole::Server ? "-server"
                                                 : fmt::format("-client{}", side.client.value));
}

/// Calls `create` with a name that is free: the stem, and if need be a number.
template <class Create>
auto withFreeName(const std::filesystem::path& folder, const std::string& stem, Create create) {
    static std::mutex naming;
    const std::scoped_lock lock(naming);
    std::filesystem::path file = folder / pathOfUtf8(stem + std::string(kExtension));
    std::error_code unknown;
    for (int number = 2; std::filesystem::exists(file, unknown); ++number) {
        file = folder / pathOfUtf8(fmt::format("{}-{}{}", stem, number, kExtension));
    }
    return create(file);
}

void writeBytes(const std::filesystem::path& file, std::span<const std::byte> bytes) {
    std::ofstream out(file, std::ios::binary);
    out.write(reinterpret_cast<const char*>(bytes.data()),
              static_cast<std::streamsize>(bytes.size()));
    out.close();
    if (!out) {
        throw Error(utf8Of(file.parent_path()) + ": cannot write a clip there; is the disk full?");
    }
}

/// The header of a clip that passes. A clip that knows no client id takes its sender's.
Piece checkedHeader(const RecordingFile& clip, const std::optional<ClipSender>& sender) {
    if (clip.pieces().size() != 1 || !clip.pieces()[0].ended) {
        throw Error("the clip is not a finished recording of exactly one side");
    }
    Piece piece = clip.pieces()[0];
    SideInfo& side = piece.info;
    if (lacksClientId(side)) {
        const ClientId learnt = lateClientsOf({&clip, 1}).at(piece.sideUid);
        side.client = learnt == kNoClient && sender ? sender->client : learnt;
    }
    if (sender && (side.role != SideRole::Client || side.client != sender->client ||
                   side.matchId != sender->matchId)) {
        throw Error(fmt::format("the clip from client {} belongs to another side or match",
                                sender->client.value));
    }
    return piece;
}

/// Writes the clip's records again, so that the folder holds no stranger's tables or views.
void rewrite(const RecordingFile& clip, const Piece& header, const std::filesystem::path& file) {
    RecordingWriter writer(file);
    writer.addPiece(header);
    const ClientId late = lacksClientId(clip.pieces()[0].info) ? header.info.client : kNoClient;
    std::size_t bytes = 0;
    for (const StoredSlice& slice : clip.slices()) {
        const RecordLog log = clip.read(slice);
        bytes += log.bytes();
        if (bytes > kMaxClipRecordBytes) {
            throw Error(fmt::format("the clip's records take over {} bytes", kMaxClipRecordBytes));
        }
        for (Record record : log.records()) {
            adoptClient(record, late);
            writer.append(0, record);
        }
    }
    writer.finish();
}

} // namespace

RecordingFolder::RecordingFolder(std::filesystem::path folder, const FolderOptions& options)
    : folder_(std::move(folder)), options_(options) {
    std::error_code failure;
    std::filesystem::create_directories(folder_, failure);
    if (failure) {
        throw Error(utf8Of(folder_) + ": cannot make it a folder: " + failure.message());
    }
    if (options.quotaBytes > 0) {
        quota_ = std::make_shared<DiskQuota>(folder_, options.quotaBytes, options.deleteOldest);
    }
}

RecordingFolder::Started RecordingFolder::record(const SideInfo& info) {
    checkPiece({.info = info});
    auto recorder = withFreeName(folder_, stemFor(info), [&](const std::filesystem::path& file) {
        return std::make_unique<Recorder>(file, RecorderOptions{.queue = options_.queue}, quota_);
    });
    Tap& tap = recorder->addSide(info);
    return {std::move(recorder), &tap};
}

std::filesystem::path RecordingFolder::store(std::span<const std::byte> clip,
                                             const std::optional<ClipSender>& sender) {
    const FileSizeSignalBlock onTheGamesThread;
    // These two are never published, so they remove themselves.
    const DraftFile received(folder_ / "clip", true);
    const DraftFile rewritten(folder_ / "clip", true);
    writeBytes(received.path(), decompress(clip, "the clip", kMaxClipFileBytes));
    const RecordingFile source = RecordingFile::open(received.path());
    const Piece header = checkedHeader(source, sender);
    rewrite(source, header, rewritten.path());

    const std::string stem = stemFor(header.info) + "-clip";
    return withFreeName(folder_, stem, [&](const std::filesystem::path& file) {
        if (quota_) {
            quota_->claim(file, sizeOnDisk(rewritten.path()));
        }
        removeCompanions(file);
        const std::error_code failure = renameOver(rewritten.path(), file);
        if (quota_) {
            quota_->release(file);
        }
        if (failure) {
            throw Error(utf8Of(file) + ": cannot create it: " + failure.message());
        }
        return file;
    });
}

} // namespace syncscope::recorder
