#include "state/initial_view.hpp"
#include "state/navigation.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/rounds.hpp>

namespace syncscope::inspector {
namespace {

/// Of the seconds with the largest corrections, so many are read to find one that fades out.
constexpr std::size_t kCandidateSeconds = 64;

struct ClientMoment {
    ClientId client;
    MatchTime time;
};

TimeRange timeAsked(const Match& match, const StartPosition& place) {
    return place.round ? match.rounds().at(*place.round - 1).time : match.range();
}

/// The largest correction that was smoothed, as a snap is usually a respawn; failing that, any.
std::optional<ClientMoment> notableCorrection(const LoadedMatch& loaded,
                                              const StartPosition& place) {
    std::vector<std::pair<const recorder::Glance*, ClientId>> seconds;
    for (const recorder::ClientOverview& each : loaded.overview) {
        for (const recorder::Glance& glance : each.glances) {
            if (glance.largestCorrection &&
                (!place.round || timeAsked(loaded.match, place).contains(glance.when.first)) &&
                place.client.value_or(each.client) == each.client) {
                seconds.emplace_back(&glance, each.client);
            }
        }
    }
    const auto size = [](const auto& second) {
        const double magnitude = *second.first->largestCorrection;
        return std::isfinite(magnitude) ? magnitude : 0;
    };
    std::ranges::stable_sort(seconds, std::greater(), size);
    seconds.resize(std::min(seconds.size(), kCandidateSeconds));

    std::optional<ClientMoment> best;
    std::pair<bool, double> bestRank;
    for (const auto& second : seconds) {
        if (best && bestRank.first && bestRank.second >= size(second)) {
            break;
        }
        recorder::forEachCovered<Reconcile>(
            loaded.match, recorder::ownSides(loaded.match, second.second), second.first->when,
            [&](const Reconcile& each, MatchTime time) {
                const std::pair rank(each.decision == Decision::Corrected, each.magnitude);
                if (each.isCorrection() && (!best || rank > bestRank)) {
                    best = ClientMoment{second.second, time};
                    bestRank = rank;
                }
            });
    }
    return best;
}

/// The frame soon after a correction in which server, prediction and screen lie furthest apart.
MatchTime clearestFrame(const Match& match, const recorder::Correction& correction) {
    MatchTime best = correction.time;
    double widest = 0;
    recorder::forEachCovered<Frame>(
        match, recorder::ownSides(match, correction.client),
        {correction.time, correction.time + std::chrono::milliseconds(100)},
        [&](const Frame&, MatchTime time) {
            const Scene scene = sceneAt(match, correction.client, time, Alignment::SameMoment);
            std::vector<Position> points;
            for (const Layer layer : {Layer::Server, Layer::Predicted, Layer::Displayed}) {
                const auto* entity = scene.layers[layer].find(correction.entity);
                if (entity == nullptr || !entity->position) {
                    return;
                }
                points.push_back(*entity->position);
            }
            const double apart =
                std::min({distance(points[0], points[1]), distance(points[0], points[2]),
                          distance(points[1], points[2])});
            if (apart > widest) {
                widest = apart;
                best = time;
            }
        });
    return best;
}

/// A client that has a file of its own shows the most.
void preferRecordedClient(Session& session) {
    for (const recorder::ClientInfo& client : session.match().clients()) {
        if (!client.sides.empty()) {
            session.setClient(client.id);
            return;
        }
    }
}

void landByItself(Session& session, const StartPosition& place) {
    const LoadedMatch& loaded = session.loaded();
    const auto mark = std::ranges::find_if(loaded.marks, [&](const recorder::MatchMark& each) {
        return timeAsked(loaded.match, place).contains(each.time) &&
               place.client.value_or(each.client) == each.client;
    });
    if (mark != loaded.marks.end()) {
        showMark(session, *mark);
    } else if (const auto moment = notableCorrection(loaded, place)) {
        session.setClient(moment->client);
        if (const auto correction = correctionAt(session, moment->time)) {
            showCorrection(session, *correction);
            session.seek(clearestFrame(session.match(), *correction));
        }
    } else {
        const Match& round = session.match();
        const auto own = recorder::ownSides(round, session.client());
        const TimeRange span = own.empty() || round.side(own.front()).coverage.empty()
                                   ? session.round().time
                                   : round.side(own.front()).coverage.front();
        session.seek(span.first + (span.last - span.first) / 2);
        stepTicks(session, 0);
    }
}

} // namespace

void showInitialView(Session& session, const StartPosition& place) {
    if (place.round) {
        session.showRound(*place.round);
    }
    if (place.client) {
        session.setClient(*place.client);
    } else {
        preferRecordedClient(session);
    }
    session.setAlignment(place.alignment.value_or(session.alignment()));
    if (place.tick || place.time) {
        session.seek(place.time ? *place.time : momentOfTick(session.match(), *place.tick));
        closeIn(session);
    } else {
        landByItself(session, place);
    }
    const Scene& scene = session.scene();
    if (place.entity) {
        session.setEntity(*place.entity);
    } else if (!scene.controlled.empty() && !scene.controls(session.entity())) {
        session.setEntity(scene.controlled.front());
    }
    session.leftOpen = {.place = !place.tick && !place.time && !place.client && !place.entity &&
                                 !place.round && !place.alignment && !session.subject().mark,
                        .mode = !place.alignment};
    session.announce(Change::Framing);
}

void linkSubject(Session& session) {
    const recorder::Diagnosis& diagnosis = *session.diagnosis();
    const Subject subject = session.subject();
    if (session.leftOpen.place && !diagnosis.findings.empty() &&
        gravityOf(diagnosis.findings.front()) >= Gravity::Suspect) {
        showFinding(session, diagnosis.findings.front());
        session.leftOpen.place = false;
        return;
    }
    if (subject.finding || subject.mark) {
        return;
    }
    const recorder::Correction sought = subject.correction.value_or(recorder::Correction{
        .client = session.client(), .tick = session.tick(), .round = session.round().number});
    const auto isThere = [&](const auto& each) {
        return each.client == sought.client && each.tick == sought.tick &&
               each.round == sought.round;
    };
    const auto finding = std::ranges::find_if(diagnosis.findings, isThere);
    const auto correction = std::ranges::find_if(diagnosis.corrections, isThere);
    const bool found = !subject.correction && finding != diagnosis.findings.end();
    const bool ofEntity =
        found && (finding->entity == kNoEntity || finding->entity == session.entity());
    if (ofEntity && session.leftOpen.mode && (comparesOneTick(*finding) || finding->judgedAt) &&
        session.playhead() == momentOfTick(session.match(), sought.tick)) {
        showFinding(session, *finding);
    } else if (correction != diagnosis.corrections.end() &&
               !(ofEntity && comparesOneTick(*finding))) {
        session.setSubject(subjectOf(session, *correction));
    } else if (found) {
        session.setSubject({.finding = *finding});
        frameError(session, finding->field);
    }
}

QString commandForView(const Session& session) {
    const bool withinTick = session.playhead() != momentOfTick(session.match(), session.tick());
    return QString::fromStdString(recorder::openCommand(
               session.match(), recorder::Finding{.client = session.client(),
                                                  .tick = session.tick(),
                                                  .time = session.playhead(),
                                                  .entity = session.entity(),
                                                  .round = session.round().number})) +
           (withinTick ? " --time " + clockText(secondsOf(session.playhead()), 6) : "") +
           (session.alignment() == Alignment::SameTick ? " --mode tick" : " --mode moment");
}

} // namespace syncscope::inspector
