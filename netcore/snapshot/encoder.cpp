#include "snapshot/part_writer.hpp"
#include "snapshot/picture_coder.hpp"

#include <syncscope/schema/error.hpp>
#include <syncscope/schema/view_hash.hpp>

#include <fmt/core.h>

namespace syncscope::netcore {

class SnapshotEncoder::State {
public:
    explicit State(SnapshotFormat format)
        : format_(std::move(format)), wire_(format_.wire()), planner_(wire_), sheet_(wire_) {}

    std::span<const EncodedPart> encode(const SnapshotWorld& world,
                                        std::span<const Visible> visible,
                                        const EncodeOptions& options) {
        check(world, visible, options);
        baselines_.expire(world.tick() - wire_.maxBaselineTicks);
        planner_.plan(world, visible, options, baselines_);
        writeWithinBudget(world.tick(), options);
        planner_.commit();

        encoded_.clear();
        for (WrittenPart& part : std::span(parts_).first(partCount_)) {
            encoded_.push_back({.bytes = seal(part), .baseline = part.baseline});
            if (options.report) {
                listLeftOut(part, world);
                encoded_.back().viewHash = hashOf(*part.picture);
                encoded_.back().costs = part.costs;
                encoded_.back().leftOut = part.leftOut;
            }
            baselines_.album().keep(std::move(part.picture));
        }
        return encoded_;
    }

    void acknowledge(Tick tick, std::uint16_t part) { baselines_.acknowledge(tick, part); }

private:
    void check(const SnapshotWorld& world, std::span<const Visible> visible,
               const EncodeOptions& options) const {
        format_.requireRoom(options.roomBytes);
        if (const auto last = planner_.lastTick(); last && world.tick() <= *last) {
            throw Error(fmt::format("a snapshot of tick {} cannot follow one of tick {}",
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
        const PartSources sources{wire_, planner_, baselines_, options.report ? &sheet_ : nullptr,
                                  room};
        // Parts may be half empty, and there are only so many.
        const std::size_t budget = std::min(options.budgetBytes, kMaxParts * room / 2);
        for (std::size_t marginBytes = 0;; marginBytes = 2 * marginBytes + 1 + budget / 64) {
            const std::size_t bytes = writeParts(tick, sources);
            if (bytes <= budget ||
                !planner_.shed(static_cast<std::int64_t>(bytes - budget + marginBytes) *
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
            if (!part.picture) {
                part.picture = baselines_.album().take();
            }
            part.picture->tick = tick;
            part.picture->part = static_cast<std::uint16_t>(partCount_);
            part.picture->first = first;
            writePart(sources, part);
            bytes += part.codedBytes;
            first = part.picture->end;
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
        whole[1] = static_cast<std::byte>(part.picture->part);
        whole[2] = static_cast<std::byte>(partCount_);
        return whole;
    }

    std::span<Track> tracksFrom(EntityId first) {
        const std::span<Track> all = planner_.tracks();
        const auto idOf = [](const Track& track) { return track.stay.id; };
        return {std::ranges::lower_bound(all, first, {}, idOf), all.end()};
    }

    void listLeftOut(WrittenPart& part, const SnapshotWorld& world) {
        const Picture& picture = *part.picture;
        const EntityId end = picture.part + 1U == partCount_ ? kNoEntity : picture.end;
        const std::span<const WorldEntity> entities = world.entities();
        const std::span<const Track> tracks = tracksFrom(picture.first);
        auto track = tracks.begin();
        part.leftOut.clear();
        for (auto entity = std::ranges::lower_bound(entities, picture.first, {}, &WorldEntity::id);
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

    std::uint32_t hashOf(const Picture& picture) {
        ViewHash hash;
        for (const PictureEntity& entity : picture.entities) {
            if (!entity.held) {
                picture.expand(wire_, entity, row_.data());
                hash.add(entity.stay.id, entity.stay.kind,
                         std::span(row_).first(wire_.kinds[entity.stay.kind].blankRow.size()));
            }
        }
        return hash.value();
    }

    SnapshotFormat format_;
    const WireFormat& wire_;
    Planner planner_;
    Baselines baselines_;
    CostSheet sheet_;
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
