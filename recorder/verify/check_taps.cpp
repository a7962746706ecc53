#include "verify/checks.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

using Kind = RecordKind;

constexpr RecordSet kOnlyAtServer =
    RecordSet::of({Kind::TickTiming, Kind::IntentApplied, Kind::ServerState, Kind::Rewind});
constexpr RecordSet kOnlyAtClient =
    RecordSet::of({Kind::ReceivedState, Kind::PredictedState, Kind::Reconcile, Kind::Frame});

/// Nothing is concluded from the lack of these.
constexpr RecordSet kNeedNoDeclaring = RecordSet::of(
    {Kind::Notice, Kind::Mark, Kind::Gap, Kind::Round, Kind::Name, Kind::Log, Kind::Counter});

/// Where a side has many records of the second kind, it must have some of the first.
constexpr std::array<std::pair<RecordKind, RecordKind>, 15> kImplied{{
    {Kind::Packet, Kind::Snapshot},
    {Kind::Packet, Kind::Intent},
    {Kind::Packet, Kind::Ack},
    {Kind::Snapshot, Kind::ReceivedState},
    {Kind::Snapshot, Kind::Reconcile},
    {Kind::ReceivedState, Kind::Snapshot},
    {Kind::ReceivedState, Kind::Reconcile},
    {Kind::Frame, Kind::ReceivedState},
    {Kind::ServerState, Kind::TickTiming},
    {Kind::ServerState, Kind::Snapshot},
    {Kind::TickTiming, Kind::ServerState},
    {Kind::IntentApplied, Kind::Intent},
    {Kind::Intent, Kind::PredictedState},
    {Kind::PredictedState, Kind::Reconcile},
    {Kind::Reconcile, Kind::PredictedState},
}};

constexpr std::uint64_t kManyRecords = 40;

/// Whether the packets of a side say that they carry snapshots, or intents.
bool packetsCarry(const Match& match, const Side& side, RecordKind kind) {
    std::uint64_t carrying = 0;
    forEachSampled<Packet>(match, side, [&](const Packet& packet) {
        const bool usable = packet.fate == Fate::Sent || packet.fate == Fate::Accepted;
        carrying += usable && (kind == Kind::Snapshot ? packet.snapshotTick.has_value()
                                                      : packet.intentCount > 0)
                        ? 1
                        : 0;
    });
    return carrying >= kManyRecords;
}

} // namespace

void checkTaps(const Match& match, const Side& side, ProblemList& problems) {
    const auto counts = recordCounts(side);
    const auto count = [&](RecordKind kind) { return counts[static_cast<std::size_t>(kind)]; };
    const RecordSet foreign = side.info.role == SideRole::Server ? kOnlyAtClient : kOnlyAtServer;
    for (std::size_t index = 0; index < kRecordKinds; ++index) {
        const auto kind = static_cast<RecordKind>(index);
        const bool declared = side.info.supplies.has(kind);
        if (foreign.has(kind)) {
            if (count(kind) > 0) {
                problems.add(
                    Severity::Mistake, "wrong-side", side,
                    fmt::format(
                        "it has {} records, which only the other side should write; check its role",
                        nameOf(kind)));
            }
            continue;
        }
        if (!declared && count(kind) > 0 && !kNeedNoDeclaring.has(kind)) {
            problems.add(Severity::Warning, "undeclared-tap", side,
                         fmt::format("it has {} records, but does not list them in 'supplies', so "
                                     "rates and findings that need all of them are left out",
                                     nameOf(kind)));
        }
        const bool wasDropped = std::ranges::any_of(
            side.gaps, [&](const auto& gap) { return RecordSet{gap.kinds}.has(kind); });
        if (!declared || count(kind) > 0 || wasDropped) {
            continue;
        }
        const bool isImplied = std::ranges::any_of(kImplied, [&](const auto& rule) {
            return rule.first == kind && count(rule.second) >= kManyRecords;
        });
        if (isImplied ||
            ((kind == Kind::Snapshot || kind == Kind::Intent) && packetsCarry(match, side, kind))) {
            problems.add(
                Severity::Mistake, "missing-tap", side,
                fmt::format(
                    "it declares {} records, but has none, and the diagnosis would treat their "
                    "absence as evidence; record them, or remove them from 'supplies'",
                    nameOf(kind)));
        }
    }
}

} // namespace syncscope::recorder
