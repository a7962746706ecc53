#include "server/world_history.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace syncscope::netcore {
namespace {

void copyEntity(const WorldFrame& from, std::size_t index, std::uint8_t flags, WorldFrame& to) {
    const EntityRow& row = from.rows[index];
    const WorldFrame::Place& place = from.places[index];
    const Row values =
        to.add({.id = row.id, .kind = row.kind, .flags = flags}, place.width, place.exposure);
    std::ranges::copy(from.valuesOf(index), values.begin());
}

} // namespace

void WorldFrame::clear() {
    rows.clear();
    places.clear();
    values.clear();
}

Row WorldFrame::add(const EntityRow& row, std::size_t width, const Exposure& exposure) {
    rows.push_back(row);
    places.push_back({values.size(), width, exposure});
    values.resize(values.size() + width);
    return Row(values).last(width);
}

std::optional<std::size_t> WorldFrame::find(EntityId id) const {
    const auto found = std::ranges::lower_bound(rows, id, {}, &EntityRow::id);
    if (found == rows.end() || found->id != id) {
        return std::nullopt;
    }
    return found - rows.begin();
}

std::optional<std::size_t> WorldFrame::findAlive(EntityId id) const {
    const auto index = find(id);
    return index && isAlive(*index) ? index : std::nullopt;
}

WorldHistory::WorldHistory(const GameModel& model, Micros length)
    : model_(model), frames_(std::max<std::int64_t>(model.wholeTicksIn(length), 1) + 1),
      blended_(model.maxKindWidth()) {
    teleported_.reserve(64);
}

Row WorldHistory::stage(std::uint16_t kind, EntityId id, const Exposure& exposure) {
    return staged_.add({.id = id, .kind = kind}, model_.kind(kind).width(), exposure);
}

void WorldHistory::sortStaged() {
    const auto idOf = [this](std::size_t index) { return staged_.rows[index].id; };
    order_.resize(staged_.rows.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, idOf);

    std::string fault;
    if (const auto twice = std::ranges::adjacent_find(order_, {}, idOf); twice != order_.end()) {
        fault = fmt::format("entity {} was published twice in one tick", idOf(*twice).value);
    } else if (!order_.empty() && idOf(order_.back()) == kNoEntity) {
        fault = "an entity was published with the reserved id kNoEntity";
    } else if (order_.size() > kMaxEntities) {
        fault =
            fmt::format("{} entities were published; the limit is {}", order_.size(), kMaxEntities);
    }
    if (!fault.empty()) {
        staged_.clear();
        throw Error(fault);
    }
}

const WorldFrame& WorldHistory::commit() {
    sortStaged();
    const WorldFrame& before = frames_[newest_.value % frames_.size()];
    ++newest_;
    WorldFrame& frame = frames_[newest_.value % frames_.size()];
    frame.clear();

    std::size_t old = 0;
    const auto removeUpTo = [&](EntityId id) {
        for (; old < before.rows.size() && before.rows[old].id < id; ++old) {
            if (before.isAlive(old)) {
                copyEntity(before, old, EntityRow::kRemoved, frame);
            }
        }
    };
    for (const std::size_t index : order_) {
        const EntityRow& row = staged_.rows[index];
        const Exposure& exposure = staged_.places[index].exposure;
        removeUpTo(row.id);
        const bool known = old < before.rows.size() && before.rows[old].id == row.id;
        const bool lives = known && before.isAlive(old) && before.rows[old].kind == row.kind;
        old += known ? 1 : 0;

        std::uint8_t flags = 0;
        if (!lives || exposure.spawned) {
            flags = EntityRow::kSpawned;
        } else if (exposure.teleported || std::ranges::count(teleported_, row.id) > 0) {
            flags = EntityRow::kTeleported;
        }
        copyEntity(staged_, index, flags, frame);
    }
    removeUpTo(kNoEntity);
    staged_.clear();
    teleported_.clear();
    return frame;
}

Tick WorldHistory::oldest() const {
    return std::max(Tick{}, newest_ - (std::ssize(frames_) - 1));
}

const WorldFrame* WorldHistory::frameAt(double tick) const {
    if (!(tick >= static_cast<double>(oldest().value) &&
          tick < static_cast<double>(newest_.value + 1))) {
        return nullptr;
    }
    return &frames_[static_cast<std::size_t>(tick) % frames_.size()];
}

std::optional<std::uint16_t> WorldHistory::kindAt(double tick, EntityId id) const {
    const WorldFrame* frame = frameAt(tick);
    const auto index = frame != nullptr ? frame->findAlive(id) : std::nullopt;
    return index ? std::optional(frame->rows[*index].kind) : std::nullopt;
}

std::optional<ConstRow> WorldHistory::rowAt(double tick, EntityId id, std::uint16_t kind) {
    if (kindAt(tick, id) != kind) {
        return std::nullopt;
    }
    const WorldFrame& frame = *frameAt(tick);
    const ConstRow from = frame.valuesOf(*frame.find(id));
    const WorldFrame* next = frameAt(tick + 1);
    const auto later = next != nullptr ? next->find(id) : std::nullopt;
    // Every flag is a break in the path: a removal, a new life or a teleport.
    if (!later || next->rows[*later].flags != 0) {
        return from;
    }
    const Row result = Row(blended_).first(from.size());
    std::ranges::copy(from, result.begin());
    model_.kind(kind).blend(result, next->valuesOf(*later), tick - std::floor(tick));
    return result;
}

} // namespace syncscope::netcore
