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

/// A browser's FormData and Unity's WWWForm put a boundary and headers before the file.
bool isMultipartForm(const std::filesystem::path& file) {
    std::string start(512, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return lowerCase(start).find("\r\ncontent-disposition: form-data") != std::string::npos;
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
        if (formOf(file) == FileForm::Database) {
            return {readAllOf(file, mostBytes)};
        }
        if (isMultipartForm(file)) {
            throw Error("it is a multipart form; post the file's bytes alone as the body");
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
