#include "read/client_identity.hpp"

#include "store/late_client.hpp"

#include <syncscope/schema/namer.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

template <class T>
std::optional<T> lesserOf(std::optional<T> first, std::optional<T> second) {
    return first && second ? std::min(first, second) : std::max(first, second);
}

void addUp(FlowSummary& sum, const FlowSummary& more) {
    sum.packets += more.packets;
    sum.unusable += more.unusable;
    sum.bytes += more.bytes;
    sum.firstSequence = lesserOf(sum.firstSequence, more.firstSequence);
    sum.lastSequence = std::max(sum.lastSequence, more.lastSequence);
}

void addUp(PlaySummary& sum, const PlaySummary& more) {
    sum.standIns += more.standIns;
    sum.corrections += more.corrections;
    sum.largestCorrection = std::max(sum.largestCorrection, more.largestCorrection);
    sum.frames += more.frames;
    sum.starvedFrames += more.starvedFrames;
    sum.leastBufferDepth = lesserOf(sum.leastBufferDepth, more.leastBufferDepth);
}

class ClientAdapter : public RecordAdapter {
public:
    explicit ClientAdapter(ClientId client) : client_(client) {}

    void adapt(Record& record, Arena& /*arena*/) const override { adoptClient(record, client_); }

    void adapt(SliceSummary& summary, Arena& arena) const override {
        summary.flows = adopted(summary.flows, arena, [](const FlowSummary& flow) {
            return std::tuple(flow.client, flow.epoch, flow.direction);
        });
        summary.play =
            adopted(summary.play, arena, [](const PlaySummary& play) { return play.client; });
    }

    [[nodiscard]] std::uint64_t signature(const SliceSummary& /*slice*/) const override {
        return client_.value;
    }

private:
    /// Adds what was counted for no client to the client's own entries.
    template <class T, class KeyOf>
    std::span<const T> adopted(std::span<const T> entries, Arena& arena, KeyOf keyOf) const {
        if (std::ranges::find(entries, kNoClient, &T::client) == entries.end()) {
            return entries;
        }
        std::vector<T> sums;
        for (T entry : entries) {
            entry.client = entry.client == kNoClient ? client_ : entry.client;
            const auto place = std::ranges::lower_bound(sums, keyOf(entry), {}, keyOf);
            if (place != sums.end() && keyOf(*place) == keyOf(entry)) {
                addUp(*place, entry);
            } else {
                sums.insert(place, entry);
            }
        }
        return arena.copy<T>(sums);
    }

    ClientId client_;
};

} // namespace

void identifyClients(MatchParts& match) {
    int unidentified = 0;
    for (Side& side : match.sides) {
        const JoinedSide& joined = match.indices[side.id.value].joined;
        if (std::ranges::none_of(joined.pieces, lacksClientId, &Piece::info)) {
            continue;
        }
        side.info.client = joined.client;
        if (joined.client == kNoClient) {
            const std::string name =
                ++unidentified == 1 ? "unidentified" : fmt::format("unidentified-{}", unidentified);
            const std::uint64_t key = keyOfName(NameSubject::Client, name);
            match.names.add({.subject = NameSubject::Client, .key = key, .text = name});
            side.info.client = {static_cast<std::uint32_t>(key)};
        }
        match.adapt(side.id, std::make_shared<ClientAdapter>(side.info.client));
    }
}

} // namespace syncscope::recorder
