#pragma once

// Infers the kinds, intent types and event types that a description leaves out.

#include "jsonl/field_survey.hpp"
#include "jsonl/json_records.hpp"

#include <set>

namespace syncscope::recorder {

class GameSurvey {
public:
    /// Takes a record of a side that is described as `game`. Its time and side must be taken.
    void add(JsonObject& line, RecordKind kind, std::size_t side, const Description& game);

    /// Fills the empty lists of the side's description, and the layouts that have no fields.
    /// `notes` gains what was assumed.
    void complete(JsonSide& side, const JsonUnits& units, std::vector<std::string>& notes) const;

private:
    struct Family {
        /// By name, which is empty where the input gave none.
        std::vector<std::pair<std::string, FieldSurvey>> layouts;
        bool hasNames = false; ///< Some are named by a string, and not by a number.
        std::set<std::size_t> sidesThatName;
        std::set<std::size_t> sidesThatDoNot;

        /// Null if `described` has its fields.
        FieldSurvey* find(std::optional<JsonValue> name, std::string_view list, std::size_t side,
                          const std::vector<Layout>& described);
        /// With what has no name in its place: in the only named layout, if that must be meant.
        [[nodiscard]] std::vector<std::pair<std::string, FieldSurvey>>
        named(std::string_view unnamed) const;
    };

    Family kinds_;
    Family intents_;
    Family events_;
};

} // namespace syncscope::recorder
