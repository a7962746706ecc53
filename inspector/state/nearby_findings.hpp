#pragma once

// Which findings are worth a look, and when they happened.

#include "state/session.hpp"

namespace syncscope::inspector {

/// Ascending. Trouble is what a sound game has too: the network's doing, or a lone error without a
/// cause.
enum class Gravity : std::uint8_t { Expected, Trouble, Suspect, Bug };

Gravity gravityOf(const recorder::Finding& finding);

/// Such as "rules-diverge · bug".
QString findingTitle(const recorder::Finding& finding);

/// A player reacts late, so what a mark is about lies in this time before it.
inline constexpr std::chrono::seconds kReactionTime(5);

/// The stretches of the session's round in which a finding happened.
std::vector<TickRange> episodesInRound(const Session& session, const recorder::Finding& finding);

/// The client's findings, and the server's, that happened in a range; the gravest first. With
/// kNoClient, those of all. They last until the next diagnosis.
std::vector<const recorder::Finding*> findingsDuring(const Session& session, ClientId client,
                                                     TimeRange range);

/// One stretch of one finding.
struct Episode {
    ClientId client;
    TimeRange when;
    Gravity gravity = Gravity::Expected;
};

/// Those of all rounds.
std::vector<Episode> episodesOf(const Session& session);

} // namespace syncscope::inspector
