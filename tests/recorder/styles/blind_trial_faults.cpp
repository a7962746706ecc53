// Faults from public bug reports, chosen and planted without sight of the diagnosis.
// Their causes are model-labelled.

#include "recorder/styles/faults.hpp"

namespace syncscope::styles {
namespace {

using enum FaultId;
using enum Style;

const std::vector<std::string_view> kCommonLinks{"broadband", "wifi", "mobile"};
/// For a fault whose symptom a worse link would have without it.
const std::vector<std::string_view> kSteadyLinks{"perfect", "rtt=40,jitter=3", "rtt=110,jitter=8"};

void drawInThePast(Setup& setup) {
    setup.netcode.easesToNewest = false;
}

// clang-format off
const std::vector<Fault> kBlindTrialFaults{
    {.id = CoarseWalls, .name = "coarse-walls",
     .truth = "The client knows the walls only roughly, and stops 16 cm short of them.",
     .source = "https://github.com/Unvanquished/Unvanquished/issues/425",
     .styles = {Commands, Ticked}, .links = kCommonLinks, .causes = {"rules-diverge"}},
    {.id = DragPerInput, .name = "drag-per-input",
     .truth = "Both sides slow a skiff once an input, so at 144 frames a second it is slower.",
     .source = "https://github.com/ValveSoftware/halflife/issues/2010",
     .styles = {Commands}, .links = kCommonLinks, .causes = {"frame-rate-dependent"},
     .prepare = [](Setup& setup) {
         setup.netcode.inputPerFrame = true;
         setup.netcode.recordsDuration = true;
         setup.frameRates.fill(60);
         setup.frameRates[setup.victim] = 144;
         setup.from = {};
     }},
    {.id = ReplayByFrameTime, .name = "replay-by-frame-time",
     .truth = "Each step of a replay lasts as long as the present frame, and not a tick.",
     .source = "https://github.com/cBournhonesque/lightyear/pull/619",
     .styles = {Ticked, Rollback}, .links = kCommonLinks,
     .causes = {"rules-diverge", "frame-rate-dependent", "state-not-restored"},
     .prepare = [](Setup& setup) { setup.frameRates[setup.victim] = 120; }},
    {.id = InputsRerun, .name = "inputs-rerun",
     .truth = "With each new input the client runs those since the last snapshot again.",
     .source = "https://github.com/thatjoaoguy/unity-fastpacedmultiplayer/pull/3",
     .styles = {Commands}, .links = kCommonLinks,
     .causes = {"ack-mismatch", "state-not-restored", "rules-diverge"}},
    {.id = KeysStuck, .name = "keys-stuck",
     .truth = "A change of a control is sent once, so after a loss the server keeps the old one.",
     .source = "https://github.com/space-wizards/RobustToolbox/issues/766",
     .styles = {Commands}, .links = {"broadband,loss=10", "mobile,loss=8", "awful"},
     .causes = {"intent-lost"},
     .prepare = [](Setup& setup) {
         setup.netcode.resendWindow = {};
         setup.from = {};
     }},
    {.id = RefusedFromGap, .name = "refused-from-gap",
     .truth = "The server refuses one input, and then every later one as out of sequence.",
     .source = "https://github.com/pengw0048/wot-offline-battles/pull/23",
     .styles = {Commands}, .links = kCommonLinks, .causes = {"intent-refused"},
     .prepare = [](Setup& setup) {
         setup.netcode.numberedByTime = false;
         setup.netcode.alwaysReplays = false;
     }},
    {.id = NoMargin, .name = "no-margin",
     .truth = "The client's clock may rest up to a tick behind, so inputs just miss their ticks.",
     .source = "https://github.com/cBournhonesque/lightyear/issues/1402",
     .styles = {Ticked, Rollback}, .links = kSteadyLinks, .causes = {"clock-behind"},
     .prepare = [](Setup& setup) {
         setup.netcode.missing = MissingInput::Repeat;
         setup.netcode.numberedStandIns = true;
     }},
    {.id = RenderClockAhead, .name = "render-clock-ahead",
     .truth = "The render time is a tick ahead of the snapshots, so others move in jumps.",
     .source = "https://github.com/Unity-Technologies/com.unity.netcode.gameobjects/pull/4135",
     .styles = {Owned, Unpredicted}, .links = kSteadyLinks,
     .causes = {"buffer-starved", "display-off-path"}, .prepare = drawInThePast},
    {.id = ChangeBetweenSends, .name = "change-between-sends",
     .truth = "A beacon's change is sent only if it falls in a tick that has a snapshot.",
     .source = "https://github.com/cBournhonesque/lightyear/pull/1001",
     .styles = {Ticked, Unpredicted}, .links = kCommonLinks, .causes = {"change-never-repaired"},
     .field = "charge",
     .prepare = [](Setup& setup) {
         setup.netcode.encoding = Encoding::Resend;
         setup.netcode.ticksPerSnapshot = std::max(2, setup.netcode.ticksPerSnapshot);
     }},
    {.id = WarpResetsBaseline, .name = "warp-resets-baseline",
     .truth = "A teleport zeroes only the sender's baseline, so the client adds the two places.",
     .source = "https://github.com/MirrorNetworking/Mirror/issues/3588",
     .styles = {Owned, Commands}, .links = kCommonLinks, .causes = {"baseline-mismatch"},
     .prepare = [](Setup& setup) {
         setup.netcode.encoding = Encoding::Delta;
         setup.netcode.rounding = Rounding::Wire;
     }},
    {.id = NegativesOff, .name = "negatives-off",
     .truth = "A heading that is negative on the wire is decoded two steps too high.",
     .source = "https://github.com/FirstGearGames/FishNet/pull/1067",
     .styles = {Ticked, Unpredicted}, .links = kCommonLinks, .causes = {"baseline-mismatch"},
     .field = "heading",
     .prepare = [](Setup& setup) {
         setup.netcode.encoding = Encoding::Whole;
         setup.netcode.rounding = Rounding::Wire;
     }},
    {.id = OwnEcho, .name = "own-echo",
     .truth = "The owner takes the server's copy of its skiff, which is a round trip old.",
     .source = "https://github.com/FirstGearGames/FishNet/issues/308",
     .styles = {Owned}, .links = kCommonLinks,
     .causes = {"authority-conflict", "stale-update-applied"}},
    {.id = AckKept, .name = "ack-kept",
     .truth = "After a rejoin snapshots ack the old connection's last input, so none is replayed.",
     .source = "https://github.com/widgrensit/asobi/issues/535",
     .styles = {Commands}, .links = kCommonLinks, .causes = {"bad-rejoin", "ack-mismatch"},
     .prepare = [](Setup& setup) { setup.trouble.rejoin = true; }},
    {.id = WarpEased, .name = "warp-eased",
     .truth = "The smoothing of other skiffs is not reset by a teleport, so they dart across.",
     .source = "https://github.com/redeclipse/base/issues/499",
     .styles = {Owned, Commands}, .links = kCommonLinks, .causes = {"teleport-blended"},
     .prepare = [](Setup& setup) { setup.netcode.easesToNewest = true; }},
    {.id = RestsShort, .name = "rests-short",
     .truth = "A field of another skiff that stops changing stays at its last blended value.",
     .source = "https://github.com/cBournhonesque/lightyear/pull/1451",
     .styles = {Ticked, Unpredicted}, .links = kCommonLinks, .causes = {"display-off-path"},
     .prepare = [](Setup& setup) {
         drawInThePast(setup);
         setup.frameRates[setup.victim] = 30;
     }},
    {.id = RewindByTarget, .name = "rewind-by-target",
     .truth = "Lag compensation goes back by the target's delay, and not the shooter's.",
     .source = "https://github.com/CobbleSword/NachoSpigot/pull/355",
     .styles = {Commands, Owned}, .links = kCommonLinks, .causes = {"rewind-mismatch"},
     .prepare = drawInThePast},
    {.id = SplashInReplays, .name = "splash-in-replays",
     .truth = "A predicted splash is shown again whenever its input is replayed.",
     .source = "https://github.com/space-wizards/RobustToolbox/issues/2596",
     .styles = {Ticked, Commands}, .links = kCommonLinks, .causes = {"event-doubled"},
     .prepare = [](Setup& setup) { setup.netcode.alwaysReplays = true; }},
    {.id = ShotsDropped, .name = "shots-dropped",
     .truth = "The server passes over shots without a word, and the client plays them to the end.",
     .source = "https://github.com/redeclipse/base/issues/733",
     .styles = {Owned, Commands}, .links = kCommonLinks, .causes = {"action-orphaned"}},
    {.id = RapidFire, .name = "rapid-fire",
     .truth = "A cheat: the shot's animation, which alone limits the rate, runs ten times as fast.",
     .source = "https://github.com/suriyun-production/mmorpg-kit-docs/issues/1211",
     .styles = {Commands, Owned}, .links = kCommonLinks, .causes = {"implausible-client"}},
    {.id = TwoInputsATick, .name = "two-inputs-a-tick",
     .truth = "A cheat: two inputs are sent for each tick, and the server runs both.",
     .source = "https://github.com/BoltEngine/Bolt-Tracker/issues/8",
     .styles = {Ticked}, .links = kCommonLinks, .causes = {"implausible-client"},
     .prepare = [](Setup& setup) { setup.netcode.numberedStandIns = false; }},
};
// clang-format on

} // namespace

std::span<const Fault> blindTrialFaults() {
    return kBlindTrialFaults;
}

} // namespace syncscope::styles
