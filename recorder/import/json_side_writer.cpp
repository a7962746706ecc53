#include "import/json_side_writer.hpp"

#include "jsonl/json_rows.hpp"
#include "jsonl/line_kinds.hpp"

#include <fmt/format.h>

#include <utility>

namespace syncscope::recorder {

JsonSideWriter::JsonSideWriter(LoggedSide& side, RecordingWriter& writer, JsonReading reading)
    : side_(side), writer_(writer), reading_(reading),
      joiner_([this](const Record& record) { writer_.append(piece_, record); }) {
    Piece piece = side.match.piece;
    piece.info = side.json.info;
    piece_ = writer.addPiece(piece);
}

void JsonSideWriter::add(JsonObject& line, RecordKind kind) {
    arena_.clear();
    reading_.names.startRecord(piece_);
    if (std::exchange(isFirst_, false) && side_.match.client) {
        reading_.names.keyOf(NameSubject::Client, *side_.match.client);
    }
    const bool isEntity = kStateKinds.has(kind) && idOfEntityLine(line);
    const bool hasTick = line.has("tick") || line.has("render_tick");
    Time time;
    Record record = withinMember(nameOf(kind), [&] {
        if (const auto given = takeTime(line)) {
            time = given->inUnit(given->unit.value_or(side_.timeUnit));
        } else if (side_.survey.hasTimes() || kind == RecordKind::Packet) {
            const std::string& member = side_.survey.countMember();
            throw Error(fmt::format("'{}' is missing", member.empty() ? "time_us" : member));
        } else {
            time = timeOfTick(line.peek(line.has("tick") ? "tick" : "render_tick"), kind);
        }
        return readRecordMembers(line, kind, side_.json, reading_, arena_);
    });
    std::visit([&](auto& each) { each.time = time; }, record);
    for (NameEntry entry : reading_.names.entries()) {
        entry.time = time;
        joiner_.addName(entry);
    }
    if (!isEntity) {
        joiner_.add(record);
        return;
    }
    // Without a tick, only time tells an entity that joins the next batch from one in this.
    const double batchMicros = side_.survey.timePerBatch(kind).value_or(0) * side_.timeUnit;
    joiner_.addEntity(record, hasTick && kind != RecordKind::Frame
                                  ? std::nullopt
                                  : std::optional(fromSeconds(std::min(batchMicros / 2e6, 1.0))));
}

Time JsonSideWriter::timeOfTick(std::optional<JsonValue> tick, RecordKind kind) {
    const double rate = side_.json.info.description.tickRate;
    if (kind == RecordKind::Round && firstTick_) {
        latest_ = roundStart_ = latest_ + fromSeconds(1 / rate);
        firstTick_.reset();
        serverTick_.reset();
    }
    if (!tick || tick->isNull()) {
        if (kStateKinds.has(kind)) {
            throw Error(
                "it has neither a tick nor a time; add 'tick', or time_us, time_ms or time_s");
        }
        return latest_;
    }
    const double number = readReal(*tick);
    if (kind == RecordKind::ServerState) {
        if (serverTick_ && number < *serverTick_) {
            throw Error(
                fmt::format("tick {} comes after tick {}; put the lines in the order of "
                            R"(time, or write {{"record":"round"}} where the ticks restart)",
                            number, *serverTick_));
        }
        serverTick_ = number;
    }
    firstTick_ = firstTick_.value_or(number);
    const JsonTime since{"tick",
                         (number - *firstTick_) / rate + toSeconds(roundStart_.time_since_epoch())};
    return latest_ = std::max(latest_, since.inUnit(1e6));
}

bool JsonSideWriter::finish() {
    joiner_.finish();
    const bool isComplete = side_.hasEndLine || !(side_.match.endFollows || side_.isCut);
    if (!isComplete) {
        writer_.leaveUnended(piece_);
    }
    return isComplete;
}

} // namespace syncscope::recorder
