#include "diagnosis/findings/diagnoser.hpp"

#include "diagnosis/findings/notes.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>
#include <syncscope/recorder/internal/rounds.hpp>

#include <future>

namespace syncscope::recorder::diagnosis {
namespace {

/// The windows that hold any record, by number, each with the clients that those concern. A
/// recording may have hours of nothing between two clips, and thousands of clients in turn.
std::map<std::int64_t, std::vector<ClientId>> windowsOf(const Match& match, MatchTime origin,
                                                        TimeRange range) {
    std::map<std::int64_t, std::vector<ClientId>> windows;
    for (const Side& side : match.sides()) {
        const auto [from, to] = match.slicesIn(side.id, range);
        for (std::size_t index = from; index < to; ++index) {
            const SliceSummary& slice = side.slices[index];
            for (const Time time : {slice.start, slice.end}) {
                const MatchTime moment = side.clock.toMatch(time);
                if (!range.contains(moment)) {
                    continue;
                }
                std::vector<ClientId>& clients = windows[(moment - origin) / kWindow];
                for (const PlaySummary& play : slice.play) {
                    clients.push_back(play.client);
                }
                clients.push_back(side.info.client);
            }
        }
    }
    for (auto& [number, clients] : windows) {
        std::ranges::sort(clients);
        clients.erase(std::unique(clients.begin(), clients.end()), clients.end());
    }
    return windows;
}

const ClientInfo* infoOf(const Match& match, ClientId client) {
    const auto found = std::ranges::lower_bound(match.clients(), client, {}, &ClientInfo::id);
    return found != match.clients().end() && found->id == client ? &*found : nullptr;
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

std::optional<TimeRange> commonPart(TimeRange a, TimeRange b) {
    const TimeRange both{std::max(a.first, b.first), std::min(a.last, b.last)};
    return both.first <= both.last ? std::optional(both) : std::nullopt;
}

template <class... R>
void decode(const Match& match, SideId side, std::size_t slice) {
    ((void)match.block<R>(side, slice), ...);
}

/// Decodes into the match's cache, on another thread, what the rules are sure to read of a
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
                    decode<Frame>(match.outline(), side, slice);
                }
            }
        }
    });
}

} // namespace

SideFits::SideFits(const Match& match) {
    const auto stopAt = [&](const Side& side, std::optional<Misfit> misfit) {
        if (misfit && misfit->from < until) {
            until = misfit->from;
            misfits.insert_or_assign(side.id, std::move(*misfit));
        }
    };
    if (const auto server = match.server()) {
        stopAt(match.side(*server), findUnbridgedStep(match, match.side(*server)));
        stopAt(match.side(*server), findTickLeap(match.side(*server)));
    } else {
        for (const Side& side : match.sides()) {
            stopAt(side, findTickLeap(side));
        }
    }
    for (const Side& side : match.sides()) {
        if (auto unsure =
                side.info.role == SideRole::Client ? findUnsureTicks(match, side) : std::nullopt) {
            misfits.emplace(side.id, std::move(*unsure));
            continue;
        }
        // Where the server's ticks go back, a round begins.
        auto misfit = side.info.role == SideRole::Client ? findRestart(match, side) : std::nullopt;
        // The server's restart is its clients' too.
        if (misfit && misfit->from > until - kMisfitMargin) {
            misfit.reset();
        }
        if (!misfit && side.info.role == SideRole::Client) {
            misfit = findUnbridgedStep(match, side);
            misfit = misfit ? misfit : findClockStep(match, side, until);
        }
        if (misfit) {
            // With two clocks in one side, the estimate of its clock fits neither.
            misfit->from = misfit->kind == Misfit::Kind::ClockStep ? kAllTime.first : misfit->from;
            misfits.emplace(side.id, std::move(*misfit));
        }
    }
}

Diagnoser::Diagnoser(const Match& match, DiagnosisOptions options, Depth depth)
    : options_(std::move(options)), depth_(depth), origin_(match.range().first), next_(origin_),
      model_(match) {
    if (options_.ticks) {
        const Micros passed = match.timeOfTick(options_.ticks->first) - kFilterMargin - origin_;
        next_ = origin_ + std::max<std::int64_t>(passed / kWindow, 0) * kWindow;
    }
}

