#include <syncscope/recorder/analysis/bandwidth.hpp>

#include "analysis/part_ledger.hpp"
#include "analysis/sent_packets.hpp"
#include "analysis/snapshot_split.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>

namespace syncscope::recorder {
namespace {

/// Enough for 128 clients over 24 hours.
constexpr std::int64_t kMaxWindows = 24'000'000;
/// Beyond those that hold records. One stray time must not make a small file take gigabytes.
constexpr std::int64_t kMaxEmptyWindows = 1'000'000;
constexpr std::size_t kBatchSlices = 32;
constexpr Micros kSecond = std::chrono::seconds(1);

std::int64_t windowOfTime(MatchTime time) {
    return std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count();
}

/// Finds or makes a window. Seconds mostly come in order, so the last is tried first.
Window& windowAt(std::vector<Window>& windows, std::int64_t second) {
    if (!windows.empty() && windows.back().second == second) {
        return windows.back();
    }
    const auto place = std::ranges::lower_bound(windows, second, {}, &Window::second);
    return place != windows.end() && place->second == second
               ? *place
               : *windows.insert(place, Window{.second = second});
}

/// A flow while it is counted.
struct FlowTally {
    Flow flow;
    std::vector<SideId> senders;
    std::vector<SideId> receivers;
    SentPackets sent;
    std::set<std::int64_t> doubtful; ///< Seconds with arrivals that may or may not be counted.
    /// The last second asked about, and whether the sender has it and the seconds around it.
    std::pair<std::int64_t, bool> amidSender{INT64_MIN, false};
};

class BandwidthMeter {
public:
    BandwidthMeter(const Match& match, const BandwidthOptions& options)
        : match_(match), options_(options), split_(match) {
        result_.range = {std::max(options.range.first, match.range().first),
                         std::min(options.range.last, match.range().last)};
    }

    Bandwidth measure() {
        // What was sent must be known before what arrived, in each direction.
        readSides(SideRole::Client, true, false);
        readSides(SideRole::Server, true, true);
        readSides(SideRole::Client, false, true);
        judgeWindows();
        result_.up.direction = Direction::Up;
        for (auto& [key, tally] : tallies_) {
            addToTotal(tally.flow);
            result_.flows.push_back(std::move(tally.flow));
        }
        for (const Direction direction : {Direction::Down, Direction::Up}) {
            const auto parts = ledger(direction).parts(match_.description(), direction);
            result_.parts.insert(result_.parts.end(), parts.begin(), parts.end());
        }
        if (split_.bytes().full + split_.bytes().delta > 0) {
            result_.snapshots = split_.bytes();
        }
        return std::move(result_);
    }

private:
    [[nodiscard]] bool wanted(ClientId client) const {
        return options_.clients.empty() ||
               std::ranges::find(options_.clients, client) != options_.clients.end();
    }

    PartLedger& ledger(Direction direction) { return ledgers_[direction == Direction::Up ? 1 : 0]; }

    FlowTally& tallyOf(ClientId client, Direction direction) {
        const auto [place, isNew] = tallies_.try_emplace({client, direction});
        FlowTally& tally = place->second;
        if (isNew) {
            tally.flow.client = client;
            tally.flow.direction = direction;
            for (const Side& side : match_.sides()) {
                if (subjectOf(side, client) == client) {
                    (sends(side, direction) ? tally.senders : tally.receivers).push_back(side.id);
                }
            }
        }
        return tally;
    }

    static bool sends(const Side& side, Direction direction) {
        return (side.info.role == SideRole::Server) == (direction == Direction::Down);
    }

    [[nodiscard]] bool anyRecorded(const std::vector<SideId>& sides, TimeRange range,
                                   ClientId client) const {
        return std::ranges::any_of(sides, [&](SideId side) {
            return match_.recorded(side, RecordKind::Packet, range, client);
        });
    }

    /// Whether all that arrives in a second was surely counted, or left out, at the sender.
    bool amidSender(FlowTally& tally, std::int64_t second) const {
        if (tally.amidSender.first != second) {
            const TimeRange around = widened(Window{second}.range(), kSecond, kSecond);
            tally.amidSender = {second, anyRecorded(tally.senders, around, tally.flow.client)};
        }
        return tally.amidSender.second;
    }

    /// Whether amidSender() holds throughout the range, so that what a sender sent before the range
    /// need not be known.
    [[nodiscard]] bool settlesAllArrivals(const Side& sender) const {
        const TimeRange around = widened(result_.range, 2 * kSecond, 2 * kSecond);
        return !match_.clients().empty() &&
               std::ranges::all_of(match_.clients(), [&](const ClientInfo& client) {
                   return !wanted(client.id) ||
                          match_.recorded(sender.id, RecordKind::Packet, around, client.id);
               });
    }

