#include <syncscope/recorder/analysis/bandwidth.hpp>

#include "analysis/flow_windows.hpp"
#include "analysis/part_ledger.hpp"
#include "analysis/sent_packets.hpp"
#include "analysis/snapshot_split.hpp"
#include "analysis/survey.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include <algorithm>
#include <future>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kBatchSlices = 32;
constexpr Micros kSecond = std::chrono::seconds(1);

/// A flow while it is counted.
struct FlowTally {
    FlowTally(const Match& match, FlowKey key)
        : flow{key.first, key.second}, ends(match, key), sent(isStream(match, key.first)) {}

    Flow flow;
    FlowEnds ends;
    SentPackets sent;
    /// The last second asked about, and whether the sender has it and the seconds around it.
    std::pair<std::int64_t, bool> amidSender{INT64_MIN, false};
    bool playedUnrecorded = false; ///< Play arrived from a time that the sender did not record.
};

/// Where one direction's bytes went, either those that rates count or the others.
struct Account {
    PartLedger parts;
    SnapshotBytes snapshots;
};

class BandwidthMeter {
public:
    /// It adds to `doubtful` the seconds that it took for whole and finds not to be.
    BandwidthMeter(const Match& match, const BandwidthOptions& options, DoubtfulSeconds& doubtful)
        : match_(match), options_(options), doubtful_(doubtful),
          clients_(options.clients.begin(), options.clients.end()), split_(match) {
        result_.range = {std::max(options.range.first, match.range().first),
                         std::min(options.range.last, match.range().last)};
    }

    Bandwidth measure(const ConnectedTimes& connected) {
        const auto isWanted = [&](ClientId client) { return wanted(client); };
        for (auto& [key, windows] :
             layOutWindows(match_, connected, isWanted, result_.range, doubtful_)) {
            tallyOf(key.first, key.second).flow.windows = std::move(windows);
        }
        // What was sent must be known before what arrived, in each direction.
        readSides(SideRole::Client, true, false);
        readSides(SideRole::Server, true, true);
        readSides(SideRole::Client, false, true);
        result_.up.direction = Direction::Up;
        for (auto& [key, tally] : tallies_) {
            Flow& flow = tally.flow;
            if (!flow.windows.empty()) {
                const bool hasRate =
                    std::ranges::count(flow.windows, WindowState::Whole, &Window::state) > 0;
                flow.lowerBound |=
                    tally.ends.senders.empty() || (tally.playedUnrecorded && !hasRate);
                addToTotal(key.second == Direction::Down ? result_.down : result_.up, flow);
                result_.flows.push_back(std::move(flow));
            }
        }
        closeAccounts();
        return std::move(result_);
    }

private:
    [[nodiscard]] bool wanted(ClientId client) const {
        return clients_.empty() || clients_.contains(client);
    }

    Account& account(Direction direction, bool inRates) {
        return accounts_[(direction == Direction::Up ? 2 : 0) + (inRates ? 1 : 0)];
    }

    FlowTally& tallyOf(ClientId client, Direction direction) {
        const FlowKey key(client, direction);
        return tallies_.try_emplace(key, match_, key).first->second;
    }

    /// Whether all that arrives in a second was surely counted, or left out, at the sender.
    bool amidSender(FlowTally& tally, std::int64_t second) const {
        if (tally.amidSender.first != second) {
            const TimeRange around = widened(Window{second}.range(), kSecond, kSecond);
            tally.amidSender = {
                second, hasAllPackets(match_, tally.ends.senders, around, tally.flow.client)};
        }
        return tally.amidSender.second;
    }

