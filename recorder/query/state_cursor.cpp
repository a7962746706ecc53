#include "query/state_cursor.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/names.hpp>

#include <cmath>
#include <utility>

namespace syncscope::recorder {
namespace {

using Source = StateColumns::Source;

/// A frame's tick is that of its render time if this lies so near the frame's own time. The bound
/// is what lets a range of ticks be found without reading every frame.
constexpr Micros kRenderLag = std::chrono::seconds(12);
constexpr Micros kRenderLead = std::chrono::seconds(2);

constexpr std::array<std::string_view, 8> kFlagWords{"",
                                                     "spawned",
                                                     "removed",
                                                     "spawned removed",
                                                     "teleported",
                                                     "spawned teleported",
                                                     "removed teleported",
                                                     "spawned removed teleported"};

} // namespace

SqlValue sqlValueOfField(const Names& names, const Field& field, Value value) {
    if (value.isAbsent()) {
        return {};
    }
    if (field.type == FieldType::Text) {
        const auto words = value.bits == 0 ? "" : names.find(NameSubject::Text, value.bits);
        return words ? SqlValue(*words) : SqlValue(value.asInteger());
    }
    if (field.isReal()) {
        return std::isnan(value.asReal()) ? SqlValue() : SqlValue(value.asReal());
    }
    if (value.isAbsent() || (field.type == FieldType::Entity && value.asEntity() == kNoEntity)) {
        return {};
    }
    if (field.type == FieldType::Enum && value.bits < field.enumerants.size()) {
        return std::string_view(field.enumerants[value.bits]);
    }
    return value.asInteger();
}

StateCursor::StateCursor(Match match, StateLayer layer, StateFilter filter)
    : match_(std::move(match)), layer_(layer), filter_(std::move(filter)) {
    const Match all = match_;
    std::vector<std::size_t> earlierSlices(all.sides().size());
    for (const Round& round : all.rounds()) {
        match_ = all.round(round.number);
        for (const Side& side : match_.sides()) {
            addSpan(side, earlierSlices[side.id.value]);
            earlierSlices[side.id.value] += side.slices.size();
        }
    }
}

void StateCursor::addSpan(const Side& side, std::size_t earlierSlices) {
    const bool isServer = side.info.role == SideRole::Server;
    if (isServer != (layer_ == StateLayer::Server) ||
        (!isServer && !filter_.clients.empty() &&
         std::ranges::count(filter_.clients, side.info.client) == 0)) {
        return;
    }
    std::pair<std::size_t, std::size_t> found{0, side.slices.size()};
    if (filter_.ticks && layer_ == StateLayer::Displayed) {
        const auto timeNear = [&](Tick tick) {
            const auto far = std::array{match_.tickAt(match_.range().first - std::chrono::hours(1)),
                                        match_.tickAt(match_.range().last + std::chrono::hours(1))};
            return match_.timeOfTick(std::clamp(static_cast<double>(tick.value), far[0], far[1]));
        };
        found = match_.slicesIn(side.id, TimeRange{timeNear(filter_.ticks->first - 1) - kRenderLead,
                                                   timeNear(filter_.ticks->last + 1) + kRenderLag});
    } else if (filter_.ticks) {
        found = match_.slicesIn(side.id, *filter_.ticks);
    }
    if (found.first < found.second) {
        spans_.push_back({match_, side.id, found.first, found.second, earlierSlices});
        slices_ += found.second - found.first;
    }
}

Tick StateCursor::tickOfFrame(SideId side, const Frame& frame) const {
    const MatchTime time = match_.side(side).clock.toMatch(frame.time);
    if (frame.renderTick && *frame.renderTick >= match_.tickAt(time - kRenderLag) &&
        *frame.renderTick <= match_.tickAt(time + kRenderLead)) {
        return {static_cast<std::int64_t>(std::floor(*frame.renderTick))};
    }
    return wholeTickAt(match_, time);
}

template <class R>
void StateCursor::loadAs(SideId side, std::size_t slice) {
    const auto block =
        (focused_ ? match_.focusedOn(*filter_.entity) : match_).withStrays().block<R>(side, slice);
    held_ = block;
    // There are at most 2^12 sides, of 2^25 slices, of 2^26 rows.
    auto rowId = static_cast<std::int64_t>(
        (std::uint64_t{side.value} << 25 | (earlierSlices_ + slice)) << 26);
    for (const R& record : block->records) {
        Batch batch{
            .time = record.time, .rows = record.rows, .values = record.values, .firstRowId = rowId};
        rowId += std::ssize(record.rows);
        if constexpr (std::is_same_v<R, Frame>) {
            batch.tick = tickOfFrame(side, record);
            batch.renderTick = record.renderTick;
        } else {
            batch.tick = record.tick;
        }
        if constexpr (!std::is_same_v<R, ServerState>) {
            batch.client = match_.side(side).info.client;
            batch.epoch = record.epoch;
        }
        if constexpr (std::is_same_v<R, PredictedState>) {
            batch.intent = record.intent;
            batch.replay = record.replay;
        }
        if (!filter_.ticks || filter_.ticks->contains(batch.tick)) {
            batches_.push_back(batch);
        }
    }
}

void StateCursor::load(SideId side, std::size_t slice) {
    static constexpr std::array kLoaders{
        &StateCursor::loadAs<ServerState>, &StateCursor::loadAs<ReceivedState>,
        &StateCursor::loadAs<PredictedState>, &StateCursor::loadAs<Frame>};
    batches_.clear();
    batch_ = nextRow_ = nextValue_ = rowsGiven_ = 0;
    loaded_ = {side, slice};
    (this->*kLoaders[static_cast<std::size_t>(layer_)])(side, slice);
}

bool StateCursor::loadNextSlice() {
    if (span_ == spans_.size()) {
        return false;
    }
    SliceSpan& span = spans_[span_];
    match_ = span.round;
    earlierSlices_ = span.earlierSlices;
    load(span.side, span.next++);
    span_ += span.next == span.end ? 1 : 0;
    ++slicesLoaded_;
    return true;
}

bool StateCursor::next() {
    do {
        for (; batch_ < batches_.size(); ++batch_, nextRow_ = nextValue_ = 0) {
            const Batch& batch = batches_[batch_];
            while (nextRow_ < batch.rows.size()) {
                const EntityRow& row = batch.rows[nextRow_++];
                row_ = {&row, batch.values.subspan(nextValue_, match_.rows().width(row.kind))};
                nextValue_ += row_.values.size();
                if (!filter_.entity || row.id == *filter_.entity) {
                    ++rowsGiven_;
                    return true;
                }
            }
        }
    } while (loadNextSlice());
    return false;
}

std::int64_t StateCursor::rowId() {
    if (std::exchange(focused_, false)) {
        const std::size_t given = rowsGiven_;
        load(loaded_.first, loaded_.second);
        while (rowsGiven_ < given && next()) {
        }
    }
    return batches_[batch_].firstRowId + static_cast<std::int64_t>(nextRow_);
}

std::pair<const Field*, Value> StateCursor::fieldAt(const StateColumns::Column& column) const {
    const std::uint16_t kind = row_.row->kind;
    if (kind >= column.slotOfKind.size() || !column.slotOfKind[kind]) {
        return {};
    }
    const std::uint16_t slot = *column.slotOfKind[kind];
    return {&match_.rows().slotsOfKind(kind)[slot].field, row_.values[slot]};
}

std::string StateCursor::fieldsAsJson() const {
    JsonWriter json(JsonWriter::Style::OneLine);
    json.object([&] {
        const auto& slots = match_.rows().slotsOfKind(row_.row->kind);
        for (std::size_t slot = 0; slot < slots.size(); ++slot) {
            json.key(slots[slot].name);
            writeJson(json, sqlValueOfField(match_.names(), slots[slot].field, row_.values[slot]));
        }
    });
    return json.text().substr(0, json.text().size() - 1); // Without its line end.
}

SqlValue StateCursor::valueAt(const StateColumns::Column& column) const {
    const Batch& batch = batches_[batch_];
    const auto kept = [&](std::string text) { return std::string_view(text_ = std::move(text)); };
    switch (column.source) {
    case Source::Tick:
        return batch.tick.value;
    case Source::Entity:
        return static_cast<std::int64_t>(row_.row->id.value);
    case Source::Kind:
        return std::string_view(match_.description().kinds[row_.row->kind].name);
    case Source::Flags:
        return kFlagWords[row_.row->flags % kFlagWords.size()];
    case Source::Time:
        return batch.time.time_since_epoch().count();
    case Source::Client:
        return std::int64_t{batch.client.value};
    case Source::Epoch:
        return std::int64_t{batch.epoch.value};
    case Source::Age:
        return std::int64_t{row_.row->age};
    case Source::Intent:
        return batch.intent ? SqlValue(batch.intent->value) : SqlValue();
    case Source::Replay:
        return std::int64_t{batch.replay ? 1 : 0};
    case Source::RenderTick:
        return batch.renderTick ? SqlValue(*batch.renderTick) : SqlValue();
    case Source::Mode:
        return nameOf(row_.row->mode);
    case Source::Round:
        return static_cast<std::int64_t>(match_.rounds().front().number);
    case Source::AllFields:
        return kept(fieldsAsJson());
    case Source::EntityName:
        return kept(match_.names().of(row_.row->id));
    case Source::ClientName:
        return kept(match_.names().of(batch.client));
    case Source::Field:
    case Source::ReferenceName:
        break;
    }
    const auto [field, value] = fieldAt(column);
    const SqlValue plain =
        field == nullptr ? SqlValue() : sqlValueOfField(match_.names(), *field, value);
    return column.source == Source::ReferenceName && plain != SqlValue()
               ? kept(match_.names().of(value.asEntity()))
               : plain;
}

double StateCursor::progress() const {
    return static_cast<double>(slicesLoaded_) /
           static_cast<double>(std::max<std::size_t>(slices_, 1));
}

} // namespace syncscope::recorder
