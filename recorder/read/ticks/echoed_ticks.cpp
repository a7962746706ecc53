// Places the ticks that a server only took from a client that counts its own.

#include "read/ticks/tick_adapters.hpp"
#include "read/ticks/tick_members.hpp"

namespace syncscope::recorder {
namespace {

/// A tick that a client names lies within this of the server's.
constexpr double kEchoReachSeconds = 3;

class EchoedTickAdapter final : public RecordAdapter {
public:
    EchoedTickAdapter(const Side& server, std::vector<EchoSource> clients)
        : clock_(server.clock), tickRate_(server.info.description.tickRate),
          clients_(std::move(clients)) {
        std::ranges::sort(clients_, {}, [](const EchoSource& each) {
            return std::pair(each.client, each.clock.toMatch(each.placed->slices.front()->start));
        });
    }

    void adapt(Record& record, Arena& /*arena*/) const override {
        const auto source = sourceOf(clientOf(record), timeOf(record));
        if (!source) {
            return;
        }
        const EchoedTicks echoed = source->client.plan.echoed;
        if (auto* intent = std::get_if<Intent>(&record)) {
            if (echoed.intent) {
                intent->tick = source->place(&PlacedSlice::predicted, intent->tick);
            }
            if (echoed.view) {
                intent->viewTick = source->placeView(intent->viewTick);
            }
        } else if (auto* ack = std::get_if<Ack>(&record); ack != nullptr && echoed.ack) {
            ack->ackedSnapshot = source->place(&PlacedSlice::heard, ack->ackedSnapshot);
        } else if (auto* rewind = std::get_if<Rewind>(&record)) {
            // The server may have turned the claim into its own ticks itself.
            const double claim = source->placeView(rewind->claimedTick).value_or(rewind->usedTick);
            const double asRecorded = std::abs(rewind->claimedTick - rewind->usedTick);
            if ((echoed.view || asRecorded > kEchoReachSeconds * tickRate_) &&
                asRecorded > std::abs(claim - rewind->usedTick)) {
                rewind->claimedTick = claim;
            }
        }
    }

    /// Intents in a client's count no longer stretch the range, and lie near the server's ticks.
    void adapt(SliceSummary& summary, Arena& /*arena*/) const override {
        const auto echoes = [](const EchoSource& each) { return each.placed->plan.echoed.intent; };
        if (!summary.ticks.empty() && summary.count(RecordKind::Intent) > 0 &&
            std::ranges::any_of(clients_, echoes)) {
            const std::int64_t margin = 1 + nearestTick(kEchoReachSeconds * tickRate_).value;
            summary.leastTick = summary.ticks.front().tick - margin;
            summary.greatestTick = summary.ticks.back().tick + margin;
        }
    }

    [[nodiscard]] std::uint64_t signature(const SliceSummary& slice) const override {
        Digest digest;
        for (const PlaySummary& play : slice.play) {
            for (const Time time : {slice.start, slice.end}) {
                if (const auto source = sourceOf(play.client, time)) {
                    const PlacedClient& client = source->client;
                    const EchoedTicks echoed = client.plan.echoed;
                    digest.add(client.offset.value_or(0), client.renderTicks, echoed.intent,
                               echoed.view, echoed.ack);
                    const auto [from, to] = slicesAround(client.slices, source->index);
                    for (std::size_t at = from; at < to && !client.offset; ++at) {
                        digest.add(client.slices[at]->signature);
                    }
                }
            }
        }
        return digest.value;
    }

private:
    /// A client's slice at the time of one of the server's records.
    struct Source {
        const PlacedClient& client;
        std::size_t index;

        [[nodiscard]] std::optional<Tick> place(std::vector<TickPair> PlacedSlice::* pairs,
                                                std::optional<Tick> own) const {
            if (!own || client.offset) {
                return own ? std::optional(*own - *client.offset) : std::nullopt;
            }
            const auto tick = throughPairs(client.slices, index, pairs, asNumber(*own));
            return tick ? std::optional(nearestTick(*tick)) : std::nullopt;
        }

        [[nodiscard]] std::optional<double> placeView(std::optional<double> own) const {
            if (own && client.offset) {
                return *own - static_cast<double>(*client.offset);
            }
            return own && client.renderTicks == RenderTicks::Stored
                       ? throughPairs(client.slices, index, &PlacedSlice::heard, *own)
                       : std::nullopt;
        }
    };

    [[nodiscard]] std::optional<Source> sourceOf(ClientId client, Time onServer) const {
        const MatchTime time = clock_.toMatch(onServer);
        std::optional<Source> found;
        for (const EchoSource& each :
             std::ranges::equal_range(clients_, client, {}, &EchoSource::client)) {
            const PlacedSlices& slices = each.placed->slices;
            const auto next =
                std::ranges::upper_bound(slices, each.clock.toSide(time), {},
                                         [](const auto& slice) { return slice->start; });
            if (!found || next != slices.begin()) {
                const auto index = std::max<std::ptrdiff_t>(next - slices.begin(), 1) - 1;
                found.emplace(Source{*each.placed, static_cast<std::size_t>(index)});
            }
        }
        return found;
    }

    ClockMap clock_;
    double tickRate_;
    std::vector<EchoSource> clients_;
};

} // namespace

std::shared_ptr<const RecordAdapter> echoedTicks(const Side& server,
                                                 std::vector<EchoSource> clients) {
    return std::make_shared<EchoedTickAdapter>(server, std::move(clients));
}

} // namespace syncscope::recorder
