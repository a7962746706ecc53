// Faults that are each modelled on a public bug report.

#include "recorder/styles/faults.hpp"

namespace syncscope::styles {
namespace {

using enum FaultId;
using enum Style;

/// Snapshots come faster than the victim's frames, so that a frame often takes two.
void takeTwoSnapshotsAFrame(Setup& setup) {
    setup.netcode.tickRate = 40;
    setup.netcode.ticksPerSnapshot = 1;
    setup.netcode.inputRate = setup.netcode.runsOnArrival() ? setup.netcode.inputRate : 40;
    setup.frameRates[setup.victim] = 30;
    setup.from = {400};
}

const std::vector<std::string_view> kUsualLinks{"broadband", "wifi", "mobile"};

// clang-format off
const std::vector<Fault> kReportedFaults{
    {.id = ComparesDrawn, .name = "compares-drawn",
     .truth = "Snapshots are compared with the drawn state, which lies between two predictions.",
     .source = "https://github.com/cBournhonesque/lightyear/issues/333",
     .styles = {Ticked, Rollback}, .links = kUsualLinks, .causes = {"ack-mismatch"},
     .depths = {Depth::Full}},
    {.id = SecondReplayFromPresent, .name = "second-replay-from-present",
     .truth = "The second replay of a frame starts from the present state, not the server's.",
     .source = "https://github.com/cBournhonesque/lightyear/issues/1617",
     .styles = {Rollback, Ticked}, .links = kUsualLinks, .causes = {"state-not-restored"},
     .prepare = [](Setup& setup) {
         takeTwoSnapshotsAFrame(setup);
         setup.netcode.alwaysReplays = true;
     }},
    {.id = AckOneLow, .name = "ack-one-low",
     .truth = "Snapshots ack the input before the newest that their state includes.",
     .source = "https://github.com/FirstGearGames/FishNet/issues/664",
     .styles = {Commands, Ticked}, .links = kUsualLinks, .causes = {"ack-mismatch"},
     .prepare = [](Setup& setup) { setup.netcode.numberedByTime = false; }},
    {.id = WaitOnServerOnly, .name = "wait-on-server-only",
     .truth = "Only the server counts down the wait for the boost.",
     .source = "https://github.com/RMC-14/RMC-14/pull/10009",
     .styles = {Ticked, Commands}, .links = kUsualLinks,
     .causes = {"rules-diverge", "effect-not-predicted"}, .field = "boost_wait"},
    {.id = TurningBoost, .name = "turning-boost",
     .truth = "By a server setting that the client never learns, a boost in a turn is stronger.",
     .source = "https://github.com/Irbyz/aftershock-xe/issues/161",
     .styles = {Commands, Ticked}, .links = kUsualLinks, .causes = {"rules-diverge"}},
    {.id = CurrentOnServerOnly, .name = "current-on-server-only",
     .truth = "A current in the middle of the pond accelerates skiffs, and is not predicted.",
     .source = "https://github.com/ValveSoftware/source-sdk-2013/pull/2036",
     .styles = {Commands, Ticked}, .links = kUsualLinks, .causes = {"effect-not-predicted"},
     .causeFromValues = "rules-diverge"},
    {.id = MillisecondsCut, .name = "milliseconds-cut",
     .truth = "Durations are cut to whole milliseconds, so at 280 frames a second play is slow.",
     .source = "https://github.com/ValveSoftware/halflife/issues/37",
     .styles = {Commands}, .links = kUsualLinks, .causes = {"frame-rate-dependent"},
     .prepare = [](Setup& setup) {
         setup.netcode.inputPerFrame = true;
         setup.netcode.recordsDuration = true;
         setup.frameRates[setup.victim] = 280;
     }},
    {.id = PauseNotMadeUp, .name = "pause-not-made-up",
     .truth = "After a pause of 600 ms the client's tick goes on from where it stood.",
     .source = "https://github.com/foxssake/netfox/pull/381",
     .styles = {Rollback, Ticked}, .links = kUsualLinks, .causes = {"clock-behind"},
     .prepare = [](Setup& setup) {
         setup.netcode.missing = MissingInput::Empty;
         setup.netcode.numberedStandIns = true;
     }},
    {.id = SpikesStayQueued, .name = "spikes-stay-queued",
     .truth = "The server never works off the inputs that come in a burst after a delay spike.",
     .source = "https://github.com/MisterTea/MAMEHub/issues/293",
     .styles = {Ticked}, .links = kUsualLinks, .causes = {"intent-backlog"},
     .prepare = [](Setup& setup) {
         setup.netcode.missing = MissingInput::Wait;
         setup.netcode.numberedStandIns = false;
         setup.netcode.resendWindow = std::chrono::hours(1);
     }},
    {.id = ResendAvalanche, .name = "resend-avalanche",
     .truth = "After a stall of a narrow uplink, the resends of unacked inputs keep it overfull.",
     .source = "https://github.com/avaraline/Avara/pull/103",
     .styles = {Commands, Ticked}, .links = kUsualLinks, .causes = {"congestion"},
     .prepare = [](Setup& setup) { setup.netcode.resendWindow = std::chrono::seconds(2); }},
    {.id = NumberKept, .name = "number-kept",
     .truth = "After a rejoin the server ignores inputs up to the old connection's last number.",
     .source = "https://github.com/FirstGearGames/FishNet/issues/469",
     .styles = {Commands, Unpredicted}, .links = kUsualLinks, .causes = {"bad-rejoin"},
     .prepare = [](Setup& setup) { setup.trouble.rejoin = true; }},
    {.id = JoinerNotTold, .name = "joiner-not-told",
     .truth = "A new connection is told of a beacon's charge only when that next changes.",
     .source = "https://github.com/Unity-Technologies/com.unity.netcode.gameobjects/issues/650",
     .styles = {Owned, Ticked}, .links = kUsualLinks,
     .causes = {"bad-rejoin", "change-never-repaired", "baseline-mismatch"},
     .prepare = [](Setup& setup) {
         setup.netcode.encoding = Encoding::Resend;
         setup.trouble.rejoin = true;
     }},
    {.id = PlaceWraps, .name = "place-wraps",
     .truth = "Other skiffs' positions overflow on the wire, and wrap to the far side.",
     .source = "https://github.com/OldTimes-Software/Xenon/issues/104",
     .styles = {Unpredicted, Commands}, .links = kUsualLinks, .causes = {"baseline-mismatch"},
     .field = "east", .prepare = [](Setup& setup) { setup.netcode.encoding = Encoding::Whole; }},
    {.id = QuietEntityWraps, .name = "quiet-entity-wraps",
     .truth = "A beacon that was quiet for half the range of the wire's ticks takes news for old.",
     .source = "https://github.com/cBournhonesque/lightyear/pull/90",
     .styles = {Ticked, Rollback}, .links = kUsualLinks,
     .causes = {"counter-wrap", "change-never-repaired", "baseline-mismatch"},
     .prepare = [](Setup& setup) { setup.netcode.encoding = Encoding::Resend; }},
    {.id = LastUpdateOnly, .name = "last-update-only",
     .truth = "Of two snapshots in one frame, only the second's changes reach the screen.",
     .source = "https://github.com/Unity-Technologies/com.unity.netcode.gameobjects/issues/3571",
     .styles = {Owned, Unpredicted}, .links = kUsualLinks,
     .causes = {"display-off-path", "change-never-repaired"},
     .prepare = [](Setup& setup) {
         takeTwoSnapshotsAFrame(setup);
         setup.netcode.easesToNewest = true;
     }},
    {.id = ExtrapolatesOn, .name = "extrapolates-on",
     .truth = "A field of another skiff that stops changing is drawn going on at its last rate.",
     .source = "https://github.com/Unity-Technologies/com.unity.netcode.gameobjects/pull/2170",
     .styles = {Unpredicted, Owned}, .links = kUsualLinks, .causes = {"display-off-path"},
     .prepare = [](Setup& setup) { setup.netcode.easesToNewest = false; }},
    {.id = TakeoverFromStale, .name = "takeover-from-stale",
     .truth = "On a hit the server takes the skiff over, from where it last placed it itself.",
     .source = "https://github.com/MirrorNetworking/Mirror/pull/3357",
     .styles = {Owned}, .links = kUsualLinks, .causes = {"authority-conflict"}, .ofServer = true},
    {.id = ForgedHops, .name = "forged-hops",
     .truth = "A cheat: the poses sent hop away from the skiff, each by a step that looks legal.",
     .source = "https://github.com/willianmarquess/open-mt2/issues/65",
     .styles = {Owned}, .links = kUsualLinks, .causes = {"implausible-client"}},
    {.id = HistoryOneAhead, .name = "history-one-ahead",
     .truth = "Lag compensation finds under each tick the state of the next.",
     .source = "https://github.com/Facepunch/sbox-issues/issues/2931",
     .styles = {Commands, Ticked}, .links = kUsualLinks, .causes = {"rewind-mismatch"},
     .prepare = [](Setup& setup) { setup.netcode.easesToNewest = false; }},
    {.id = PredictedAndConfirmed, .name = "predicted-and-confirmed",
     .truth = "The client shows a shot's splash as it fires, and again on the server's word.",
     .source = "https://github.com/Facepunch/sbox-issues/issues/600",
     .styles = {Ticked, Commands}, .links = kUsualLinks, .causes = {"event-doubled"}},
};
// clang-format on

} // namespace

std::span<const Fault> reportedFaults() {
    static const std::vector<Fault> all = [] {
        std::vector<Fault> joined = kReportedFaults;
        std::ranges::copy(blindTrialFaults(), std::back_inserter(joined));
        return joined;
    }();
    return all;
}

} // namespace syncscope::styles
