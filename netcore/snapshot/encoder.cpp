#include "snapshot/frame_coder.hpp"
#include "snapshot/part_writer.hpp"

#include <syncscope/schema/error.hpp>
#include <syncscope/schema/view_hash.hpp>

#include <fmt/format.h>

namespace syncscope::netcore {

class SnapshotEncoder::State {
public:
    explicit State(SnapshotFormat format)
        : format_(std::move(format)), wire_(format_.wire()), prioritiser_(wire_),
          accounting_(wire_) {}

    std::span<const EncodedPart> encode(const SnapshotWorld& world,
                                        std::span<const Visible> visible,
                                        const EncodeOptions& options) {
        check(world, visible, options);
        baselines_.expire(world.tick() - wire_.maxBaselineTicks);
        prioritiser_.plan(world, visible, options, baselines_);
        writeWithinBudget(world.tick(), options);
        prioritiser_.commit();

        encoded_.clear();
        for (WrittenPart& part : std::span(parts_).first(partCount_)) {
            encoded_.push_back({.bytes = seal(part), .baseline = part.baseline});
            if (options.report) {
                listLeftOut(part, world);
                encoded_.back().viewHash = hashOf(*part.frame);
                encoded_.back().costs = part.costs;
                encoded_.back().leftOut = part.leftOut;
            }
            baselines_.frames().keep(std::move(part.frame));
        }
        return encoded_;
    }

    void acknowledge(Tick tick, std::uint16_t part) { baselines_.acknowledge(tick, part); }

private:
    void check(const SnapshotWorld& world, std::span<const Visible> visible,
               const EncodeOptions& options) const {
        format_.requireRoom(options.roomBytes);
        if (const auto last = prioritiser_.lastTick(); last && world.tick() <= *last) {
            throw Error(fmt::format("cannot encode tick {} after tick {}: ticks must increase",
                                    world.tick().value, last->value));
        }
        std::size_t least = 0;
        for (const Visible& seen : visible) {
            if (seen.entity < least || seen.entity >= world.entities().size() ||
                seen.access > Access::Owner) {
                throw Error(fmt::format("the snapshot of tick {}: visible entity number {} is out "
                                        "of order or range",
                                        world.tick().value, seen.entity));
            }
            least = seen.entity + 1;
        }
    }

    /// What an entity takes is known only once it is written, so this writes, sheds and repeats.
    void writeWithinBudget(Tick tick, const EncodeOptions& options) {
        const std::size_t room = std::min<std::size_t>(options.roomBytes, UINT16_MAX);
        const PartSources sources{wire_, prioritiser_, baselines_,
                                  options.report ? &accounting_ : nullptr, room};
        // Parts may be half empty, and there are only so many.
        const std::size_t budget = std::min(options.budgetBytes, kMaxParts * room / 2);
        for (std::size_t marginBytes = 0;; marginBytes = 2 * marginBytes + 1 + budget / 64) {
            const std::size_t bytes = writeParts(tick, sources);
            if (bytes <= budget ||
                !prioritiser_.shed(static_cast<std::int64_t>(bytes - budget + marginBytes) *
                                   kEighthsPerByte)) {
                return;
            }
        }
    }

    std::size_t writeParts(Tick tick, const PartSources& sources) {
        std::size_t bytes = 0;
        EntityId first;
        for (partCount_ = 0; first != kNoEntity && partCount_ < kMaxParts; ++partCount_) {
            if (parts_.size() == partCount_) {
                parts_.emplace_back();
            }
            WrittenPart& part = parts_[partCount_];
            if (!part.frame) {
                part.frame = baselines_.frames().take();
            }
            part.frame->tick = tick;
            part.frame->part = static_cast<std::uint16_t>(partCount_);
            part.frame->first = first;
            writePart(sources, part);
            bytes += part.codedBytes;
            first = part.frame->end;
        }
        for (Track& track : tracksFrom(first)) {
            track.outcome = Coverage::Budget;
            track.savableEighths = 0;
        }
        return bytes + (partCount_ > 1 ? partCount_ * kSplitHeaderBytes : 0);
    }

    std::span<const std::byte> seal(WrittenPart& part) const {
        const auto whole = std::span(part.buffer).first(kSplitHeaderBytes + part.codedBytes);
        if (partCount_ == 1) {
            return whole.subspan(kSplitHeaderBytes);
        }
        whole[0] = kReservedFirstByte;
        whole[1] = static_cast<std::byte>(part.frame->part);
        whole[2] = static_cast<std::byte>(partCount_);
        return whole;
    }

    std::span<Track> tracksFrom(EntityId first) {
        const std::span<Track> all = prioritiser_.tracks();
        const auto idOf = [](const Track& track) { return track.stay.id; };
        return {std::ranges::lower_bound(all, first, {}, idOf), all.end()};
    }

    void listLeftOut(WrittenPart& part, const SnapshotWorld& world) {
        const SnapshotFrame& frame = *part.frame;
        const EntityId end = frame.part + 1U == partCount_ ? kNoEntity : frame.end;
        const std::span<const WorldEntity> entities = world.entities();
        const std::span<const Track> tracks = tracksFrom(frame.first);
        auto track = tracks.begin();
        part.leftOut.clear();
        for (auto entity = std::ranges::lower_bound(entities, frame.first, {}, &WorldEntity::id);
             entity != entities.end() && entity->id < end; ++entity) {
            while (track != tracks.end() && track->stay.id < entity->id) {
                ++track;
            }
            const bool seen =
                track != tracks.end() && track->stay.id == entity->id && !track->removed;
            const Coverage coverage = seen ? track->outcome : Coverage::Fog;
            if (coverage != Coverage::Sent) {
                part.leftOut.push_back({entity->id, coverage});
            }
        }
    }

    std::uint32_t hashOf(const SnapshotFrame& frame) {
        ViewHash hash;
        for (const FrameEntity& entity : frame.entities) {
            if (!entity.held) {
                frame.expand(wire_, entity, row_.data());
                hash.add(entity.stay.id, entity.stay.kind,
                         std::span(row_).first(wire_.kinds[entity.stay.kind].blankRow.size()));
            }
        }
        return hash.value();
    }

    SnapshotFormat format_;
    const WireFormat& wire_;
    Prioritiser prioritiser_;
    Baselines baselines_;
    BitAccounting accounting_;
    std::vector<WrittenPart> parts_; ///< The first `partCount_` are in use.
    std::size_t partCount_ = 0;
    std::vector<EncodedPart> encoded_;
    std::array<Value, kMaxSlots> row_;
};

SnapshotEncoder::SnapshotEncoder(SnapshotFormat format)
    : state_(std::make_unique<State>(std::move(format))) {}
SnapshotEncoder::SnapshotEncoder(SnapshotEncoder&&) noexcept = default;
SnapshotEncoder& SnapshotEncoder::operator=(SnapshotEncoder&&) noexcept = default;
SnapshotEncoder::~SnapshotEncoder() = default;

std::span<const EncodedPart> SnapshotEncoder::encode(const SnapshotWorld& world,
                                                     std::span<const Visible> visible,
                                                     const EncodeOptions& options) {
    return state_->encode(world, visible, options);
}

void SnapshotEncoder::acknowledge(Tick tick, std::uint16_t part) {
    state_->acknowledge(tick, part);
}

} // namespace syncscope::netcore
