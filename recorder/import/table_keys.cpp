#include "import/table_keys.hpp"

#include "jsonl/json_values.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <cmath>
#include <regex>

namespace syncscope::recorder {
namespace {

/// With the microseconds in each one's unit. The first that a table has is its clock.
constexpr std::array<std::pair<std::string_view, double>, 5> kTimeColumns{
    {{"time_us", 1}, {"time_ms", 1e3}, {"time_s", 1e6}, {"seconds", 1e6}, {"time", 1e6}}};

TableReader readerOfStates(LineReader lines, const ImportOptions& options) {
    try {
        TableOptions wanted{
            {{"tick"}, {"entity"}, {"x"}, {"y"}}, options.renames, options.decimalMark};
        for (const auto& [name, unit] : kTimeColumns) {
            wanted.required[0].emplace_back(name);
        }
        return {std::move(lines), wanted};
    } catch (const Error& error) {
        const bool lacksColumn =
            std::string_view(error.what()).find(" column") != std::string_view::npos;
        throw Error(error.what() +
                    std::string(lacksColumn ? "; if the table uses other names, give them with "
                                              "--map OURS=THEIRS"
                                            : ""));
    }
}

std::optional<RecordKind> layerNamed(std::string_view name) {
    const auto found = std::ranges::find(kTableLayerNames, lowerCase(name));
    return found == kTableLayerNames.end()
               ? std::nullopt
               : std::optional(kTableLayers[found - kTableLayerNames.begin()]);
}

/// A client's table is of its predictions, unless its name says otherwise.
std::optional<RecordKind> layerInFileName(const std::string& name) {
    for (std::size_t layer = 1; layer < kTableLayers.size(); ++layer) {
        if (name.find(kTableLayerNames[layer]) != std::string::npos) {
            return kTableLayers[layer];
        }
    }
    const bool isServer = name.find("server") != std::string::npos;
    if (isServer == (name.find("client") != std::string::npos)) {
        return std::nullopt;
    }
    return isServer ? RecordKind::ServerState : RecordKind::PredictedState;
}

/// "3" for "client_03.csv".
std::string clientInFileName(const std::string& name) {
    static const std::regex numbered("client[-_ ]?0*([0-9]{1,9})([^0-9]|$)");
    std::smatch found;
    return std::regex_search(name, found, numbered) ? found.str(1) : "";
}

} // namespace

std::size_t indexOfLayer(RecordKind layer) {
    return std::ranges::find(kTableLayers, layer) - kTableLayers.begin();
}

StateTable::StateTable(LineReader lines, const ImportOptions& options, bool isOnlyInput)
    : reader(readerOfStates(std::move(lines), options)), entityColumn(*reader.find("entity")),
      kindColumn(reader.find("kind")), flagsColumn(reader.find("row_flags")),
      tick_(reader.find("tick")), layer_(reader.find("layer")), client_(reader.find("client")),
      epoch_(reader.find("epoch")), intent_(reader.find("intent")), replay_(reader.find("replay")),
      age_(reader.find("age")), renderTick_(reader.find("render_tick")),
      mode_(reader.find("display_mode")) {
    for (std::size_t column = 0; column < reader.columns().size(); ++column) {
        if (reader.columns()[column].empty() && column > 0) {
            reader.fail(fmt::format("column {} has no name", column + 1));
        }
        if (!isUtf8(reader.columns()[column])) {
            reader.fail("the header is not UTF-8; name the file's encoding with --encoding");
        }
    }
    for (const auto& [name, unit] : kTimeColumns) {
        if (!time_ && reader.find(name)) {
            time_ = reader.find(name);
            microsPerUnit_ = unit;
        }
    }
    if (!reader.next()) {
        reader.fail("the table has no rows after its header");
    }
    chooseLayer(options, isOnlyInput);
    standsAlone_ =
        isOnlyInput && options.matchId.empty() && !layer_ && layerOfAll_ == RecordKind::ServerState;
    timeIsOptional_ = standsAlone_ && tick_ && options.tickRate;
    if (standsAlone_) {
        client_ = intent_ = std::nullopt;
    }
    entityName_ = findNameColumn("entity_name");
    clientName_ = client_ ? findNameColumn("client_name") : std::nullopt;
}

/// Only in a table such as `export` writes, which adds `_of_id` while a field has the name.
std::optional<std::size_t> StateTable::findNameColumn(std::string name) const {
    std::optional<std::size_t> column;
    for (; kindColumn && flagsColumn && reader.find(name); name += "_of_id") {
        column = reader.find(name);
    }
    return column;
}

void StateTable::chooseLayer(const ImportOptions& options, bool isOnlyInput) {
    const std::string name =
        lowerCase(std::filesystem::path(reader.lines().name()).filename().string());
    clientOfAll_ = options.client.empty() ? clientInFileName(name) : options.client;
    // A game may have a field of this name, such as a collision layer.
    if (layer_ && !layerNamed(reader.text(*layer_))) {
        assumption_ = fmt::format("{}: column 'layer' was read as a field, since '{}' is not "
                                  "server, received, predicted or displayed",
                                  reader.lines().name(), excerpt(reader.text(*layer_)));
        layer_.reset();
    }
    if (layer_) {
        return;
    }
    const bool hasCompany = !isOnlyInput || !options.matchId.empty();
    const auto byName = hasCompany ? layerInFileName(name) : std::nullopt;
    const auto shown = layerByColumns() ? layerByColumns() : byName;
    const bool isTold =
        options.layer && (isOnlyInput || !shown ||
                          (shown != RecordKind::ServerState && shown == byName &&
                           name.find(kTableLayerNames[indexOfLayer(*shown)]) == std::string::npos));
    layerOfAll_ = isTold ? *options.layer : shown.value_or(RecordKind::ServerState);
    if (!isTold && layerOfAll_ != RecordKind::ServerState) {
        assumption_ = fmt::format("{} was read as a client's {} state", reader.lines().name(),
                                  kTableLayerNames[indexOfLayer(layerOfAll_)]);
    }
}

/// As `export --layer` writes them.
std::optional<RecordKind> StateTable::layerByColumns() const {
    if (!client_ || !epoch_ || !reader.find("time_us")) {
        return std::nullopt;
    }
    return renderTick_ && mode_ ? std::optional(RecordKind::Frame)
           : intent_ && replay_ ? std::optional(RecordKind::PredictedState)
           : age_               ? std::optional(RecordKind::ReceivedState)
                                : std::nullopt;
}

RecordKind StateTable::layer() const {
    const auto named = layer_ ? layerNamed(reader.text(*layer_)) : layerOfAll_;
    if (!named) {
        reader.fail(*layer_, "but a layer is server, received, predicted or displayed");
    }
    return *named;
}

bool StateTable::isGiven(std::optional<std::size_t> column) const {
    return column && !reader.missing(*column);
}

std::optional<Time> StateTable::time() {
    if (!time_ || (tick_ && reader.missing(*time_))) {
        return std::nullopt;
    }
    const auto number = reader.tryNumber(*time_);
    if (number && std::abs(number->real * microsPerUnit_) < static_cast<double>(kMaxMagnitude)) {
        const auto whole = number->toInteger();
        return Time(Micros(whole ? *whole * std::llround(microsPerUnit_)
                                 : std::llround(number->real * microsPerUnit_)));
    }
    if (!timeIsOptional_) {
        reader.fail(*time_, "but it needs a number: seconds, or in a column named time_ms or "
                            "time_us, that unit");
    }
    return std::nullopt;
}

std::uint32_t StateTable::smallNumber(std::optional<std::size_t> column) {
    const std::uint64_t number = isGiven(column) ? reader.unsignedInteger(*column) : 0;
    if (number > UINT32_MAX) {
        reader.fail(*column, fmt::format("but the limit is {}", UINT32_MAX));
    }
    return static_cast<std::uint32_t>(number);
}

Moment StateTable::moment(RecordKind layer) {
    Moment moment{.layer = layer, .time = time()};
    // In a table of several sides, a client may leave its ticks empty.
    if (tick_ && (isGiven(tick_) || !moment.time)) {
        moment.tick = Tick{reader.integer(*tick_)};
        if (moment.tick->value > kMaxMagnitude || moment.tick->value < -kMaxMagnitude) {
            reader.fail(*tick_, "which is too far from 0 for a tick");
        }
    }
    if (layer != RecordKind::ServerState) {
        moment.epoch = {smallNumber(epoch_)};
    }
    if (layer == RecordKind::Frame && isGiven(renderTick_)) {
        moment.renderTick = reader.number(*renderTick_);
    }
    if (layer == RecordKind::PredictedState) {
        moment.intent = intent();
        if (replay_) {
            const std::string word = isGiven(replay_) ? lowerCase(reader.text(*replay_)) : "0";
            moment.replay = word == "1" || word == "true";
            if (!*moment.replay && word != "0" && word != "false") {
                reader.fail(*replay_, "but it needs 0, 1, true or false");
            }
        }
    }
    return moment;
}

std::string StateTable::clientName(RecordKind layer) {
    if (!isGiven(client_)) {
        return layer == RecordKind::ServerState ? "" : clientOfAll_;
    }
    if (!isUtf8(reader.text(*client_))) {
        reader.fail(*client_, "which is not UTF-8; name the file's encoding with --encoding");
    }
    return std::string(reader.text(*client_));
}

std::string StateTable::exportedName(NameSubject subject) {
    const auto column = subject == NameSubject::Entity ? entityName_ : clientName_;
    const std::string_view name = column ? reader.text(*column) : "";
    if (!isUtf8(name)) {
        reader.fail(*column, "which is not UTF-8; name the file's encoding with --encoding");
    }
    const bool isEscapedFormula = name.starts_with('\'') && name.find_first_of("=+-@", 1) == 1;
    return std::string(name.substr(isEscapedFormula ? 1 : 0));
}

std::optional<IntentSeq> StateTable::intent() {
    return isGiven(intent_) ? std::optional(IntentSeq{reader.integer(*intent_)}) : std::nullopt;
}

std::uint32_t StateTable::age() {
    return smallNumber(age_);
}

DisplayMode StateTable::displayMode() const {
    const std::string word = isGiven(mode_) ? lowerCase(reader.text(*mode_)) : "none";
    for (auto mode = 0; mode <= static_cast<int>(DisplayMode::Held); ++mode) {
        if (nameOf(static_cast<DisplayMode>(mode)) == word) {
            return static_cast<DisplayMode>(mode);
        }
    }
    reader.fail(*mode_, "but it takes predicted, interpolated, extrapolated, smoothed or held");
}

std::uint8_t StateTable::rowFlags() const {
    std::string words = isGiven(flagsColumn) ? lowerCase(reader.text(*flagsColumn)) : "";
    unsigned flags = 0;
    for (std::size_t bit = 0; bit < rowFlagNames().size() && !words.empty(); ++bit) {
        if (const std::size_t at = words.find(rowFlagNames()[bit]); at != std::string::npos) {
            words.erase(at, rowFlagNames()[bit].size());
            flags |= 1U << bit;
        }
    }
    if (!trimmed(words).empty()) {
        reader.fail(*flagsColumn, "but it takes only spawned, removed and teleported");
    }
    return static_cast<std::uint8_t>(flags);
}

bool StateTable::isField(std::size_t column, RecordKind layer) const {
    using enum RecordKind;
    const bool isKey = reader.columns()[column].empty() || column == tick_ ||
                       column == entityColumn || column == kindColumn || column == flagsColumn ||
                       column == layer_ || column == intent_ || column == entityName_ ||
                       column == clientName_ || (column == time_ && !timeIsOptional_) ||
                       (layer != ServerState && (column == client_ || column == epoch_)) ||
                       (layer == ReceivedState && column == age_) ||
                       (layer == PredictedState && column == replay_) ||
                       (layer == Frame && (column == renderTick_ || column == mode_));
    return !isKey && !(layer_ && (column == replay_ || column == epoch_));
}

std::string StateTable::fieldName(std::size_t column) const {
    const std::string& name = reader.columns()[column];
    const std::string stem = name.substr(0, name.rfind("_field"));
    const auto key = name == stem + "_field" && !standsAlone_ ? reader.find(stem) : std::nullopt;
    return key && !layer_ && !isField(*key, layerOfAll_) ? stem : name;
}

} // namespace syncscope::recorder
