#pragma once

// Each detector judges the records of one inquiry's window, and adds what it finds to the ledger.

#include "analysis/causes/ledger.hpp"

namespace syncscope::recorder::causes {

/// Gives each correction its cause.
void explainCorrections(const Inquiry& inquiry, Ledger& ledger);
/// Stand-ins, where no record says what they did to the client.
void findMissingIntents(const Inquiry& inquiry, Ledger& ledger);
void findStarvedFrames(const Inquiry& inquiry, Ledger& ledger);
void findLongFrames(const Inquiry& inquiry, Ledger& ledger);
/// For the server's own inquiry.
void findLongTicks(const Inquiry& inquiry, Ledger& ledger);
void findUnreplicated(const Inquiry& inquiry, Ledger& ledger);
void findClampedRewinds(const Inquiry& inquiry, Ledger& ledger);
void findAckMismatches(const Inquiry& inquiry, Ledger& ledger);
void findSkippedCorrections(const Inquiry& inquiry, Ledger& ledger);
void findBadRejoins(const Inquiry& inquiry, Ledger& ledger);
void findStaleUpdates(const Inquiry& inquiry, Ledger& ledger);
void findBlendedTeleports(const Inquiry& inquiry, Ledger& ledger);
void findRewindMismatches(const Inquiry& inquiry, Ledger& ledger);
void findDoubledEvents(const Inquiry& inquiry, Ledger& ledger);
void findOrphanedActions(const Inquiry& inquiry, Ledger& ledger);
void findCounterWraps(const Inquiry& inquiry, Ledger& ledger);
void findImplausibleClaims(const Inquiry& inquiry, Ledger& ledger);
void findImpossibleRates(const Inquiry& inquiry, Ledger& ledger);

struct Wrap {
    double chance = 1; ///< That any one moment lies as near to such a power of two.
    std::string text;  ///< Such as "the intent number passes 65536".
};

/// The greatest power of two, from 256, that a counter which bears on a bug passes at a tick.
std::optional<Wrap> wrapNear(const Match& match, ClientId client, Tick tick, Cause bug);

/// Whether an intent, or a stand-in, used up its number in that step.
constexpr bool usesNumber(const IntentApplied& applied) {
    return applied.sequence && applied.source != IntentSource::Late;
}

constexpr bool isStandIn(const IntentApplied& applied) {
    return applied.source == IntentSource::Repeated || applied.source == IntentSource::Idle;
}

constexpr bool isApplied(const Snapshot& snapshot) {
    return snapshot.outcome == SnapshotOutcome::Applied;
}

/// Whether the client's prediction starts again from the server's state here.
constexpr bool rebases(const Reconcile& reconcile) {
    return reconcile.isCorrection() || reconcile.decision == Decision::Adopted ||
           (reconcile.decision == Decision::Matched && reconcile.replayed > 0);
}

constexpr bool sameSnapshot(const Snapshot& a, const Snapshot& b) {
    return a.tick == b.tick && a.part == b.part && a.epoch == b.epoch;
}

} // namespace syncscope::recorder::causes
