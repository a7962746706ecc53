#pragma once

// Every figure by which the diagnosis decides, with its reason.

#include <syncscope/schema/ids.hpp>

#include <chrono>
#include <cstddef>

namespace syncscope::recorder::diagnosis {

using namespace std::chrono_literals;

// ---- Reading

/// How much of a match is judged at once.
inline constexpr Micros kWindow = 4s;
/// How far anything is looked for: longer than the silence that a connection survives.
inline constexpr Micros kHorizon = 20s;
/// In a live match, records that are this old have all been written, and so have those that a rule
/// reads after them.
inline constexpr Micros kSettled = 12s;
/// A cause may lie this far before the ticks that were asked for, and its correction after them.
inline constexpr Micros kFilterMargin = 5s;
/// On the long side, so that a client is given time to hear of things.
inline constexpr Micros kGuessedRoundTrip = 300ms;
/// A few units in the last place of a 32-bit float, as a share of the value.
inline constexpr double kFloatPrecision = 1e-6;
/// What such differences add up to over a replay.
inline constexpr double kFloatDrift = 2e-5;
/// Two positions that travel exactly may still differ by this, as after interpolation.
inline constexpr double kUnquantisedSlack = 1e-3;
/// How much is kept of the rows that were rewritten for comparison, and of their sources.
inline constexpr std::size_t kRewrittenBytes = 64'000'000;

// ---- The model

/// A quaternion that declares no step may be sent as three components of eight bits, which leaves
/// it this many degrees off.
inline constexpr double kUnstatedTurn = 1.2;

/// Fewer samples than this decide nothing.
inline constexpr std::size_t kLeastSamples = 8;
inline constexpr std::size_t kPrecisionSamples = 256;
/// After a client's first windows, the wire's precision is learned in one of so many.
inline constexpr std::size_t kPrecisionEvery = 16;
/// After so many inputs, more teach nothing new.
inline constexpr std::size_t kEnoughInputs = 20'000;
/// Loss leaves holes in consecutive numbers, but never in so many.
inline constexpr double kConsecutiveShare = 0.6;
inline constexpr double kTickLockedShare = 0.98;
/// By snapshots alone, late inputs blur the picture.
inline constexpr double kTickLockedShareOfSnapshots = 0.8;
/// Long enough to even out commands that arrive in bursts.
inline constexpr Micros kSpeedSample = 250ms;
/// A client hears of ticks out of order, but not for a whole second of ones this much older.
inline constexpr Micros kLeastRestart = 2s;
/// Threads may stamp their records out of order, but not by this much.
inline constexpr Micros kLeastClockStep = 1s;
/// Records shortly before a restart are answered after it, so they are not judged either.
inline constexpr Micros kMisfitMargin = 3s;

// ---- How many sightings make a finding

/// If correct netcode could produce the same records, a bug takes this many occurrences: in a row,
/// or as one in kShareOfErrors of the client's mispredictions.
inline constexpr std::size_t kLikelySightings = 5;
inline constexpr std::size_t kShareOfErrors = 5;
/// If only something that went unrecorded could, it takes this many: in a row, or as one in
/// kClearShareOfErrors.
inline constexpr std::size_t kClearSightings = 3;
inline constexpr std::size_t kClearShareOfErrors = 50;
/// A client with this many mispredictions without a cause, at this many times the rate of any
/// other, is a suspect.
inline constexpr std::size_t kOddErrors = 20;
inline constexpr double kOddFactor = 5;
/// Occurrences that are no farther apart are one episode.
inline constexpr Micros kFaultPause = 1s;
inline constexpr Micros kOtherPause = 250ms;
/// For what shows only now and then while it lasts.
inline constexpr Micros kLongPause = 8s;
/// Trouble at a power of two is blamed on the counter if chance would put it there less often.
inline constexpr double kWrapChance = 0.001;
/// Several episodes may add up to that, if each is at least this unlikely.
inline constexpr double kWrapChanceOfOne = 0.05;

// ---- Prediction

/// Most errors arise within this of their correction. The rest are traced through kHorizon.
inline constexpr Micros kShortReach = 2s;
/// A suspect's reach is an estimate, so an error may exceed it by this factor.
inline constexpr double kReachMargin = 1.5;
/// A replay from a rounded speed adds up to this many steps of rounding.
inline constexpr double kGrownRounding = 4;
/// What a correction leaves of an error in a speed does not grow by this factor.
inline constexpr double kGrownError = 1.25;
/// A replay that starts further from the ack has more likely run out of history.
inline constexpr std::int64_t kFewInputs = 4;
/// Frames of uneven length make a replay look one input short now and then, but not so many of so
/// many.
inline constexpr std::ptrdiff_t kShortReplays = 12;
inline constexpr std::size_t kReplaysWeighed = 16;
/// Bodies with no stated radius touch within the distance that a player covers in this time.
inline constexpr Micros kBodySize = 250ms;
/// A bump acts roughly along the line between the two bodies, even between boxes.
inline constexpr double kBumpCosine = 0.3;
/// How far in the past a client draws others, beyond its round trip.
inline constexpr Micros kUsualInterpolation = 250ms;
/// A push is over at once. An error that arises anew for this long is no push.
inline constexpr Micros kSteadyError = 1500ms;
/// Nor is one that does so in half of this time.
inline constexpr Micros kSteadySpan = 6s;
/// A knock-back that fades has done so in this time.
inline constexpr Micros kPushFades = 600ms;
/// An effect that is on record is steady once it has been corrected for this long in all, and for
/// half as long on end.
inline constexpr Micros kSteadyEffect = 1s;
/// Two records of an effect are of one size if they differ by no more than this share.
inline constexpr double kSameEffect = 0.02;
/// A wrong constant errs by the same share of the motion, within this tolerance and this often.
inline constexpr double kSameShare = 0.2;
inline constexpr std::size_t kProportionalSteps = 10;
/// A game may reconcile only the newest of a frame's snapshots, so an error must outlast a few.
inline constexpr std::size_t kStandingSnapshots = 3;
inline constexpr Micros kStandingTime = 150ms;
/// Without reconcile records the client may be easing towards the server's state.
inline constexpr Micros kStandingTimeUnrecorded = 1500ms;
/// A game that states no tolerance may still have one.
inline constexpr double kUnstatedTolerance = 0.01;

// ---- Inputs and the link

inline constexpr Micros kLongFrame = 100ms;
inline constexpr Micros kLongTickExcess = 50ms;
/// A delay that rises this far, in this many steps, is no stall, jitter or change of route.
inline constexpr Micros kBacklogRise = 250ms;
inline constexpr Micros kCongestionRise = 400ms;
inline constexpr std::size_t kRisingSteps = 4;
inline constexpr Micros kLeastRise = 15ms;
/// Packets that were sent this far apart and arrive together were held up, as for a resend.
inline constexpr Micros kHeldTogether = 150ms;
/// Resends that follow one another do not keep a delay up for this long.
inline constexpr Micros kLongestResends = 8s;
/// A client that takes a longer lead after an outage has done so sooner.
inline constexpr Micros kBacklogTime = 4s;
/// A queue that is this much longer than it was, for this long, is not being worked off.
inline constexpr Micros kStandingBacklog = 200ms;
inline constexpr Micros kStandingBacklogTime = 3s;
/// A client that adapts its clock has done so in this time, even to a route that got much longer.
inline constexpr Micros kTimeToAdapt = 6s;
inline constexpr double kMostlyLate = 0.6;
/// A clock that falls behind this often within kHorizon, for kTimeToAdapt in all, does not keep
/// pace.
inline constexpr std::size_t kClockRelapses = 3;
/// Inputs that come later than this are held up by more than a clock.
inline constexpr Micros kLatestByClock = 2s;
/// Every IPv4 path carries a packet of the first size, and nearly every path one of the second.
inline constexpr std::uint32_t kSmallestMtu = 548;
inline constexpr std::uint32_t kUsualMtu = 1100;
/// So many large packets are not lost by chance while all small ones arrive.
inline constexpr std::size_t kOversizeLosses = 10;
/// The least power of two at which a counter may wrap.
inline constexpr std::int64_t kSmallestWrap = 256;
/// So many newer things in a row are not discarded by chance.
inline constexpr std::size_t kDiscardedInARow = 4;

// ---- Cheats

/// A client that catches up runs fast for a moment; a cheat does so second after second.
inline constexpr int kFastSeconds = 3;
inline constexpr double kFastRate = 1.15;
inline constexpr Micros kClaimSlack = 250ms;
/// Honest inputs are meant for ticks this far ahead only after others have come very late.
inline constexpr Micros kFarAhead = 2s;
/// An honest render clock may be set back, but does not go back for one input and return.
inline constexpr Micros kViewDip = 100ms;
/// A client may extrapolate a little beyond the server's present.
inline constexpr Micros kViewFromFuture = 500ms;
/// A claim this much older than the screen is no slip of arithmetic.
inline constexpr Micros kBackdated = 250ms;

// ---- Replication and the screen

/// One fault can spoil a whole view, and a few of its values tell as much as all.
inline constexpr std::size_t kMostWrongValues = 64;
/// With no hash to prove it, an old value must outlast any resend: this long, and for several
/// views, after the server has heard from the client again.
inline constexpr Micros kRepairTime = 1s;
inline constexpr Micros kRepairTimeUnheard = 3s;
inline constexpr std::size_t kRepairViews = 5;
/// A player notices an entity that is left out for this long.
inline constexpr Micros kStaleEnough = 400ms;
/// A client may hold news back until its render time gets there.
inline constexpr Micros kShowingDelay = 350ms;
/// The events of one step are shown within this time, and so are a replay and its events.
inline constexpr Micros kShownTogether = 4ms;
/// A server may queue an action, or wait for its end, but has recorded it by then.
inline constexpr Micros kLongestAnswer = 8s;
/// A server that answers this share of an action means to answer all. If it has never recorded a
/// start or a refusal, it takes many to tell that from a run of hits.
inline constexpr double kAlwaysAnswered = 0.95;
inline constexpr std::size_t kManyAnswers = 40;
/// A blend that has not moved for this long, and over this many snapshots, has stopped.
inline constexpr Micros kStoppedBlend = 120ms;
inline constexpr std::size_t kStoppedSnapshots = 3;
/// A game may hold an entity still on purpose for less than this, as on a hit.
inline constexpr Micros kFrozenOnScreen = 500ms;
/// Frames are the bulk of a recording. So much of each client's screen is checked in full, and
/// after that one window in kScreenEvery and those with a mark.
inline constexpr Micros kScreenInFull = 120s;
inline constexpr std::size_t kScreenEvery = 16;
/// Some twenty frames a second show what all do.
inline constexpr Micros kBetweenFrames = 45ms;
/// A screen that eases towards the newest state trails it by no more than this.
inline constexpr Micros kEasingLag = 500ms;
/// Such a screen cuts corners, by up to this share of the way that it trails.
inline constexpr double kCutCorner = 0.25;
/// Any curve through two samples stays this near the straight way, in lengths of that way.
inline constexpr double kBeyondAnyCurve = 0.6;
/// Any smoothing has come to rest in this time.
inline constexpr Micros kTimeToRest = 1500ms;
/// An entity is off its place by more than a player covers in this time.
inline constexpr Micros kNoticedOffset = 15ms;
/// A shown angle this far outside the arc between its samples, as a share of a turn, is no curve.
inline constexpr double kOffArc = 1.0 / 8;
/// Two turns are about the same axis from this cosine on.
inline constexpr double kSameAxis = 0.95;
/// A move that takes a player this long is a leap, if an entity makes it in one tick.
inline constexpr Micros kLeap = 400ms;
/// State that was in flight has arrived by then.
inline constexpr Micros kLongestOverwrite = 1500ms;

} // namespace syncscope::recorder::diagnosis
