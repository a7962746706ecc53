#pragma once

#include "import/json_sides.hpp"
#include "jsonl/batch_joiner.hpp"

#include <syncscope/recorder/recording_writer.hpp>

namespace syncscope::recorder {

/// Writes the records of one settled side, as a piece of the recording.
class JsonSideWriter {
public:
    JsonSideWriter(LoggedSide& side, RecordingWriter& writer, JsonReading reading);
    JsonSideWriter(const JsonSideWriter&) = delete;
    JsonSideWriter& operator=(const JsonSideWriter&) = delete;

    /// The line's `record` and `side` must be taken.
    void add(JsonObject& line, RecordKind kind);
    /// Returns whether the side is complete.
    bool finish();

private:
    Time timeOfTick(std::optional<JsonValue> tick, RecordKind kind);

    LoggedSide& side_;
    RecordingWriter& writer_;
    JsonReading reading_;
    std::size_t piece_ = 0;
    BatchJoiner joiner_;
    Arena arena_;
    bool isFirst_ = true;

    // For a side that has only ticks.
    Time latest_;
    Time roundStart_;
    std::optional<double> firstTick_;
    std::optional<double> serverTick_;
};

} // namespace syncscope::recorder
