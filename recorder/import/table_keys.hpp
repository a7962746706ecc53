#pragma once

// The columns of a table that say whose state a row is and when, as opposed to its fields.

#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/recorder/text/table_reader.hpp>

#include <array>

namespace syncscope::recorder {

/// The layers, each as the kind of its records, and what users call them.
inline constexpr std::array kTableLayers{RecordKind::ServerState, RecordKind::ReceivedState,
                                         RecordKind::PredictedState, RecordKind::Frame};
inline constexpr std::array<std::string_view, 4> kTableLayerNames{"server", "received", "predicted",
                                                                  "displayed"};

std::size_t indexOfLayer(RecordKind layer);

/// What the rows of one batch share.
struct Moment {
    RecordKind layer = RecordKind::ServerState;
    std::uint16_t table = 0;
    ClientId client = kNoClient;
    Epoch epoch;
    std::optional<Tick> tick;
    std::optional<Time> time;
    std::optional<IntentSeq> intent;
    std::optional<bool> replay;
    std::optional<double> renderTick;

    friend bool operator==(const Moment&, const Moment&) = default;
};

/// A table of state, at one of its rows.
class StateTable {
public:
    /// Reads up to the first row. `isOnlyInput` says that no other file is imported with it.
    StateTable(LineReader lines, const ImportOptions& options, bool isOnlyInput);

    /// The layer of the row.
    [[nodiscard]] RecordKind layer() const;
    /// The row's moment, without its table and client.
    Moment moment(RecordKind layer);
    /// The client that the row, the options or the file's name give; empty if none does.
    [[nodiscard]] std::string clientName(RecordKind layer);
    /// The words that `export` wrote beside the row's entity or client; empty if there are none.
    [[nodiscard]] std::string exportedName(NameSubject subject);
    /// The row's input number.
    std::optional<IntentSeq> intent();
    std::uint32_t age();
    [[nodiscard]] DisplayMode displayMode() const;
    [[nodiscard]] std::uint8_t rowFlags() const;

    /// Whether a column is a field in rows of a layer.
    [[nodiscard]] bool isField(std::size_t column, RecordKind layer) const;
    /// The field's name. `export` writes a field `age` as `age_field`.
    [[nodiscard]] std::string fieldName(std::size_t column) const;

    /// It is a server's table that no other side will join.
    [[nodiscard]] bool standsAlone() const { return standsAlone_; }
    /// What was assumed about it, for the user to check; empty if it said all itself.
    [[nodiscard]] const std::string& assumption() const { return assumption_; }

    TableReader reader;
    const std::size_t entityColumn;
    const std::optional<std::size_t> kindColumn;
    const std::optional<std::size_t> flagsColumn;

private:
    void chooseLayer(const ImportOptions& options, bool isOnlyInput);
    [[nodiscard]] std::optional<RecordKind> layerByColumns() const;
    [[nodiscard]] std::optional<std::size_t> findNameColumn(std::string name) const;
    [[nodiscard]] bool isGiven(std::optional<std::size_t> column) const;
    std::optional<Time> time();
    std::uint32_t smallNumber(std::optional<std::size_t> column);

    std::optional<std::size_t> tick_, time_, layer_, client_, epoch_, intent_, replay_, age_,
        renderTick_, mode_, entityName_, clientName_;
    double microsPerUnit_ = 1;
    RecordKind layerOfAll_ = RecordKind::ServerState;
    std::string clientOfAll_;
    bool standsAlone_ = false;
    /// The ticks and their rate are given, so the time column may be any field of the game's.
    bool timeIsOptional_ = false;
    std::string assumption_;
};

} // namespace syncscope::recorder
