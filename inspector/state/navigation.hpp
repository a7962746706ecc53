#pragma once

// The ways of getting to a place in a match. Those that return false found nowhere to go.

#include "state/nearby_findings.hpp"

namespace syncscope::inspector {

enum class Towards : std::uint8_t { Earlier, Later };

void stepTicks(Session& session, std::int64_t ticks);
/// To the selected client's next rendered frame.
bool stepFrame(Session& session, Towards towards);
/// To a tick such as "8121", or a time such as "12:30" or "750s".
bool goTo(Session& session, const QString& place);

/// Whether a finding holds the two sides' states of one tick against each other. It is then shown
/// at that tick and in same-tick mode, not when the client came to feel it.
bool comparesOneTick(const recorder::Finding& finding);

/// These set the playhead, client, entity and zoom, and make it the subject.
void showFinding(Session& session, const recorder::Finding& finding);
/// The first tick of its range.
void showFindingStart(Session& session, const recorder::Finding& finding);
/// An occurrence in or near a range: the one that the finding tells of, or else the last.
void showFindingDuring(Session& session, const recorder::Finding& finding, TimeRange range);
void showCorrection(Session& session, const recorder::Correction& correction);
void showMark(Session& session, const recorder::MatchMark& mark);

/// The tick whose state a correction compared, in same-tick mode. It stays the subject.
void showErrorOf(Session& session, const recorder::Correction& correction);
/// Selects the field that is wrong, a preferred one if there is one, and frames the entity.
void frameError(Session& session, const std::string& field = {});

/// To the selected client's next finding or correction. Back from a mark, to the gravest finding
/// of the seconds before it.
bool stepTrouble(Session& session, Towards towards);
bool stepRound(Session& session, Towards towards);
bool stepMark(Session& session, Towards towards);

/// Opens the verdict of a tick that concerns a client; the one on `target`, if there are several.
bool showVerdict(Session& session, ClientId client, Tick tick, EntityId target);
/// To the selected client's next judged action.
bool stepVerdict(Session& session, Towards towards);

/// The selected client's correction at a moment, with its cause if that is known yet.
std::optional<recorder::Correction> correctionAt(const Session& session, MatchTime time);
/// A correction with the finding that explains it.
Subject subjectOf(const Session& session, const recorder::Correction& correction);

/// Shows a few seconds around the playhead, unless the view is that close already.
void closeIn(Session& session);

} // namespace syncscope::inspector