    void readSides(SideRole role, bool sent, bool arrived) {
        for (const Side& side : match_.sides()) {
            if (side.info.role != role || (role == SideRole::Client && !wanted(side.info.client))) {
                continue;
            }
            const Micros before = sent && !settlesAllArrivals(side) ? kSentMemory : Micros();
            const auto [from, to] =
                match_.slicesIn(side.id, widened(result_.range, before, Micros()));
            std::future<void> ahead;
            for (std::size_t slice = from; slice < to; ++slice) {
                if (sent && options_.readAhead && (slice - from) % kBatchSlices == 0 &&
                    slice + kBatchSlices < to) {
                    ahead = {};
                    ahead = readAhead(side, slice + kBatchSlices,
                                      std::min(slice + 2 * kBatchSlices, to));
                }
                if (side.slices[slice].count(RecordKind::Packet) > 0 &&
                    (sent || needsArrivals(side, side.slices[slice]))) {
                    readSlice(side, slice, sent, arrived);
                }
                if (sent) {
                    reportProgress();
                }
            }
        }
    }

    /// Decodes most of a batch into the match's cache on another thread, and leaves this one the
    /// rest, so that both have about as much to do. Damage shows when this thread gets there.
    std::future<void> readAhead(const Side& side, std::size_t from, std::size_t to) const {
        return std::async(std::launch::async, [this, &side, from, to] {
            for (std::size_t slice = from + (to - from) * 3 / 8; slice < to; ++slice) {
                (void)match_.block<Packet>(side.id, slice);
                if (options_.splitSnapshots && side.info.role == SideRole::Server) {
                    (void)match_.block<Snapshot>(side.id, slice);
                }
            }
        });
    }

    bool needsArrivals(const Side& client, const SliceSummary& slice) {
        FlowTally& tally = tallyOf(client.info.client, Direction::Down);
        return !amidSender(tally, windowOfTime(client.clock.toMatch(slice.start))) ||
               !amidSender(tally, windowOfTime(client.clock.toMatch(slice.end)));
    }

    void reportProgress() {
        if (!options_.progress || slicesRead_++ % 64 != 0) {
            return;
        }
        std::size_t all = 0;
        for (const Side& side : match_.sides()) {
            all += side.slices.size();
        }
        if (!options_.progress(static_cast<double>(slicesRead_) / static_cast<double>(all))) {
            throw Cancelled();
        }
    }

    void readSlice(const Side& side, std::size_t slice, bool sent, bool arrived) {
        const auto block = match_.block<Packet>(side.id, slice);
        for (const Packet& packet : block->records) {
            const ClientId client = subjectOf(side, packet.client);
            const bool atSender = sends(side, packet.direction);
            const MatchTime time = side.clock.toMatch(packet.time);
            if (!(atSender ? sent : arrived) || !wanted(client) || !covers(side, time)) {
                continue;
            }
            const bool inRange = result_.range.contains(time);
            if (client == kNoClient && !atSender) {
                result_.strangerBytes += inRange ? packet.bytes : 0;
                continue;
            }
            FlowTally& tally = tallyOf(client, packet.direction);
            if (atSender) {
                tally.sent.add(packet, time);
            }
            if (!inRange || (!atSender && !countsOnArrival(tally, packet, time))) {
                continue;
            }
            count(tally.flow, side, packet, time);
            // One that was in flight as the sender's record began says nothing of what that lacks.
            tally.flow.lowerBound =
                tally.flow.lowerBound ||
                (!atSender && !anyRecorded(tally.senders, {time, time}, client));
            if (options_.splitSnapshots && packet.direction == Direction::Down) {
                split_.add(side, slice, packet);
            }
        }
    }

    bool countsOnArrival(FlowTally& tally, const Packet& packet, MatchTime time) const {
        if (packet.fate == Fate::Duplicate || amidSender(tally, windowOfTime(time))) {
            return false;
        }
        if (!tally.sent.includes(packet, time)) {
            return true;
        }
        if (!packet.sequence && packet.purpose == Purpose::Play) {
            tally.doubtful.insert(windowOfTime(time));
        }
        return false;
    }

    void count(Flow& flow, const Side& side, const Packet& packet, MatchTime time) {
        Window& window = windowAt(flow.windows, windowOfTime(time));
        window.bytes += packet.bytes;
        ++window.packets;
        ++flow.packetSizes[packet.bytes];

        flow.payloadOnly |= side.info.byteCounting == ByteCounting::Payload;
        if (!ledger(packet.direction).add(packet.bytes, packet.costs, window)) {
            ++result_.overAttributed;
        }
    }

