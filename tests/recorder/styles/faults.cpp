#include "recorder/styles/faults.hpp"

#include <cmath>

namespace syncscope::styles {
namespace {

using enum FaultId;
using Links = std::vector<std::string_view>;

const std::vector kReconciling{Style::Ticked, Style::Commands, Style::Rollback};
const std::vector kInterpolating{Style::Ticked, Style::Commands, Style::Unpredicted, Style::Owned};
const std::vector kEveryStyle{Style::Ticked, Style::Commands, Style::Unpredicted, Style::Owned,
                              Style::Rollback};

const std::vector kInState{Depth::Full, Depth::Values, Depth::State};
const std::vector kOnServer{Depth::Full, Depth::Values, Depth::Server};
const std::vector kAtEveryDepth{Depth::Full, Depth::Values, Depth::State, Depth::Server};

const Links kAnyLink{"perfect", "broadband", "wifi", "mobile", "awful"};
const Links kDelayed{"broadband", "wifi", "mobile", "awful"};
const Links kDistant{"rtt=140,jitter=5", "mobile", "awful"};
const Links kLossy{"broadband,loss=10", "mobile,loss=8", "awful"};
const Links kReordering{"wifi,reorder=3", "mobile", "awful"};
/// For a fault of the network, which a worse link would have before it was planted.
const Links kCalm{"perfect", "rtt=40,jitter=3", "rtt=110,jitter=8"};

void interpolate(Setup& setup) {
    setup.netcode.easesToNewest = false;
}

void numberStandIns(Setup& setup) {
    setup.netcode.missing = MissingInput::Repeat;
    setup.netcode.numberedStandIns = true;
}

// clang-format off
const std::vector<Fault> kFaults{
    {.id = TurnRate, .name = "turn-rate", .truth = "The client turns 8% faster than the server.",
     .styles = kReconciling, .links = kAnyLink, .causes = {"rules-diverge"}, .field = "heading",
     .depths = kInState},
    {.id = Drag, .name = "drag", .truth = "The client has 15% less drag than the server.",
     .styles = kReconciling, .links = kAnyLink, .causes = {"rules-diverge"},
     .depths = kInState},
    {.id = BoostWait, .name = "boost-wait", .truth = "The client's boost is ready 400 ms sooner.",
     .styles = kReconciling, .links = kAnyLink, .causes = {"rules-diverge"}, .field = "boost_wait",
     .depths = kInState},
    {.id = HeadingNotRestored, .name = "heading-not-restored",
     .truth = "A replay starts from the present heading, not the server's.",
     .styles = kReconciling, .links = kDelayed, .causes = {"state-not-restored"},
     .field = "heading",
     .depths = kInState},
    {.id = WaitNotRestored, .name = "wait-not-restored",
     .truth = "A replay starts from the present wait for the boost, not the server's.",
     .styles = kReconciling, .links = kDelayed, .causes = {"state-not-restored"},
     .field = "boost_wait",
     .depths = kInState},
    {.id = BargeNotPredicted, .name = "barge-not-predicted",
     .truth = "The client leaves out that the barge carries what is on it.",
     .styles = kReconciling, .links = kAnyLink, .causes = {"effect-not-predicted"},
     .depths = kInState, .causeFromValues = "rules-diverge"},
    {.id = AcksReceived, .name = "acks-received",
     .truth = "Snapshots ack the newest input received, not the newest run.",
     .styles = {Style::Ticked, Style::Rollback}, .links = kAnyLink, .causes = {"ack-mismatch"},
     .depths = kOnServer},
    {.id = ReplayShort, .name = "replay-short", .truth = "A replay leaves out its newest input.",
     .styles = kReconciling, .links = kDelayed, .causes = {"ack-mismatch"},
     .depths = kInState},
    {.id = ReplayLong, .name = "replay-long", .truth = "A replay runs the acked input again.",
     .styles = kReconciling, .links = kDelayed, .causes = {"ack-mismatch"},
     .depths = kInState},
    {.id = ErrorsIgnored, .name = "errors-ignored",
     .truth = "The client corrects only after a teleport.",
     .styles = kReconciling, .links = kAnyLink, .causes = {"correction-skipped"},
     .depths = kInState},
    {.id = ReplayDiscarded, .name = "replay-discarded",
     .truth = "The client replays on a copy, and goes on from its old prediction.",
     .styles = kReconciling, .links = kAnyLink, .causes = {"correction-skipped"},
     .depths = kInState},
    {.id = WrongBaseline, .name = "wrong-baseline",
     .truth = "Now and then the client adds a delta to its newest view, not to the baseline.",
     .styles = kInterpolating, .links = kDistant, .causes = {"baseline-mismatch"},
     .depths = kInState,
     .prepare = [](Setup& setup) {
         setup.netcode.encoding = Encoding::Delta;
         setup.netcode.rounding = Rounding::Wire;
     }},
    {.id = SentOnce, .name = "sent-once",
     .truth = "A beacon's change is sent once, and is gone if that snapshot is lost.",
     .styles = kEveryStyle, .links = kLossy, .causes = {"change-never-repaired"},
     .depths = kInState,
     .prepare = [](Setup& setup) { setup.netcode.encoding = Encoding::Resend; }},
    {.id = OldSnapshot, .name = "old-snapshot",
     .truth = "The client applies snapshots in the order in which they arrive.",
     .styles = kEveryStyle, .links = kReordering, .causes = {"stale-update-applied"},
     .depths = kInState,
     .prepare = [](Setup& setup) { setup.netcode.encoding = Encoding::Whole; }},
    {.id = OldInput, .name = "old-input", .truth = "The server runs an input after a newer one.",
     .styles = {Style::Commands, Style::Owned}, .links = kReordering,
     .causes = {"stale-update-applied"},
     .depths = kOnServer,
     .prepare = [](Setup& setup) { setup.netcode.resendWindow = {}; }},
    {.id = WarpBlended, .name = "warp-blended",
     .truth = "The client interpolates across teleports.",
     .styles = kInterpolating, .links = kAnyLink, .causes = {"teleport-blended"},
     .prepare = interpolate},
    {.id = HeadingLongWay, .name = "heading-long-way",
     .truth = "The heading is interpolated as a plain number, so it spins at 360 degrees.",
     .styles = kInterpolating, .links = kAnyLink, .causes = {"display-off-path"},
     .field = "heading", .prepare = interpolate},
    {.id = SmoothedTwice, .name = "smoothed-twice",
     .truth = "Interpolated positions are eased as well, so they trail the render time by 200 ms.",
     .styles = kInterpolating, .links = kAnyLink, .causes = {"display-off-path"},
     .prepare = interpolate},
    {.id = OffsetStays, .name = "offset-stays",
     .truth = "The offset that hides a correction never fades, so the skiff is drawn aside.",
     .styles = kReconciling, .links = kDelayed, .causes = {"display-off-path"}},
    {.id = StepPerFrame, .name = "step-per-frame",
     .truth = "An honest player at 144 frames a second sends a fixed step in each.",
     .styles = {Style::Commands}, .links = kAnyLink, .causes = {"frame-rate-dependent"},
     .depths = kOnServer,
     .prepare = [](Setup& setup) {
         setup.netcode.inputPerFrame = false;
         setup.netcode.numberedByTime = false;
         setup.frameRates[setup.victim] = 144;
     }},
    {.id = InputsCapped, .name = "inputs-capped",
     .truth = "The server takes a fixed number of inputs a tick, and the client makes 10% more.",
     .styles = {Style::Commands, Style::Unpredicted}, .links = kAnyLink,
     .causes = {"intent-backlog"},
     .depths = kOnServer,
     .prepare = [](Setup& setup) {
         Netcode& net = setup.netcode;
         net.inputPerFrame = true;
         net.resendWindow = std::chrono::milliseconds(300);
         setup.frameRates[setup.victim] = net.tickRate * (net.runsOnArrival() ? 2.2 : 1.1);
     }},
    {.id = HalfLead, .name = "half-lead",
     .truth = "The client runs half a round trip ahead of its snapshots, and not a whole one.",
     .styles = {Style::Ticked, Style::Rollback}, .links = kDistant, .causes = {"clock-behind"},
     .depths = kOnServer,
     .prepare = numberStandIns},
    {.id = SmallMtu, .name = "small-mtu",
     .truth = "Snapshots with the scoreboard outgrow the client's path, which drops them.",
     .styles = kEveryStyle, .links = kAnyLink, .causes = {"oversize-packets"},
     .depths = kInState,
     .prepare = [](Setup& setup) { setup.trouble.bulk = true; }},
    {.id = PoseBeatsWarp, .name = "pose-beats-warp",
     .truth = "Poses made before the owner heard of a teleport undo it.",
     .styles = {Style::Owned}, .links = kDelayed, .causes = {"authority-conflict"},
     .depths = kAtEveryDepth, .ofServer = true},
    {.id = LongDurations, .name = "long-durations",
     .truth = "A speed hack: each input claims 1.4 times its frame.",
     .styles = {Style::Commands}, .links = kAnyLink, .causes = {"implausible-client"},
     .depths = kOnServer,
     .prepare = [](Setup& setup) {
         setup.netcode.inputPerFrame = true;
         setup.netcode.recordsDuration = true;
     }},
    {.id = FastSteps, .name = "fast-steps",
     .truth = "A speed hack: 1.7 times as many fixed steps, whatever the frames.",
     .styles = {Style::Commands}, .links = kAnyLink, .causes = {"implausible-client"},
     .prepare = [](Setup& setup) { setup.netcode.inputPerFrame = false; }},
    {.id = UplinkDrops, .name = "uplink-drops",
     .truth = "The uplink drops 250 ms in every 2 s, which is more than the resends cover.",
     .styles = {Style::Ticked, Style::Commands, Style::Unpredicted, Style::Rollback},
     .links = kCalm, .causes = {"intent-lost"},
     .depths = kOnServer,
     .prepare = [](Setup& setup) {
         setup.netcode.resendWindow = std::chrono::milliseconds(50);
         if (setup.netcode.missing == MissingInput::Wait) {
             setup.netcode.missing = MissingInput::Empty;
         }
     }},
    {.id = NarrowLink, .name = "narrow-link",
     .truth = "The downlink narrows to 80% of what the server sends, and its queue grows.",
     .styles = kEveryStyle, .links = {"perfect", "broadband", "wifi", "mobile"},
     .causes = {"congestion"},
     .depths = kInState, .prepare = [](Setup& setup) { setup.trouble.bulk = false; }},
    {.id = LastBits, .name = "last-bits",
     .truth = "The client's floats differ in the last bit, and the game compares them exactly.",
     .styles = {Style::Ticked, Style::Commands}, .links = kAnyLink, .causes = {"float-noise"},
     .depths = {Depth::Full},
     .prepare = [](Setup& setup) {
         setup.netcode.rounding = Rounding::None;
         setup.netcode.exactComparison = true;
         setup.trouble.floatNoise = false;
     }},
    {.id = GhostBumps, .name = "ghost-bumps",
     .truth = "The client bumps into skiffs where it draws them, and the server finds none there.",
     .styles = {Style::Ticked, Style::Commands}, .links = kDelayed,
     .causes = {"remote-mispredicted"}, .depths = {Depth::Full},
     .prepare = [](Setup& setup) {
         setup.trouble.bumps = true;
         setup.netcode.predictsBumps = false;
     }},
    {.id = WrongGuesses, .name = "wrong-guesses",
     .truth = "Other players do not keep to the controls that the client guesses for them.",
     .styles = {Style::Rollback}, .links = kDelayed, .causes = {"remote-mispredicted"},
     .depths = {Depth::Full}, .prepare = [](Setup& setup) { setup.from = {}; }},
    {.id = RewindShort, .name = "rewind-short",
     .truth = "Lag compensation leaves out the interpolation delay.",
     .styles = kInterpolating, .links = kAnyLink, .causes = {"rewind-mismatch"},
     .depths = kOnServer, .prepare = interpolate},
    {.id = HeadingNotRewound, .name = "heading-not-rewound",
     .truth = "Lag compensation rewinds all of the target but its heading.",
     .styles = kInterpolating, .links = kAnyLink, .causes = {"rewind-mismatch"},
     .field = "heading", .depths = kOnServer, .prepare = interpolate},
    {.id = Backtrack, .name = "backtrack",
     .truth = "A cheat: shots claim a view time 400 ms older than the screen.",
     .styles = kInterpolating, .links = kAnyLink, .causes = {"implausible-client"},
     .prepare = interpolate},
    {.id = SplashTwice, .name = "splash-twice",
     .truth = "The client shows an event each time that it is resent.",
     .styles = kEveryStyle, .links = kDistant, .causes = {"event-doubled"}},
    {.id = RefusalIgnored, .name = "refusal-ignored",
     .truth = "The client plays a shot to its end though the server refused it.",
     .styles = kEveryStyle, .links = kCalm, .causes = {"action-orphaned"}},
    {.id = BaselineKept, .name = "baseline-kept",
     .truth = "After a rejoin the server sends deltas against a view of the connection before.",
     .styles = kInterpolating, .links = kCalm, .causes = {"bad-rejoin"}, .depths = kAtEveryDepth,
     .prepare = [](Setup& setup) {
         setup.netcode.encoding = Encoding::Delta;
         setup.trouble.rejoin = true;
     }},
    {.id = PacketWrap, .name = "packet-wrap",
     .truth = "The client compares packet numbers in 16 bits, and drops all from 65,536 on.",
     .styles = kEveryStyle, .links = kAnyLink, .causes = {"counter-wrap"}, .depths = kInState,
     .prepare = [](Setup& setup) {
         setup.netcode.firstNumber = 65'500 - setup.from.value / setup.netcode.ticksPerSnapshot;
     }},
    {.id = InputWrap, .name = "input-wrap",
     .truth = "The server compares input numbers in 16 bits, and drops all from 65,536 on.",
     .styles = {Style::Commands, Style::Unpredicted, Style::Owned}, .links = kAnyLink,
     .causes = {"counter-wrap"}, .depths = kOnServer,
     .prepare = [](Setup& setup) {
         Netcode& net = setup.netcode;
         net.inputPerFrame = false;
         net.firstNumber = 65'536 - std::llround(14 * (net.numberedByTime ? 1000 : net.inputRate));
     }},
};
// clang-format on

} // namespace

std::span<const Fault> faults() {
    static const std::vector<Fault> all = [] {
        std::vector<Fault> joined = kFaults;
        std::ranges::copy(reportedFaults(), std::back_inserter(joined));
        return joined;
    }();
    return all;
}

Setup faultySetup(const Fault& fault, Style style, Depth depth, std::string link,
                  std::uint64_t seed) {
    Setup setup = soundSetup(style, depth, std::move(link), seed);
    setup.fault = &fault;
    // They would start with the fault, and either might then be what a finding tells of.
    setup.trouble.detour = setup.trouble.rejoin = false;
    if (fault.prepare != nullptr) {
        fault.prepare(setup);
    }
    return setup;
}

} // namespace syncscope::styles
