// A recording's bytes, with SQLite's pages: what finds packs and chunks, and what salvages them.

#include "fuzz/sample_match.hpp"
#include "fuzz/target.hpp"

#include <syncscope/recorder/recording_writer.hpp>

namespace syncscope::fuzz {
namespace {

using namespace recorder;

/// Two packs of two sides, with few records.
std::vector<std::string> fileSeeds() {
    const std::filesystem::path file = scratch() / "seed.syncdb";
    RecordingWriter writer(file, true);
    for (const Side& side : std::span(sampleMatch().sides()).first(2)) {
        writer.addPiece({.info = side.info});
    }
    for (std::int64_t second = 0; second < 33; ++second) {
        const Time time{std::chrono::seconds(second)};
        writer.append(0, ServerState{.time = time, .tick = {second}});
        writer.append(0, Packet{.time = time, .client = {0}, .sequence = PacketSeq{second}});
        writer.append(1, Mark{.time = time, .text = "here"});
    }
    writer.finish();
    const std::string whole = test::readFile(file);
    return {whole, whole.substr(0, whole.size() - 1024)};
}

bool runFile(std::string_view input) {
    const Match match =
        Match::open(scratch().write("input.syncdb", input), {.onDamage = OnDamage::Skip});
    for (const Side& side : match.sides()) {
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            (void)match.block<ServerState>(side.id, slice);
            (void)match.block<Packet>(side.id, slice);
            (void)match.block<Mark>(side.id, slice);
        }
    }
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(recording_file, fileSeeds, runFile)

} // namespace syncscope::fuzz
