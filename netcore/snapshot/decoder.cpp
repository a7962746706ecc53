#include "snapshot/client_view.hpp"
#include "snapshot/frame_coder.hpp"

#include <syncscope/schema/view_hash.hpp>

namespace syncscope::netcore {

class SnapshotDecoder::State {
public:
    explicit State(SnapshotFormat format)
        : format_(std::move(format)), wire_(format_.wire()), view_(wire_) {}

    Decoded decode(Tick tick, std::span<const std::byte> payload) {
        Decoded decoded;
        if (payload.size() > kSplitHeaderBytes && payload[0] == kReservedFirstByte) {
            const auto part = std::to_integer<std::uint16_t>(payload[1]);
            const auto parts = std::to_integer<std::uint16_t>(payload[2]);
            if (part >= parts) {
                return decoded;
            }
            decoded.part = part;
            decoded.parts = parts;
            payload = payload.subspan(kSplitHeaderBytes);
        }
        // Differences of ticks must not overflow.
        if (magnitudeOf(tick.value) > INT64_MAX / 4) {
            return decoded;
        }
        auto frame = frames_.take();
        frame->tick = tick;
        frame->part = decoded.part;
        const std::optional<Tick> oldestBaseline = read(payload, *frame, decoded);
        if (decoded.outcome != DecodeOutcome::Applied) {
            frames_.recycle(std::move(frame));
            return decoded;
        }

        if (tick_ != tick) {
            appliedParts_ = 0;
            oldestBaseline_ = oldestBaseline;
        }
        oldestBaseline_ = std::min(oldestBaseline_, oldestBaseline);
        tick_ = tick;
        view_.apply(*frame);
        Tick horizon = frames_.horizon(tick - wire_.maxBaselineTicks, kMaxBaselines + kMaxParts);
        // Once a snapshot is whole, its oldest baseline is one that the server never steps back
        // from.
        if (++appliedParts_ == decoded.parts && decoded.parts < kMaxParts && oldestBaseline_) {
            horizon = std::max(horizon, *oldestBaseline_);
        }
        frames_.keep(std::move(frame));
        frames_.dropBefore(horizon);
        return decoded;
    }

    [[nodiscard]] std::optional<Tick> tick() const { return tick_; }
    [[nodiscard]] ClientView& view() { return view_; }

private:
    /// Sets the outcome and the baseline. Returns the oldest baseline, if every id had one.
    std::optional<Tick> read(std::span<const std::byte> bytes, SnapshotFrame& frame,
                             Decoded& decoded) const {
        RangeReader reader(bytes, wire_.settings.entropyCoding);
        FrameCoder coder(reader, wire_, frames_, frame, nullptr);
        coder.start(nullptr);
        if (tick_ && frame.tick < *tick_) {
            decoded.outcome = DecodeOutcome::Stale;
        } else if (frames_.find(frame.tick, frame.part) != nullptr) {
            decoded.outcome = DecodeOutcome::Duplicate;
        } else {
            const WalkStep unknown;
            while (!reader.failed() && coder.code(unknown)) {
                reader.require(!frame.isOverfull());
            }
            if (reader.finish() && hasRoomFor(frame)) {
                decoded.outcome = DecodeOutcome::Applied;
            }
        }
        decoded.baseline = coder.newestBaseline();
        return coder.oldestBaseline();
    }

    /// While parts are lost, the view holds entities that are gone, so it may outgrow a world.
    [[nodiscard]] bool hasRoomFor(const SnapshotFrame& frame) const {
        const std::span<const ViewEntity> entities = view_.entities();
        const auto place = [&](EntityId id) {
            return std::ranges::lower_bound(entities, id, {}, &ViewEntity::id);
        };
        const auto replaced = static_cast<std::size_t>(place(frame.end) - place(frame.first));
        return entities.size() - replaced + frame.entities.size() <= 4 * kMaxEntities;
    }

    SnapshotFormat format_;
    const WireFormat& wire_;
    FrameHistory frames_;
    ClientView view_;
    std::optional<Tick> tick_;
    int appliedParts_ = 0;               ///< Of that tick,
    std::optional<Tick> oldestBaseline_; ///< and their oldest baseline, if every id had one.
};

SnapshotDecoder::SnapshotDecoder(SnapshotFormat format)
    : state_(std::make_unique<State>(std::move(format))) {}
SnapshotDecoder::SnapshotDecoder(SnapshotDecoder&&) noexcept = default;
SnapshotDecoder& SnapshotDecoder::operator=(SnapshotDecoder&&) noexcept = default;
SnapshotDecoder::~SnapshotDecoder() = default;

Decoded SnapshotDecoder::decode(Tick tick, std::span<const std::byte> payload) {
    return state_->decode(tick, payload);
}

std::optional<Tick> SnapshotDecoder::tick() const {
    return state_->tick();
}

std::span<const ViewEntity> SnapshotDecoder::entities() const {
    return state_->view().entities();
}

const ViewEntity* SnapshotDecoder::find(EntityId id) const {
    const std::span<const ViewEntity> all = entities();
    const auto found = std::ranges::lower_bound(all, id, {}, &ViewEntity::id);
    return found != all.end() && found->id == id ? &*found : nullptr;
}

std::span<const Departure> SnapshotDecoder::departures() const {
    return state_->view().departures();
}

std::uint32_t SnapshotDecoder::viewHash() const {
    ViewHash hash;
    for (const ViewEntity& entity : entities()) {
        if (entity.updated) {
            hash.add(entity.id, entity.kind, entity.values);
        }
    }
    return hash.value();
}

ViewBatch SnapshotDecoder::batch() {
    return state_->view().batch();
}

} // namespace syncscope::netcore
