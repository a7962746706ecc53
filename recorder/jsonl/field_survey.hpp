#pragma once

// Infers the fields of one kind or type from the values that it is given.

#include "jsonl/json_values.hpp"

#include <map>

namespace syncscope::recorder {

/// What an import's options say of the game's space.
struct JsonUnits {
    std::string position;
    std::optional<bool> yawInRadians;
};

/// The role that an imported field gets by its name, whatever its case and punctuation.
Role roleOfFieldName(std::string_view name);

class FieldSurvey {
public:
    /// Takes one row: the members that are not yet taken. Throws if there are too many fields.
    void add(const JsonObject& json);
    void merge(const FieldSurvey& other);

    [[nodiscard]] bool empty() const { return columns_.empty(); }

    /// In the order in which they first came. Only an entity's have roles. `notes` gains what the
    /// user should check.
    [[nodiscard]] std::vector<Field> fields(bool ofEntity, const JsonUnits& units,
                                            std::vector<std::string>& notes) const;

private:
    /// What a column has held, as bits.
    enum Seen : std::uint8_t {
        kBool = 1,
        kWhole = 2,
        kReal = 4,
        kHuge = 8,      ///< A whole number that only an unsigned one can hold.
        kDigits = 16,   ///< A string such as "007", which may be a name.
        kRealText = 32, ///< A string such as "1.50" or "nan".
        kWords = 64,    ///< Any other string.
        kQuaternion = 128,
    };

    struct Column {
        std::string name;
        unsigned seen = 0;
        std::size_t count = 1;
        double least = 0;
        double greatest = 0;
        std::uint64_t lastRow = 0;
    };

    void addMember(const std::string& path, JsonValue json);
    void addScalar(const std::string& path, JsonValue json);
    Column& column(const std::string& name, std::size_t count);
    static void addValue(Column& column, JsonValue json);
    static FieldType typeOf(const Column& column, Role role);

    std::vector<Column> columns_;
    std::map<std::string, std::size_t, std::less<>> byName_;
    std::size_t slots_ = 0;
    std::uint64_t rows_ = 0;
};

} // namespace syncscope::recorder
