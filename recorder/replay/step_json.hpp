#pragma once

// Steps as JSON: what a program is asked and answers, and what a repro file holds of each.

#include "jsonl/json_fields.hpp"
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

/// Reads a program's answers, whose state may nest as a row of JSON Lines may.
class AnswerReader {
public:
    explicit AnswerReader(const Description& game);
    AnswerReader(const AnswerReader&) = delete;
    AnswerReader& operator=(const AnswerReader&) = delete;

    /// Throws an Error that says what is wrong with a line that should answer step `id`.
    Answer read(std::string_view line, std::uint64_t id, std::uint16_t kind);

private:
    Value readOne(JsonValue given, const Field& field);

    const Description& game_;
    JsonParser parser_;
    std::vector<FieldsReader> kinds_;
    UnknownMembers passedOver_;
    NameBook book_; ///< These two are of the answer that is being read.
    bool hadFraction_ = false;
};

} // namespace syncscope::recorder::replay
