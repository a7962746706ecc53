#include "state/navigation.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <cmath>
#include <ranges>

namespace syncscope::inspector {
namespace {

constexpr Micros kCloseView = std::chrono::seconds(8);

/// Everything before the playhead, or everything after it.
TimeRange beyondPlayhead(const Session& session, Towards towards) {
    return towards == Towards::Later
               ? TimeRange{session.playhead() + Micros(1), recorder::kAllTime.last}
               : TimeRange{recorder::kAllTime.first, session.playhead() - Micros(1)};
}

bool isNearer(MatchTime time, std::optional<MatchTime> best, Towards towards) {
    return !best || (towards == Towards::Later ? time < *best : time > *best);
}

/// The time of the nearest record beyond the playhead that `accept` takes. Slices whose summary
/// `worthReading` refuses are not read.
template <class R, class Accept, class WorthReading>
std::optional<MatchTime> nearestRecord(const Session& session,
                                       std::span<const recorder::SideId> sides, Towards towards,
                                       Accept accept, WorthReading worthReading) {
    const Match& match = session.loaded().match;
    const TimeRange range = beyondPlayhead(session, towards);
    std::optional<MatchTime> best;
    for (const recorder::SideId id : sides) {
        const recorder::Side& side = match.side(id);
        const auto [from, to] = match.slicesIn(id, range);
        bool found = false;
        for (std::size_t step = 0; from + step < to && !found; ++step) {
            const std::size_t slice = towards == Towards::Later ? from + step : to - 1 - step;
            if (side.slices[slice].count(kKindOf<R>) == 0 || !worthReading(side.slices[slice])) {
                continue;
            }
            const auto block = match.block<R>(id, slice);
            for (const R& record : block->records) {
                const MatchTime time = side.clock.toMatch(record.time);
                if (range.contains(time) && recorder::covers(side, time) && accept(record)) {
                    found = true;
                    best = isNearer(time, best, towards) ? time : best;
                }
            }
        }
    }
    return best;
}

void showPlace(Session& session, MatchTime time, ClientId client, EntityId entity) {
    session.seek(time);
    if (client != kNoClient) {
        session.setClient(client);
    }
    const auto own = recorder::controlledBy(session.match(), session.client(), session.playhead());
    if (entity != kNoEntity || !own.empty()) {
        session.setEntity(entity != kNoEntity ? entity : own.front());
    }
    closeIn(session);
    // What followed matters as much as what led up to it.
    const TimeRange view = session.view();
    const Micros span = view.last - view.first;
    if (!recorder::widened(view, -span / 5, -span / 5).contains(session.playhead())) {
        session.pan(session.playhead() - view.first - span / 2);
    }
    session.announce(Change::Framing);
}

/// A live match's diagnosis may name a round that the next records have shown to be none.
Match roundOfFinding(const Match& match, const recorder::Finding& finding) {
    return match.round(std::min(finding.round, match.whole().rounds().size()));
}

MatchTime momentOfFinding(const Match& match, const recorder::Finding& finding) {
    const Match round = roundOfFinding(match, finding);
    const TimeRange time = round.rounds().front().time;
    return std::clamp(comparesOneTick(finding) ? momentOfTick(round, finding.tick) : finding.time,
                      time.first, time.last);
}

/// Another occurrence than the one that the finding tells of. It may be of another entity.
void showOccurrence(Session& session, const recorder::Finding& finding, MatchTime time,
                    const std::string& field) {
    showPlace(session, time, finding.client, kNoEntity);
    if (session.scene().find(finding.entity) != nullptr) {
        session.setEntity(finding.entity);
    }
    session.setAlignment(comparesOneTick(finding) ? Alignment::SameTick : Alignment::SameMoment);
    session.setSubject({.finding = finding});
    frameError(session, field);
}

} // namespace

bool comparesOneTick(const recorder::Finding& finding) {
    using enum recorder::Cause;
    constexpr std::array kCompared{RulesDiverge,     AckMismatch,         Quantisation,
                                   BaselineMismatch, ChangeNeverRepaired, CorrectionSkipped,
                                   StateNotRestored, EffectNotPredicted,  FloatNoise,
                                   Unexplained};
    return std::ranges::count(kCompared, finding.cause) > 0;
}

bool stepRound(Session& session, Towards towards) {
    const std::size_t number = session.round().number + (towards == Towards::Later ? 1 : -1);
    const bool exists = number >= 1 && number <= session.loaded().match.rounds().size();
    if (exists) {
        session.showRound(number);
    }
    return exists;
}

void closeIn(Session& session) {
    if (session.view().last - session.view().first > kCloseView) {
        session.setView({session.playhead() - kCloseView / 2, session.playhead() + kCloseView / 2});
    }
}

void stepTicks(Session& session, std::int64_t ticks) {
    // A client's file may have heard of several ticks at one moment.
    const std::int64_t onwards = ticks < 0 ? -1 : 1;
    Tick tick = session.tick() + ticks;
    for (int tries = 0; tries < 1000 && momentOfTick(session.match(), tick) == session.playhead();
         ++tries) {
        tick = tick + onwards;
    }
    session.seek(momentOfTick(session.match(), tick));
}

bool stepFrame(Session& session, Towards towards) {
    const auto time =
        nearestRecord<Frame>(session, recorder::ownSides(session.loaded().match, session.client()),
                             towards, recorder::AcceptAll{}, recorder::AcceptAll{});
    if (time) {
        session.seek(*time);
    }
    return time.has_value();
}

bool goTo(Session& session, const QString& place) {
    bool isTick = false;
    const qint64 tick = place.trimmed().toLongLong(&isTick);
    const auto seconds = parseClock(place);
    std::optional<MatchTime> time;
    if (const auto ticks = session.match().ticks(); isTick && ticks && ticks->contains({tick})) {
        time = momentOfTick(session.match(), Tick{tick});
    } else if (seconds && session.loaded().match.range().contains(timeAt(*seconds))) {
        time = timeAt(*seconds);
    }
    if (time) {
        session.seek(*time);
        closeIn(session);
    }
    return time.has_value();
}

void showFinding(Session& session, const recorder::Finding& finding) {
    showPlace(session, momentOfFinding(session.match(), finding), finding.client, finding.entity);
    session.setAlignment(comparesOneTick(finding) ? Alignment::SameTick : Alignment::SameMoment);
    if (finding.judgedAt) {
        showVerdict(session, finding.client, *finding.judgedAt, finding.entity);
    }
    session.setSubject({.finding = finding});
    frameError(session, finding.field);
}

void showFindingStart(Session& session, const recorder::Finding& finding) {
    const Match round = roundOfFinding(session.match(), finding);
    const TimeRange time = round.rounds().front().time;
    showOccurrence(session, finding,
                   std::clamp(momentOfTick(round, finding.ticks.first), time.first, time.last), {});
}

void showFindingDuring(Session& session, const recorder::Finding& finding, TimeRange range) {
    const recorder::Diagnosis& diagnosis = *session.diagnosis();
    const bool toldOf = range.contains(momentOfFinding(session.match(), finding));
    // A correction comes a round trip after its tick.
    const TimeRange felt = recorder::widened(range, {}, std::chrono::milliseconds(500));
    const recorder::Correction* last = nullptr;
    for (const recorder::Correction& each : diagnosis.corrections) {
        if (each.finding && &diagnosis.findings[*each.finding] == &finding &&
            (last == nullptr ? felt : range).contains(each.time)) {
            last = &each;
        }
    }
    const auto episodes = episodesInRound(session, finding);
    const auto episode = std::ranges::find_if(episodes | std::views::reverse, [&](TickRange each) {
        return session.match().timeOfTick(each.first) <= range.last;
    });
    if (!toldOf && last != nullptr) {
        showCorrection(session, *last);
        if (comparesOneTick(finding)) {
            showErrorOf(session, *last);
        }
    } else if (!toldOf && episode != episodes.rend()) {
        const MatchTime start = momentOfTick(session.match(), episode->first);
        showOccurrence(session, finding, std::max(start, range.first), finding.field);
    } else {
        showFinding(session, finding);
    }
}

void showErrorOf(Session& session, const recorder::Correction& correction) {
    const Subject subject = subjectOf(session, correction);
    const Match& whole = session.loaded().match;
    const Match round = whole.round(std::min(correction.round, whole.rounds().size()));
    showPlace(session, momentOfTick(round, correction.tick), correction.client, correction.entity);
    session.setAlignment(Alignment::SameTick);
    session.setSubject(subject);
    frameError(session, subject.finding ? subject.finding->field : "");
}

void frameError(Session& session, const std::string& field) {
    std::string chosen = field;
    for (const recorder::EntityError& error : session.entityErrors()) {
        for (const recorder::FieldError& each : error.fields) {
            if (chosen.empty() && each.exceeds(session.tolerance())) {
                chosen = session.match().rows().slotsOfKind(error.kind)[each.slot].name;
            }
        }
    }
    if (!chosen.empty()) {
        session.setField(chosen);
    }
    session.announce(Change::Framing);
}

void showCorrection(Session& session, const recorder::Correction& correction) {
    showPlace(session, correction.time, correction.client, correction.entity);
    session.setSubject(subjectOf(session, correction));
}

void showMark(Session& session, const recorder::MatchMark& mark) {
    showPlace(session, mark.time, mark.client, kNoEntity);
    session.setSubject({.mark = mark});
    Q_EMIT session.statusMessage(capitalised(spelledOut(nameOf(mark.source))) + " at " +
                                 clockText(secondsOf(mark.time)) + ": " + plainText(mark.text));
}

std::optional<recorder::Correction> correctionAt(const Session& session, MatchTime time) {
    const Match& match = session.loaded().match;
    const std::size_t round = match.roundAt(time).number;
    const auto own = match.sideOf(session.client(), time);
    const auto found = own ? match.first<Reconcile>(*own, TimeRange{time, time},
                                                    std::mem_fn(&Reconcile::isCorrection))
                           : nullptr;
    if (!found) {
        return std::nullopt;
    }
    // Not by time, which moves as a live match's clocks are fitted anew.
    if (const recorder::Diagnosis* diagnosis = session.diagnosis()) {
        for (recorder::Correction each : diagnosis->corrections) {
            if (each.client == session.client() && each.tick == found->tick &&
                each.entity == found->entity && each.round == round) {
                each.time = time;
                return each;
            }
        }
    }
    recorder::Correction correction{.client = session.client(),
                                    .entity = found->entity,
                                    .tick = found->tick,
                                    .time = time,
                                    .magnitude = found->magnitude,
                                    .visibleJump = found->visibleJump,
                                    .round = round};
    if (found->ackedIntent) {
        correction.intent =
            recorder::IntentRef{session.client(), found->epoch, *found->ackedIntent};
    }
    return correction;
}

Subject subjectOf(const Session& session, const recorder::Correction& correction) {
    Subject subject{.correction = correction};
    if (correction.finding && session.diagnosis() != nullptr) {
        subject.finding = session.diagnosis()->findings[*correction.finding];
    }
    return subject;
}

bool stepTrouble(Session& session, Towards towards) {
    if (const auto mark = session.subject().mark; mark && towards == Towards::Earlier) {
        const TimeRange before{mark->time - kReactionTime, mark->time};
        if (const auto causes = findingsDuring(session, mark->client, before); !causes.empty()) {
            showFindingDuring(session, *causes.front(), before);
            return true;
        }
    }
    std::optional<MatchTime> nearest = nearestRecord<Reconcile>(
        session, recorder::ownSides(session.loaded().match, session.client()), towards,
        std::mem_fn(&Reconcile::isCorrection), [](const recorder::SliceSummary& slice) {
            return std::ranges::any_of(slice.play, [](auto play) { return play.corrections > 0; });
        });
    const recorder::Finding* finding = nullptr;
    if (const recorder::Diagnosis* diagnosis = session.diagnosis()) {
        for (const recorder::Finding& each : diagnosis->findings) {
            const MatchTime time = momentOfFinding(session.match(), each);
            if ((each.client == session.client() || each.client == kNoClient) &&
                beyondPlayhead(session, towards).contains(time) &&
                isNearer(time, nearest, towards)) {
                nearest = time;
                finding = &each;
            }
        }
    }
    if (finding != nullptr) {
        showFinding(session, *finding);
    } else if (const auto correction = nearest ? correctionAt(session, *nearest) : std::nullopt) {
        showCorrection(session, *correction);
    }
    return nearest.has_value();
}

bool stepMark(Session& session, Towards towards) {
    const recorder::MatchMark* nearest = nullptr;
    for (const recorder::MatchMark& mark : session.loaded().marks) {
        if (beyondPlayhead(session, towards).contains(mark.time) &&
            (nearest == nullptr || towards == Towards::Earlier)) {
            nearest = &mark;
        }
    }
    if (nearest != nullptr) {
        showMark(session, *nearest);
    }
    return nearest != nullptr;
}

bool showVerdict(Session& session, ClientId client, Tick tick, EntityId target) {
    const auto verdicts = recorder::judgedActions(session.match(), {tick, tick}, client);
    if (verdicts.empty()) {
        return false;
    }
    const auto onTarget = std::ranges::find(verdicts, target, &recorder::JudgedAction::target);
    const recorder::JudgedAction& verdict = onTarget != verdicts.end() ? *onTarget : verdicts[0];
    session.seek(verdict.time);
    session.setEntity(verdict.target);
    session.setVerdict(verdict);
    return true;
}

bool stepVerdict(Session& session, Towards towards) {
    const Match& match = session.loaded().match;
    const auto own = recorder::controlledBy(session.match(), session.client(), session.playhead());
    const auto concerns = [&](const Rewind& rewind) {
        return (rewind.client == session.client() || std::ranges::count(own, rewind.target) > 0) &&
               !(session.verdict() && session.verdict()->tick == rewind.tick);
    };
    const auto time = nearestRecord<Rewind>(session, recorder::serverSides(match), towards,
                                            concerns, recorder::AcceptAll{});
    if (!time) {
        return false;
    }
    const auto server = match.round(match.roundAt(*time).number).server();
    const auto rewind =
        server ? match.first<Rewind>(*server, TimeRange{*time, *time}, concerns) : nullptr;
    session.seek(*time);
    return rewind && showVerdict(session, rewind->client, rewind->tick, rewind->target);
}

} // namespace syncscope::inspector
