#pragma once

// Steps as JSON: what a program is asked and answers, and what a repro file holds of each.

#include "jsonl/json_names.hpp"
#include "replay/step.hpp"

namespace syncscope::recorder::replay {

class StepWriter {
public:
    StepWriter(JsonWriter& json, const StepGame& game);

    /// These two write members of an object that the caller has opened.
    void request(const Step& step, std::span<const Value> start);
    void outcome(const Step& step);

    void row(const Layout& layout, std::span<const Value> values);
    void value(const Field& field, Value value);
    void entity(EntityId id);
    void client(ClientId id);

private:
    void body(const Body& body, std::span<const Value> state);
    void input(const StepInput& input);

    JsonWriter& json_;
    const StepGame& game_;
    FindWords findWords_;
};

/// A step of a repro file. It adds the names that it meets to the game's.
Step readStep(JsonValue json, StepGame& game, NameBook& book);

struct Answer {
    Row state;                ///< Absent in the fields that the program did not give.
    bool hadFraction = false; ///< An integer field was given with one, and is rounded here.
    bool skipped = false;
};

/// Throws an Error that says what is wrong with a line that should answer step `id`.
Answer readAnswer(JsonParser& parser, std::string_view line, std::uint64_t id, const Layout& kind);

} // namespace syncscope::recorder::replay
