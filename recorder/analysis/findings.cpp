#include <syncscope/recorder/analysis/findings.hpp>

#include "analysis/causes/view_watch.hpp"

#include <syncscope/schema/names.hpp>

#include <future>
#include <set>

namespace syncscope::recorder {
namespace {

using namespace causes;

constexpr Micros kInquiryWindow = 4s;
/// A cause may lie this far before the ticks that were asked for, and its correction after them.
constexpr Micros kFilterMargin = 5s;

constexpr std::array kClientDetectors{
    explainCorrections, findMissingIntents,  findStarvedFrames,    findLongFrames,
    findUnreplicated,   findClampedRewinds,  findAckMismatches,    findSkippedCorrections,
    findBadRejoins,     findStaleUpdates,    findBlendedTeleports, findRewindMismatches,
    findDoubledEvents,  findOrphanedActions, findCounterWraps,     findImplausibleClaims,
    findImpossibleRates};

/// The windows that hold any record. A recording may have hours of nothing between two clips.
std::vector<TimeRange> windowsOf(const Match& match, const DiagnosisOptions& options) {
    const TimeRange asked = options.ticks ? widened({match.timeOfTick(options.ticks->first),
                                                     match.timeOfTick(options.ticks->last)},
                                                    kFilterMargin, kFilterMargin)
                                          : kAllTime;
    const MatchTime origin = match.range().first;
    std::set<std::int64_t> numbers;
    for (const Side& side : match.sides()) {
        for (const SliceSummary& slice : side.slices) {
            for (const Time time : {slice.start, slice.end}) {
                if (const MatchTime moment = side.clock.toMatch(time); moment >= origin) {
                    numbers.insert((moment - origin) / kInquiryWindow);
                }
            }
        }
    }
    std::vector<TimeRange> windows;
    for (const std::int64_t number : numbers) {
        const TimeRange window{origin + number * kInquiryWindow,
                               origin + (number + 1) * kInquiryWindow - 1us};
        if (window.overlaps(asked)) {
            windows.push_back(window);
        }
    }
    return windows;
}

/// A window, cut where the client's own sides begin and end, with the side that covers each piece.
std::vector<std::pair<TimeRange, std::optional<SideId>>>
piecesOf(const Match& match, const ClientInfo& client, TimeRange window) {
    std::vector<std::pair<TimeRange, std::optional<SideId>>> pieces;
    for (MatchTime start = window.first; start <= window.last;
         start = pieces.back().first.last + 1us) {
        std::pair<TimeRange, std::optional<SideId>> piece{{start, window.last}, std::nullopt};
        for (const SideId side : client.sides) {
            for (const TimeRange covered : match.side(side).coverage) {
                if (covered.contains(start)) {
                    piece = {{start, std::min(piece.first.last, covered.last)}, side};
                } else if (covered.first > start) {
                    piece.first.last = std::min(piece.first.last, covered.first - 1us);
                }
            }
        }
        pieces.push_back(piece);
    }
    return pieces;
}

template <class... R>
void decode(const Match& match, SideId side, std::size_t slice) {
    ((void)match.block<R>(side, slice), ...);
}

/// Decodes into the match's cache, on another thread, what the detectors are sure to read of a
/// range. Damage shows when they get there.
std::future<void> readAhead(const Match& match, std::vector<SideId> sides, TimeRange range) {
    return std::async(std::launch::async, [&match, sides = std::move(sides), range] {
        for (const SideId side : sides) {
            const auto [from, to] = match.slicesIn(side, range);
            for (std::size_t slice = from; slice < to; ++slice) {
                if (side == match.server()) {
                    decode<ServerState, Snapshot, Intent, IntentApplied>(match, side, slice);
                    continue;
                }
                decode<Snapshot, PredictedState, Reconcile>(match, side, slice);
                const std::span play = match.side(side).slices[slice].play;
                if (!play.empty() && play.front().starvedFrames > 0) {
                    decode<Frame>(match, side, slice);
                }
            }
        }
    });
}

struct RecordNeed {
    SideRole role;
    RecordKind kind;
    std::string_view forWhat;
};

constexpr std::array<RecordNeed, 11> kRecordNeeds{{
    {SideRole::Server, RecordKind::IntentApplied, "late, lost and refused intents"},
    {SideRole::Server, RecordKind::Influence, "server effects and diverging rules"},
    {SideRole::Server, RecordKind::ServerState,
     "diverging rules, wrong views and blended teleports"},
    {SideRole::Server, RecordKind::Snapshot, "wrong acks, and entities that were left out"},
    {SideRole::Server, RecordKind::Rewind, "disputed hits"},
    {SideRole::Client, RecordKind::Reconcile, "corrections"},
    {SideRole::Client, RecordKind::PredictedState, "diverging rules and skipped corrections"},
    {SideRole::Client, RecordKind::ReceivedState, "wrong and unrepaired views"},
    {SideRole::Client, RecordKind::Frame, "starved buffers, long frames and blended teleports"},
    {SideRole::Client, RecordKind::Event, "doubled events"},
    {SideRole::Client, RecordKind::Action, "orphaned actions"},
}};

std::vector<std::string> limitsOf(const Match& match,
                                  const std::vector<const ClientInfo*>& clients) {
    std::vector<std::string> limits;
    std::vector<SideId> own;
    std::string absent;
    for (const ClientInfo* client : clients) {
        own.insert(own.end(), client->sides.begin(), client->sides.end());
        absent += client->sides.empty()
                      ? fmt::format("{}{}", absent.empty() ? "" : ", ", client->id.value)
                      : "";
    }
    if (!match.server()) {
        limits.emplace_back(
            "The server's file is missing, so most corrections cannot be given a cause.");
    }
    if (!absent.empty()) {
        limits.push_back(fmt::format("No file holds the own side of client {}, so what was "
                                     "predicted and shown there is not checked.",
                                     absent));
    }
    for (const RecordNeed& need : kRecordNeeds) {
        const std::vector<SideId> sides = need.role == SideRole::Server ? serverSides(match) : own;
        if (!sides.empty() && !anySupplies(match, sides, need.kind)) {
            limits.push_back(
                fmt::format("The {} no {} records, which it takes to find {}.",
                            need.role == SideRole::Server ? "server supplies" : "clients supply",
                            nameOf(need.kind), need.forWhat));
        }
    }
    if (match.droppedRecords() > 0) {
        limits.push_back(
            fmt::format("The recorder dropped {} records. Nothing is concluded from their absence.",
                        match.droppedRecords()));
    }
    return limits;
}

/// As one word of a POSIX shell.
std::string shellWord(std::string text) {
    if (text.starts_with('-')) {
        text.insert(0, "./");
    }
    if (text.find_first_not_of(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./+,:@") ==
        std::string::npos) {
        return text;
    }
    std::string quoted = "'";
    for (const char character : text) {
        quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
    }
    return quoted + "'";
}

} // namespace

std::size_t Diagnosis::explained() const {
    return static_cast<std::size_t>(std::ranges::count_if(corrections, [](const Correction& each) {
        return classOf(each.cause) != CauseClass::Unknown;
    }));
}

Diagnosis diagnose(const Match& match, const DiagnosisOptions& options) {
    std::vector<const ClientInfo*> clients;
    for (const ClientInfo& client : match.clients()) {
        if (options.clients.empty() || std::ranges::count(options.clients, client.id) > 0) {
            clients.push_back(&client);
        }
    }
    Ledger ledger(match);
    Worlds worlds(match);
    std::vector<ViewWatch> watches(clients.size());
    const std::vector<TimeRange> windows = windowsOf(match, options);
    std::vector<SideId> sides = serverSides(match);
    for (const ClientInfo* client : clients) {
        sides.insert(sides.end(), client->sides.begin(), client->sides.end());
    }
    for (std::size_t done = 0; done < windows.size(); ++done) {
        // The detectors look a little beyond their window.
        const auto ahead = done + 1 < windows.size()
                               ? readAhead(match, sides, widened(windows[done + 1], -2s, 2s))
                               : std::future<void>();
        const Inquiry ofServer{match,          worlds,       kNoClient,
                               match.server(), std::nullopt, windows[done]};
        findLongTicks(ofServer, ledger);
        for (std::size_t index = 0; index < clients.size(); ++index) {
            if (options.progress && !options.progress(static_cast<double>(done) /
                                                      static_cast<double>(windows.size()))) {
                throw Cancelled();
            }
            worlds.trim(ofServer.tickAt(windows[done].first - 2s));
            for (const auto& [piece, own] : piecesOf(match, *clients[index], windows[done])) {
                const Inquiry inquiry{match,          worlds, clients[index]->id,
                                      match.server(), own,    piece};
                for (const auto detector : kClientDetectors) {
                    detector(inquiry, ledger);
                }
                watches[index].scan(inquiry, ledger);
            }
        }
    }
    Diagnosis diagnosis = std::move(ledger).close(options);
    diagnosis.limits = limitsOf(match, clients);
    return diagnosis;
}

std::string openCommand(const Match& match, const Finding& finding) {
    std::string command = "syncscope open";
    for (const RecordingFile& file : match.files()) {
        command += " " + shellWord(file.path().string());
    }
    command += fmt::format(" --tick {}", finding.tick.value);
    if (finding.client != kNoClient) {
        command += fmt::format(" --client {}", finding.client.value);
    }
    if (finding.entity != kNoEntity) {
        command += fmt::format(" --entity {}", finding.entity.value);
    }
    return command;
}

} // namespace syncscope::recorder
