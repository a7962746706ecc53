#include "fleet/collect/whole_upload.hpp"

#include "fleet/collect/digest.hpp"
#include "fleet/collect/refusal.hpp"
#include "fleet/collect/unpack.hpp"
#include "import/importers.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <fstream>

namespace syncscope::recorder::collect {
namespace {

Shipment readAllOf(const std::filesystem::path& file, std::uint64_t mostBytes) {
    FileSource source(file, false);
    source.settle();
    // In memory, each slice takes some room beyond its bytes.
    Shipment shipment = readShipment(source, 0, 2 * mostBytes);
    if (shipment.reach == Shipment::Reach::Partway) {
        refuseSize(mostBytes);
    }
    return shipment;
}

std::string startOfBody(const std::filesystem::path& file) {
    // Enough to pass the first line of JSON Lines, which describes the game.
    std::string start(256'000, '\0');
    std::ifstream in(file, std::ios::binary);
    in.read(start.data(), std::ssize(start));
    start.resize(static_cast<std::size_t>(in.gcount()));
    return start;
}

/// A browser's FormData and Unity's WWWForm put a boundary and headers before the file.
bool isMultipartForm(std::string_view start) {
    return lowerCase(start.substr(0, 512)).find("\r\ncontent-disposition: form-data") !=
           std::string::npos;
}

/// Whether the first line has a second object right after the end of its first.
bool hasJoinedLines(std::string_view start) {
    int depth = 0;
    bool inText = false;
    for (std::size_t at = 0; start.starts_with('{') && at < start.size() && start[at] != '\n';
         ++at) {
        const char letter = start[at];
        if (inText) {
            at += letter == '\\' ? 1 : 0;
            inText = letter != '"';
        } else if (letter == '}' && --depth == 0) {
            return start.substr(at + 1).starts_with('{');
        } else {
            depth += letter == '{' ? 1 : 0;
            inText = letter == '"';
        }
    }
    return false;
}

/// Names the mistakes of an HTTP client, which would otherwise pass for a damaged file.
void refuseMisposted(std::string_view start) {
    constexpr std::string_view kSqliteMagic = "SQLite format 3";
    if (start.empty()) {
        throw Error("the body is empty; post the file's bytes as the body");
    }
    // `curl -d` leaves out line ends and zero bytes.
    if (start.starts_with(kSqliteMagic)) {
        if (!start.substr(kSqliteMagic.size()).starts_with('\0')) {
            throw Error("it was posted as text; with curl, use --data-binary in place of -d");
        }
    } else if (hasJoinedLines(start)) {
        throw Error("its line ends are missing; with curl, use --data-binary in place of -d");
    } else if (isMultipartForm(start)) {
        throw Error("it is a multipart form; post the file's bytes alone as the body");
    }
}

Imported importLines(const std::filesystem::path& text, const std::filesystem::path& recording,
                     const ImportOptions& options, const std::string& otherwiseMatchId,
                     std::uint64_t seed) {
    if (formOf(text) != FileForm::Other) {
        throw Error("it must be compressed once at most, with gzip or zstd");
    }
    LineReader lines(text);
    if (!startsJsonLines(lines)) {
        throw Error("it is no recording, clip or JSON Lines; make a recording of a table or a "
                    "capture with `syncscope import`");
    }
    RecordingWriter writer(recording);
    JsonLinesImport records(writer, options);
    records.read(lines, "upload");
    records.giveMissingIds(otherwiseMatchId, seed);
    Imported imported = records.finish();
    writer.finish();
    return imported;
}

} // namespace

WholeUpload readWholeUpload(const std::filesystem::path& body, const ImportOptions& options,
                            const std::optional<Player>& player, DiskSpace& disk,
                            std::uint64_t mostBytes) {
    Spool plain(disk, mostBytes, player.has_value());
    Digest digest;
    // Two clients may well send the same lines.
    digest.add(options.client + '\n');
    unpackOnce(body, [&](std::string_view block) {
        plain.write(block);
        digest.add(block);
    });
    const std::filesystem::path& file = plain.finish();
    return readingUpload([&]() -> WholeUpload {
        refuseMisposted(startOfBody(file));
        if (formOf(file) == FileForm::Database) {
            return {readAllOf(file, mostBytes)};
        }
        const TemporaryPath recording(disk.temporaryName());
        const std::uint64_t seed = digest.finish();
        Imported imported =
            importLines(file, recording.get(), options,
                        player ? player->matchId : fmt::format("log-{:016x}", seed), seed);
        return {readAllOf(recording.get(), mostBytes), std::move(imported.notes)};
    });
}

} // namespace syncscope::recorder::collect
