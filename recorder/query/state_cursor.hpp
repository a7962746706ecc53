#pragma once

// A layer of state as a flat table, for SQL and CSV.

#include <syncscope/recorder/convert/query.hpp>
#include <syncscope/recorder/convert/state_filter.hpp>
#include <syncscope/recorder/text/json_writer.hpp>

namespace syncscope::recorder {

void writeJson(JsonWriter& json, const SqlValue& value);

/// A text whose words no side recorded comes as its key.
SqlValue sqlValueOfField(const Names& names, const Field& field, Value value);

/// The words of a text in lower case, each between spaces, whatever quotes and signs parted them.
std::string wordsOf(std::string_view text);

/// The columns of a layer: tick, entity and kind, the fields of all kinds, its own, and then the
/// names of its ids.
class StateColumns {
public:
    enum class Source : std::uint8_t {
        Tick,
        Entity,
        Kind,
        Field,
        AllFields, ///< As a JSON object.
        Flags,
        Time,
        Client,
        Epoch,
        Age,
        Intent,
        Replay,
        RenderTick,
        Mode,
        Round,
        EntityName,
        ClientName,
        ReferenceName, ///< Of the entity that a field refers to.
    };

    struct Column {
        std::string name;
        Source source = Source::Field;
        std::vector<std::optional<std::uint16_t>>
            slotOfKind; ///< For a field, or the name beside it.
    };

    StateColumns(const RowReader& rows, StateLayer layer);

    /// Where there are more than `most` columns, drops the fields that `sql` does not name, and
    /// adds one column with all of a row's fields.
    void narrowTo(std::size_t most, std::string_view sql);

    [[nodiscard]] const std::vector<Column>& all() const { return columns_; }

private:
    void addNameColumns(const RowReader& rows, StateLayer layer);

    std::vector<Column> columns_;
};

/// Walks the rows of a layer, round by round, side by side and each in order, one slice in memory
/// at a time.
class StateCursor {
public:
    StateCursor(Match match, StateLayer layer, StateFilter filter);

    /// Moves to the next row; false after the last.
    bool next();

    /// A column's field and its value in the current row; a null field if the kind lacks it.
    [[nodiscard]] std::pair<const Field*, Value> fieldAt(const StateColumns::Column& column) const;
    /// An id past 2^63 comes as the negative integer with the same bits, as in the SQL views. Text
    /// is valid until the next call.
    [[nodiscard]] SqlValue valueAt(const StateColumns::Column& column) const;
    /// The same for a row under any filter: SQLite joins the scans of an OR by it.
    [[nodiscard]] std::int64_t rowId();
    [[nodiscard]] double progress() const;

private:
    /// What the four kinds of batch have in common.
    struct Batch {
        Time time;
        Tick tick;
        ClientId client;
        Epoch epoch;
        std::optional<IntentSeq> intent;
        bool replay = false;
        std::optional<double> renderTick;
        std::span<const EntityRow> rows;
        std::span<const Value> values;
        std::int64_t firstRowId = 0;
    };

    struct SliceSpan {
        Match round;
        SideId side;
        std::size_t next = 0;
        std::size_t end = 0;
        std::size_t earlierSlices = 0; ///< The side's, in earlier rounds.
    };

    void addSpan(const Side& side, std::size_t earlierSlices);
    template <class R>
    void loadAs(SideId side, std::size_t slice);
    void load(SideId side, std::size_t slice);
    bool loadNextSlice();
    [[nodiscard]] std::string fieldsAsJson() const;
    [[nodiscard]] Tick tickOfFrame(SideId side, const Frame& frame) const;

    Match match_; ///< The round that it is in.
    StateLayer layer_;
    StateFilter filter_;
    std::vector<SliceSpan> spans_;
    std::size_t span_ = 0;
    std::size_t slicesLoaded_ = 0;
    std::size_t slices_ = 0;

    /// It reads only the filter's entity, until a row id needs the row's place among all.
    bool focused_ = filter_.entity.has_value();
    std::pair<SideId, std::size_t> loaded_; ///< The slice.
    std::size_t earlierSlices_ = 0;
    std::size_t rowsGiven_ = 0; ///< Of that slice.
    std::shared_ptr<const AnyBlock> held_;
    std::vector<Batch> batches_;
    std::size_t batch_ = 0;
    std::size_t nextRow_ = 0;
    std::size_t nextValue_ = 0;
    EntityView row_;
    mutable std::string text_; ///< Of the latest value that had to be put together.
};

} // namespace syncscope::recorder