bool Diagnoser::isAsked(ClientId client) const {
    return options_.clients.empty() || std::ranges::count(options_.clients, client) > 0;
}

void Diagnoser::advance(const Match& match, const SideFits& fits, MatchTime until,
                        const Progress& progress) {
    MatchTime end = std::min(until, match.range().last + kWindow);
    if (options_.ticks) {
        end = std::min(end, match.timeOfTick(options_.ticks->last) + kFilterMargin + kWindow);
    }
    if (end <= next_) {
        return;
    }
    const auto startOf = [&](std::int64_t number) { return origin_ + number * kWindow; };
    const auto windows =
        windowsOf(match, origin_, {next_, startOf((end - origin_) / kWindow) - 1us});
    RecordIndex index(match, fits.until == kAllTime.last ? fits.until : fits.until + kMisfitMargin);
    std::size_t done = 0;
    for (auto each = windows.begin(); each != windows.end(); ++each) {
        if (progress &&
            !progress(static_cast<double>(done++) / static_cast<double>(windows.size()))) {
            throw Cancelled();
        }
        const TimeRange window{startOf(each->first), startOf(each->first + 1) - 1us};
        std::future<void> ahead;
        if (const auto following = std::next(each); following != windows.end()) {
            std::vector<SideId> sides = serverSides(match);
            for (const ClientId client : following->second) {
                const ClientInfo* info = isAsked(client) ? infoOf(match, client) : nullptr;
                if (info != nullptr) {
                    sides.insert(sides.end(), info->sides.begin(), info->sides.end());
                }
            }
            // The rules look a little beyond their window.
            ahead = readAhead(match, std::move(sides),
                              {startOf(following->first) + 2s, startOf(following->first + 1) + 2s});
        }
        index.records.moveOnTo(window.first - 2 * kWindow);
        index.states.trim(wholeTick(match.tickAt(window.first - kWindow)));
        judgeWindow(index, fits, window, each->second);
        next_ = window.last + 1us;
    }
}

void Diagnoser::judgeWindow(RecordIndex& index, const SideFits& fits, TimeRange window,
                            const std::vector<ClientId>& clients) {
    const Match& match = index.records.match();
    const TimeRange fitting{window.first, std::min(window.last + 1us, fits.until) - 1us};
    std::vector<AnalysisWindow> pieces;
    for (const ClientId client : clients) {
        const ClientInfo* info = infoOf(match, client);
        if (info == nullptr) {
            continue;
        }
        const auto steady = commonPart(window, steadyTimeOf(match, client));
        for (const TimeRange rest :
             {TimeRange{window.first, steady ? steady->first - 1us : window.last},
              TimeRange{(steady ? steady->last : window.last) + 1us, window.last}}) {
            for (const auto& [range, own] : piecesOf(match, *info, rest)) {
                listUnjudged({index, client, own, range}, true);
            }
        }
        if (!steady) {
            continue;
        }
        for (const auto& [range, own] : piecesOf(match, *info, *steady)) {
            const auto judged = commonPart(range, fitting);
            const auto misfit = own ? fits.misfits.find(*own) : fits.misfits.end();
            const bool ownFits =
                judged && (misfit == fits.misfits.end() || judged->last < misfit->second.from);
            if (!ownFits || judged->last < range.last) {
                listUnjudged(
                    {index, client, own, {ownFits ? fits.until : range.first, range.last}});
            }
            if (judged) {
                pieces.emplace_back(index, client, ownFits ? own : std::nullopt, *judged);
            }
        }
    }
    for (const AnalysisWindow& piece : pieces) {
        model_.learnControl(piece);
    }
    for (AnalysisWindow& piece : pieces) {
        // The other clients' own sides teach nothing that is needed here.
        piece.own = isAsked(piece.client) ? piece.own : std::nullopt;
        model_.learn(piece);
    }
    if (const auto steady = commonPart(fitting, steadyTimeOf(match, kNoClient))) {
        judgePiece({index, kNoClient, std::nullopt, *steady});
    }
    for (const AnalysisWindow& piece : pieces) {
        if (isAsked(piece.client)) {
            judgePiece(piece);
        }
    }
}