    [[nodiscard]] std::int64_t mostWindows() const {
        std::int64_t most = kMaxEmptyWindows;
        for (const Side& side : match_.sides()) {
            for (const SliceSummary& slice : side.slices) {
                most += 2 * std::ssize(slice.play);
            }
        }
        return std::min(most, kMaxWindows);
    }

    void judgeWindows() {
        std::int64_t most = kMaxEmptyWindows;
        std::int64_t windows = 0;
        for (const auto& [client, spans] :
             options_.connected != nullptr ? *options_.connected : connectedTimes(match_)) {
            // A game may record one direction alone, and the other is then unknown, not quiet.
            for (const Direction direction : {Direction::Down, Direction::Up}) {
                if (!wanted(client) || !hasPackets(direction)) {
                    continue;
                }
                for (const TimeRange span : spans) {
                    if (!span.overlaps(result_.range)) {
                        continue;
                    }
                    const auto first = windowOfTime(std::max(span.first, result_.range.first));
                    const auto last = windowOfTime(std::min(span.last, result_.range.last));
                    windows += last - first + 1;
                    // The true limit takes a walk of all slices, which a short range is spared.
                    most = windows > most ? mostWindows() : most;
                    if (windows > most) {
                        throw Error(fmt::format(
                            "the clients are connected for more than {} seconds in all{}; choose a "
                            "shorter range",
                            most / 2,
                            most < kMaxWindows ? ", far more than the records cover, so a time in "
                                                 "the recording may be wrong"
                                               : ""));
                    }
                    judge(tallyOf(client, direction), span, first, last);
                }
            }
        }
        std::erase_if(tallies_, [](const auto& each) { return each.second.flow.windows.empty(); });
    }

    bool hasPackets(Direction direction) {
        std::optional<bool>& known = hasPackets_[direction == Direction::Up ? 1 : 0];
        if (!known) {
            known = std::ranges::any_of(match_.sides(), [&](const Side& side) {
                return std::ranges::any_of(side.slices, [&](const SliceSummary& slice) {
                    return std::ranges::count(slice.flows, direction, &FlowSummary::direction) > 0;
                });
            });
        }
        return *known;
    }

    /// Gives each second of a connection its window, also the quiet ones.
    void judge(FlowTally& tally, TimeRange connection, std::int64_t first,
               std::int64_t last) const {
        Flow& flow = tally.flow;
        for (std::int64_t second = first; second <= last; ++second) {
            Window& window = windowAt(flow.windows, second);
            const TimeRange all = window.range();
            const TimeRange connected{std::max(all.first, connection.first),
                                      std::min(all.last, connection.last)};
            const bool atSender = anyRecorded(tally.senders, connected, flow.client);
            const bool atReceiver = !atSender && !tally.doubtful.contains(second) &&
                                    anyRecorded(tally.receivers, connected, flow.client);
            const bool inRange =
                result_.range.contains(connected.first) && result_.range.contains(connected.last);
            if (!inRange || !(atSender || atReceiver)) {
                window.state =
                    connected == all || !inRange ? WindowState::Broken : WindowState::Edge;
            } else if (connected == all) {
                window.state = WindowState::Whole;
                flow.lowerBound |= tally.senders.empty();
            }
        }
    }

    /// A total's second is whole if one client's is, and no client's is broken.
    void addToTotal(const Flow& flow) {
        Flow& total = flow.direction == Direction::Down ? result_.down : result_.up;
        total.lowerBound |= flow.lowerBound;
        total.payloadOnly |= flow.payloadOnly;
        for (const auto& [size, packets] : flow.packetSizes) {
            total.packetSizes[size] += packets;
        }
        for (const Window& window : flow.windows) {
            Window& sum = windowAt(total.windows, window.second);
            sum.bytes += window.bytes;
            sum.packets += window.packets;
            for (std::size_t group = 0; group < kPartGroups; ++group) {
                sum.groupBytes[group] += window.groupBytes[group];
            }
            if (sum.state != WindowState::Broken && window.state != WindowState::Edge) {
                sum.state = window.state;
            }
        }
    }

    const Match& match_;
    const BandwidthOptions& options_;
    Bandwidth result_;
    std::map<std::pair<ClientId, Direction>, FlowTally> tallies_;
    std::array<PartLedger, 2> ledgers_;
    std::array<std::optional<bool>, 2> hasPackets_;
    SnapshotSplit split_;
    std::size_t slicesRead_ = 0;
};

} // namespace

Bandwidth measureBandwidth(const Match& match, const BandwidthOptions& options) {
    return BandwidthMeter(match, options).measure();
}

} // namespace syncscope::recorder
