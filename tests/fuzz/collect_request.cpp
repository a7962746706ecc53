// Requests to the collector, from their headers to the folder. An input is one or more of
//
//     METHOD PATH TOKEN [MATCH [CLIENT]] \n BODY
//
// with kNextRequest between them. The tokens "full", "4" and "5" stand for good ones, and one that
// starts with "{" is a player's claims, which are signed. libmicrohttpd's own parser is not here.

#ifdef SYNCSCOPE_COLLECT

#include "fleet/collect/exchange.hpp"
#include "fuzz/target.hpp"

#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <sstream>

namespace syncscope::fuzz {
namespace {

namespace collect = recorder::collect;

constexpr std::string_view kNextRequest = "\n--next--\n";
constexpr std::string_view kCollectorSecret = "0123456789abcdef";

std::filesystem::path writeCollectedSide(SideRole role) {
    const std::filesystem::path file = scratch() / "side.syncdb";
    recorder::RecordingWriter writer(file, true);
    const ClientId client{4};
    writer.addPiece({.info = {.matchId = "m",
                              .role = role,
                              .client = role == SideRole::Client ? client : kNoClient},
                     .sideUid = 1 + static_cast<std::uint64_t>(role)});
    for (std::int64_t second = 0; second < 3; ++second) {
        writer.append(0, Snapshot{.time = Time(std::chrono::seconds(second)),
                                  .client = client,
                                  .tick = {20 * second}});
    }
    writer.finish();
    return file;
}

std::vector<std::string> requestSeeds() {
    const std::string next(kNextRequest);
    const std::string serverLines = R"(POST / full m
{"time_s":0.05,"tick":1,"id":"a","kind":"ship","x":1,"y":2,"mode":"idle"}
{"time_s":0.1,"tick":2,"id":"b","kind":"rock","x":2,"y":2,"mode":3})";
    const std::string clientLines = R"(
{"record":"match","role":"client","started_unix_us":17,"description":{"tick_rate":20}}
{"record":"received_state","time_s":0.1,"tick":1,"id":"a","x":1,"y":2}
{"record":"log","time_s":0.2,"text":"hm","client":7}
{"record":"mark","time_s":0.3,"text":"here"})";
    std::vector<std::string> seeds{
        "GET /health -\n" + next + "GET /metrics full\n" + next + "OPTIONS / -\n",
        serverLines + next + "POST / 4" + clientLines,
        "POST / 4" + clientLines + next + "POST / 5" + clientLines + next + serverLines,
        R"(POST / {"match":"m","client":"ada","exp":9e10,"nbf":1})" + clientLines};
    for (const SideRole role : {SideRole::Server, SideRole::Client}) {
        const std::string token = role == SideRole::Server ? " full\n" : " 4\n";
        const std::filesystem::path file = writeCollectedSide(role);
        seeds.push_back("POST /" + token +
                        textOf(recorder::compress(bytesOf(test::readFile(file)))));
        recorder::FileSource source(file, false);
        std::string inParts;
        for (const std::int64_t after : {0, 2, 1, 1, 2}) {
            inParts += (inParts.empty() ? "" : next) + "POST /slices" + token +
                       textOf(encodeShipment(collect::readShipment(source, after, 1)));
        }
        seeds.push_back(inParts);
    }
    return seeds;
}

std::string tokenFor(const std::string& word) {
    if (word == "4" || word == "5") {
        return collect::mintToken(kCollectorSecret, {"m", word},
                                  std::chrono::seconds(90'000'000'000));
    }
    return word == "full"          ? std::string(kCollectorSecret)
           : word.starts_with('{') ? collect::signClaims(kCollectorSecret, word)
                                   : word;
}

/// Whatever was sent, each match opens, and the players have written only as themselves.
void checkCollected(const std::filesystem::path& folder, bool onlyPlayersOfOneMatch) {
    std::set<std::filesystem::path> matches;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        require(entry.path().parent_path().filename() != ".incoming", "a temporary file stays");
        if (entry.path().extension() == recorder::kExtension) {
            require(entry.path().parent_path().parent_path() == folder, "a file is misplaced");
            matches.insert(entry.path().parent_path());
        }
    }
    for (const std::filesystem::path& path : matches) {
        try {
            const recorder::Match match = recorder::Match::open(path);
            for (const recorder::Side& side : match.sides()) {
                require(!onlyPlayersOfOneMatch ||
                            (match.id() == "m" && side.info.role == SideRole::Client &&
                             (side.info.client.value == 4 || side.info.client.value == 5)),
                        "a player wrote as another side");
                for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
                    (void)match.read(side.id, slice);
                }
            }
        } catch (const Error& error) {
            require(false, error.what());
        }
    }
}

bool runRequests(std::string_view input) {
    constexpr int kMostRequests = 8;
    const std::filesystem::path folder = scratch() / "collected";
    std::filesystem::remove_all(folder);
    std::string trouble;
    collect::Collector collector(
        folder, std::string(kCollectorSecret),
        {.uploadBytes = collect::kMegabyte, .freeBytes = 0, .playerRequestRate = 1e6},
        [&](std::string_view message) { trouble = message; });
    bool allTaken = true;
    bool onlyPlayers = true;
    for (int count = 0; count < kMostRequests && !input.empty(); ++count) {
        const std::string_view text = input.substr(0, input.find(kNextRequest));
        input.remove_prefix(std::min(input.size(), text.size() + kNextRequest.size()));
        const std::size_t lineEnd = std::min(text.find('\n'), text.size());
        collect::Request request;
        std::string token;
        std::istringstream(std::string(text.substr(0, lineEnd))) >> request.method >>
            request.path >> token >> request.matchId >> request.client;
        request.authorization = "Bearer " + tokenFor(token);
        onlyPlayers = onlyPlayers && (token == "4" || token == "5");
        collect::Exchange exchange(collector, request);
        exchange.receive(text.substr(std::min(lineEnd + 1, text.size())));
        allTaken = static_cast<int>(exchange.finish().status) < 300 && allTaken;
        require(trouble.empty(), "a request troubled the collector itself: " + trouble);
    }
    checkCollected(folder, onlyPlayers);
    return allTaken;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(collect_request, requestSeeds, runRequests)

} // namespace syncscope::fuzz

#endif