void Diagnoser::judgePiece(const AnalysisWindow& window) {
    const Facts facts(window, model_, memories_[window.client], memories_[kNoClient]);
    if (observer && window.client != kNoClient) {
        observer(facts);
    }
    if (depth_ == Depth::Model) {
        return;
    }
    Occurrences found;
    if (window.client != kNoClient) {
        explainMispredictions(facts, found);
        if (ruleOf(Cause::RulesDiverge).applies(facts)) {
            pairTallies_[window.client].add(facts.once<DrivenPairs>(), options_.ticks);
        }
    }
    for (const Rule& rule : rules()) {
        const auto scan = window.client == kNoClient ? rule.scanServer : rule.scan;
        // A server without ticks cannot say to which one it rewound.
        const bool untimed =
            (rule.cause == Cause::RewindMismatch || rule.cause == Cause::RewindClamped) &&
            window.server && window.match.side(*window.server).info.tickSource == TickSource::None;
        if (scan != nullptr && !untimed && rule.applies(facts)) {
            scan(facts, found);
        }
    }
    // Several rules may tell of one cause, and an episode is made of neighbours.
    std::ranges::stable_sort(found, {}, [](const Occurrence& each) { return each.ticks.first; });
    for (Occurrence& each : found) {
        log_.add(window, std::move(each));
    }
}

/// The corrections of a side that does not fit are still counted.
void Diagnoser::listUnjudged(const AnalysisWindow& window, bool atRoundChange) {
    const bool wanted = depth_ == Depth::Findings && isAsked(window.client);
    const char* why = "The two sides' ticks or clocks do not fit together";
    const char* advice = "`syncscope verify` says how the sides differ.";
    if (atRoundChange) {
        why = "The round changes";
        advice = "None is needed, unless players notice it.";
    } else if (!window.match.server()) {
        why = "The server's file is missing";
        advice = "Give the server's file together with this one.";
    }
    for (const Reconcile& each :
         window.read<Reconcile>(wanted ? window.own : std::nullopt, window.window)) {
        if (each.isCorrection()) {
            log_.add(window, {.cause = Cause::NotEnoughEvidence,
                              .ticks = {each.tick, each.tick},
                              .time = window.onClient(each.time),
                              .entity = each.entity,
                              .size = each.magnitude,
                              .unit = positionUnitOf(window.match.description()),
                              .impact = 0.01,
                              .text = say("corrected by {}. {} here, so it cannot be traced.",
                                          Length{each.magnitude}, why),
                              .evidence = {window.cite(window.own, each,
                                                       "the client corrects its prediction")},
                              .advice = advice,
                              .mispredicted = true,
                              .correction = correctionOf(window, each)});
        }
    }
}

Diagnosis Diagnoser::result(const Match& match, const SideFits& fits) const {
    Diagnosis diagnosis = groupEpisodes(match, log_, options_);
    diagnosis.netcode = traitsOf(match, model_);
    diagnosis.misfits = misfitsOf(match, model_, fits.misfits);
    if (depth_ == Depth::Model) {
        return diagnosis;
    }
    std::vector<const ClientInfo*> clients;
    for (const ClientInfo& client : match.clients()) {
        if (isAsked(client.id)) {
            clients.push_back(&client);
            diagnosis.correctionsRecorded = diagnosis.correctionsRecorded ||
                                            anySupplies(match, client.sides, RecordKind::Reconcile);
        }
    }
    diagnosis.correctionsRecorded = diagnosis.correctionsRecorded || !diagnosis.corrections.empty();
    diagnosis.limits = limitsOf(match, model_, clients);
    if (auto differences = differencesText(match, pairTallies_)) {
        diagnosis.limits.insert(diagnosis.limits.begin(), std::move(*differences));
    }
    diagnosis.limits.insert(diagnosis.limits.begin(), diagnosis.misfits.begin(),
                            diagnosis.misfits.end());
    return diagnosis;
}

} // namespace syncscope::recorder::diagnosis