    /// Whether amidSender() holds throughout the range, so that what a sender sent before the range
    /// need not be known.
    [[nodiscard]] bool settlesAllArrivals(const Side& sender) const {
        const TimeRange around = widened(result_.range, 2 * kSecond, 2 * kSecond);
        if (sender.info.role == SideRole::Client) {
            return match_.recorded(sender.id, RecordKind::Packet, around, sender.info.client);
        }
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
        return !amidSender(tally, secondOfTime(client.clock.toMatch(slice.start))) ||
               !amidSender(tally, secondOfTime(client.clock.toMatch(slice.end)));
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
            const bool atSender = isSender(side, packet.direction);
            const MatchTime time = side.clock.toMatch(packet.time);
            if (!(atSender ? sent : arrived) || !wanted(client) || !covers(side, time)) {
                continue;
            }
            const bool inRange = result_.range.contains(time);
            if (client == kNoClient && !atSender &&
                (packet.fate != Fate::Accepted || match_.sides().size() > 1)) {
                result_.strangerBytes += inRange ? packet.bytes : 0;
                continue;
            }
            FlowTally& tally = tallyOf(client, packet.direction);
            if (atSender) {
                tally.sent.add(packet, time);
            }
            if (inRange && (atSender || countsOnArrival(tally, packet, time)) &&
                (!options_.only || options_.only(client, packet, time))) {
                count(tally.flow, side, slice, packet, time);
            }
        }
    }

    bool countsOnArrival(FlowTally& tally, const Packet& packet, MatchTime time) {
        const std::int64_t second = secondOfTime(time);
        if (packet.fate == Fate::Duplicate || amidSender(tally, second)) {
            return false;
        }
        const bool isNew = !tally.sent.includes(packet, time);
        if (packet.purpose != Purpose::Play || (!isNew && packet.sequence)) {
            return isNew;
        }
        Flow& flow = tally.flow;
        const Window& window = windowAt(flow.windows, second);
        const bool isWhole = window.state == WindowState::Whole;
        // One that was in flight as the sender's record began says nothing of what that lacks.
        if (!hasAllPackets(match_, tally.ends.senders,
                           isNew ? TimeRange{time, time} : window.range(), flow.client)) {
            tally.playedUnrecorded |= isNew;
            flow.lowerBound |= isNew && isWhole;
            if (!isNew && isWhole) {
                doubtful_.emplace(FlowKey(flow.client, flow.direction), second);
            }
        }
        return isNew;
    }

    void count(Flow& flow, const Side& side, std::size_t slice, const Packet& packet,
               MatchTime time) {
        Window& window = windowAt(flow.windows, secondOfTime(time));
        window.bytes += packet.bytes;
        ++window.packets;
        // No game sees the headers of a stream, whatever it declares.
        flow.payloadOnly |= side.info.byteCounting == ByteCounting::Payload ||
                            side.info.transport != Transport::Udp;

        const bool isUpload = packet.purpose == Purpose::Upload;
        Account& own = account(packet.direction, window.state == WindowState::Whole && !isUpload);
        if (isUpload) {
            // Its headers too are the upload's, and its receiver knows no costs.
            window.uploadBytes += packet.bytes;
            ++window.uploadPackets;
            const Cost all{.part = Part::Upload, .bits = 8 * static_cast<float>(packet.bytes)};
            own.parts.add(packet.bytes, {&all, 1}, window);
        } else {
            ++flow.packetSizes[packet.bytes];
            result_.overAttributed += own.parts.add(packet.bytes, packet.costs, window) ? 0 : 1;
        }
        if (options_.splitSnapshots && packet.direction == Direction::Down) {
            const SnapshotSplit::Kind kind = split_.kindOf(side, slice, packet);
            own.snapshots.*kind += packet.bytes;
            window.fullSnapshotBytes +=
                kind == &SnapshotBytes::full ? static_cast<float>(packet.bytes) : 0;
        }
    }

    void closeAccounts() {
        for (const Direction direction : {Direction::Down, Direction::Up}) {
            auto parts = account(direction, true).parts.parts(match_.description(), direction);
            for (PartBytes& part : parts) {
                part.wholeBytes = part.bytes;
            }
            addParts(parts, account(direction, false).parts.parts(match_.description(), direction));
            std::ranges::stable_sort(parts, std::greater(), &PartBytes::bytes);
            result_.parts.insert(result_.parts.end(), parts.begin(), parts.end());
        }
        const SnapshotBytes& whole = account(Direction::Down, true).snapshots;
        const SnapshotBytes& rest = account(Direction::Down, false).snapshots;
        const SnapshotBytes all{whole.full + rest.full, whole.delta + rest.delta,
                                whole.other + rest.other};
        if (all.full + all.delta > 0) {
            result_.snapshots = all;
            result_.wholeSnapshots = whole;
        }
    }

    const Match& match_;
    const BandwidthOptions& options_;
    DoubtfulSeconds& doubtful_;
    std::set<ClientId> clients_;
    Bandwidth result_;
    std::map<FlowKey, FlowTally> tallies_;
    std::array<Account, 4> accounts_;
    SnapshotSplit split_;
    std::size_t slicesRead_ = 0;
};

} // namespace

Bandwidth measureBandwidth(const Match& match, const BandwidthOptions& options) {
    const ConnectedTimes own =
        options.connected == nullptr ? connectedTimes(match) : ConnectedTimes();
    const ConnectedTimes& connected = options.connected == nullptr ? own : *options.connected;
    DoubtfulSeconds doubtful;
    Bandwidth bandwidth = BandwidthMeter(match, options, doubtful).measure(connected);
    // Unnumbered packets at the ends of a clip show only now that a second is not whole.
    return doubtful.empty() ? std::move(bandwidth)
                            : BandwidthMeter(match, options, doubtful).measure(connected);
}

} // namespace syncscope::recorder
