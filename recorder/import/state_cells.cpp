#include "import/state_cells.hpp"

#include "analysis/progress_steps.hpp"
#include "store/unified_description.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/namer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace syncscope::recorder {
namespace {

class StateCellsReader {
public:
    StateCellsReader(std::span<StateTable* const> tables, const ImportOptions& options)
        : tables_(tables), options_(options) {}

    StateCells read() {
        findColumns();
        for (std::size_t table = 0; table < tables_.size(); ++table) {
            readTable(static_cast<std::uint16_t>(table));
        }
        if (!namesEntities_ && !numberOfName_.empty()) {
            renumberEntities();
        }
        for (CellColumn& column : cells_.columns) {
            column.byKind.resize(cells_.kinds.texts().size());
        }
        return std::move(cells_);
    }

private:
    /// A table's column for each of all columns, in rows of one layer.
    using Sources = std::vector<std::optional<std::size_t>>;

    /// What the server's rows have said of an entity.
    struct KnownEntity {
        std::vector<std::pair<Tick, std::uint16_t>> kindSince;
        ClientId owner = kNoClient;
    };

    void findColumns() {
        for (const StateTable* table : tables_) {
            for (std::size_t index = 0; index < table->reader.columns().size(); ++index) {
                const std::string name = table->fieldName(index);
                const auto isField = [&](RecordKind layer) { return table->isField(index, layer); };
                if (std::ranges::any_of(kTableLayers, isField) &&
                    std::ranges::count(cells_.columns, name, &CellColumn::name) == 0) {
                    cells_.columns.push_back(
                        {.name = name,
                         .isText = name == "name" || name == "label",
                         .isNumber = name == "x" || name == "y" || name == "z" || name == "yaw",
                         .isInEveryTable =
                             std::ranges::all_of(tables_, [&](const StateTable* each) {
                                 return each->reader.find(name).has_value();
                             })});
                }
            }
        }
        for (const std::string& name : options_.textColumns) {
            const auto found =
                std::ranges::find(cells_.columns, columnName(name), &CellColumn::name);
            if (found == cells_.columns.end() || found->isNumber) {
                throw UsageError(fmt::format(
                    "--text: the table has no field '{}' that could be text", excerpt(name)));
            }
            found->isText = true;
        }
    }

    [[nodiscard]] Sources sourcesIn(const StateTable& table, RecordKind layer) const {
        Sources sources(cells_.columns.size());
        for (std::size_t index = 0; index < table.reader.columns().size(); ++index) {
            if (table.isField(index, layer)) {
                sources[std::ranges::find(cells_.columns, table.fieldName(index),
                                          &CellColumn::name) -
                        cells_.columns.begin()] = index;
            }
        }
        return sources;
    }

    void readTable(std::uint16_t number) {
        StateTable& table = *tables_[number];
        TableReader& reader = table.reader;
        const std::size_t mostRows = kMaxStateCells / (cells_.columns.size() + 4);
        std::array<Sources, kTableLayers.size()> sources;
        std::ranges::transform(kTableLayers, sources.begin(),
                               [&](RecordKind layer) { return sourcesIn(table, layer); });
        unnamedClient_.reset();
        bool quoteSpansRows = false;
        bool mayBeCut = false;
        do {
            if (cells_.keys.size() % 4096 == 0) {
                advance(options_.progress, 0.6 * (number + reader.lines().progress().value_or(0)) /
                                               static_cast<double>(tables_.size()));
            }
            if (cells_.keys.size() == mostRows) {
                reader.fail(fmt::format("a table this wide may have {} rows; split it, or import "
                                        "JSON Lines, which has no such limit",
                                        withThousands(mostRows)));
            }
            if (!quoteSpansRows && reader.lines().lineNumber() > reader.lineNumber()) {
                quoteSpansRows = true;
                cells_.notes.push_back(fmt::format(
                    "{}, line {}: a quoted cell spans rows up to line {}, so they were read as "
                    "one; "
                    "if the quote is part of a name, put the cell in quotes and double it",
                    reader.lines().name(), reader.lineNumber(), reader.lines().lineNumber()));
            }
            mayBeCut = reader.lines().lacksFinalLineEnd();
            const RecordKind layer = table.layer();
            readRow(number, layer, sources[indexOfLayer(layer)]);
        } while (reader.next());
        if (mayBeCut) {
            cells_.notes.push_back(fmt::format("{} has no final line end, so it may be cut; check "
                                               "the last value of line {}",
                                               reader.lines().name(), cells_.keys.back().line));
        }
    }

    void readRow(std::uint16_t number, RecordKind layer, const Sources& sources) {
        StateTable& table = *tables_[number];
        Moment moment = table.moment(layer);
        moment.table = number;
        const EntityId entity = readEntity(table);
        const auto row = static_cast<std::uint32_t>(cells_.keys.size());
        const ClientId client = clientNamed(table.clientName(layer));
        readName(table, NameSubject::Entity, entity, cells_.entityNames);
        if (client != kNoClient) {
            readName(table, NameSubject::Client, client, cells_.clientNames);
        }
        const std::uint16_t kind = readKind(table, entity, moment);
        if (layer != RecordKind::ServerState) {
            moment.client = client != kNoClient ? client : unnamedClient(layer, entity);
        } else if (!table.standsAlone()) {
            KnownEntity& known = known_[entity];
            known.owner = client != kNoClient ? client : known.owner;
            if (known.kindSince.empty() || known.kindSince.back().second != kind) {
                known.kindSince.emplace_back(moment.tick.value_or(Tick()), kind);
            }
            if (const auto input = table.intent()) {
                cells_.inputs[row] = {client, *input};
            }
        }
        if (cells_.moments.empty() || cells_.moments.back() != moment) {
            cells_.moments.push_back(moment);
        }
        cells_.keys.push_back(
            {{entity, kind, table.rowFlags(),
              layer == RecordKind::Frame ? table.displayMode() : DisplayMode::None,
              layer == RecordKind::ReceivedState ? table.age() : 0},
             static_cast<std::uint32_t>(cells_.moments.size() - 1),
             row,
             static_cast<std::uint32_t>(table.reader.lineNumber())});
        for (std::size_t index = 0; index < sources.size(); ++index) {
            CellColumn& column = cells_.columns[index];
            if (sources[index]) {
                column.add(table.reader, *sources[index], kind,
                           table.standsAlone() ? nullptr : &column.digits[indexOfLayer(layer)]);
            } else {
                column.addAbsent();
            }
        }
    }

    EntityId readEntity(StateTable& table) {
        TableReader& reader = table.reader;
        const std::size_t column = table.entityColumn;
        const std::string_view text = reader.text(column);
        const EntityId entity{keyOfName(NameSubject::Entity, text)};
        if (isOwnKey(NameSubject::Entity, text)) {
            return entity;
        }
        if (reader.missing(column)) {
            reader.fail(column, "but each row needs an entity");
        }
        const auto [name, isNew] = cells_.entityNames.try_emplace(entity, text);
        if (!isNew) {
            return entity;
        }
        if (!isUtf8(text)) {
            reader.fail(column, "which is not UTF-8; name the file's encoding with --encoding");
        }
        // "12e3" is a string of hexadecimal digits. A spreadsheet writes "1.2E+04".
        const bool isHex = text.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos &&
                           text.find_first_of("eE") != std::string::npos;
        const auto number = isHex ? std::nullopt : reader.tryNumber(column);
        if (!number || !std::isfinite(number->real)) {
            namesEntities_ = true;
        } else if (number->real < 0) {
            numberOfName_[entity] = std::to_string(reader.integer(column));
        } else if (number->whole || text.find_first_not_of("0123456789") != std::string::npos) {
            numberOfName_[entity] = std::to_string(reader.unsignedInteger(column));
        }
        return entity;
    }

    template <class Id>
    void readName(StateTable& table, NameSubject subject, Id id,
                  std::unordered_map<Id, std::string>& names) {
        const std::string name = table.exportedName(subject);
        if (name.empty() || name == std::to_string(id.value)) {
            return;
        }
        const std::string& kept = names.try_emplace(id, name).first->second;
        if (kept != name && !std::exchange(toldOfNames_, true)) {
            cells_.notes.push_back(fmt::format(
                "{}, line {}: '{}' is a second name for '{}', and was left out; to keep the column "
                "as a field, rename it with --map",
                table.reader.lines().name(), table.reader.lineNumber(), excerpt(name),
                excerpt(kept)));
        }
    }

    /// Where all ids are numbers, "07" and "7.0" are 7.
    void renumberEntities() {
        std::unordered_map<EntityId, EntityId> renumbered;
        for (const auto& [written, digits] : numberOfName_) {
            const EntityId entity{keyOfName(NameSubject::Entity, digits)};
            renumbered[written] = entity;
            cells_.entityNames.erase(written);
            if (!isOwnKey(NameSubject::Entity, digits)) {
                cells_.entityNames[entity] = digits;
            }
        }
        for (RowKey& key : cells_.keys) {
            const auto found = renumbered.find(key.entity.id);
            key.entity.id = found == renumbered.end() ? key.entity.id : found->second;
        }
    }

    /// A table without kinds takes those of the server's table, and has none if that has none.
    std::uint16_t readKind(const StateTable& table, EntityId entity, const Moment& moment) {
        const bool isServer = moment.layer == RecordKind::ServerState;
        if (table.kindColumn && tables_[0]->kindColumn) {
            if (!table.reader.text(*table.kindColumn).empty()) {
                return cells_.kinds.numberOf(table.reader, *table.kindColumn, kMaxLayouts);
            }
            if (isServer) {
                table.reader.fail(*table.kindColumn, "but each row needs a kind");
            }
        }
        if (const auto known = isServer ? known_.end() : known_.find(entity);
            known != known_.end()) {
            std::uint16_t kind = known->second.kindSince.front().second;
            for (const auto& [since, later] : known->second.kindSince) {
                kind = since <= moment.tick ? later : kind;
            }
            return kind;
        }
        return cells_.kinds.texts().size() == 1 ? 0 : cells_.kinds.numberOf(kUnnamedKind);
    }

    ClientId clientNamed(const std::string& name) {
        if (name.empty()) {
            return kNoClient;
        }
        const ClientId client{static_cast<std::uint32_t>(keyOfName(NameSubject::Client, name))};
        if (!isOwnKey(NameSubject::Client, name)) {
            cells_.clientNames.try_emplace(client, name);
        }
        return client;
    }

    /// The first such table of each layer is of one client, the second of another, and so on.
    ClientId unnamedClient(RecordKind layer, EntityId entity) {
        if (!unnamedClient_) {
            const std::size_t place = unnamedTables_[indexOfLayer(layer)]++;
            if (place == unnamedClients_.size()) {
                const auto known = known_.find(entity);
                const bool isOwned = layer == RecordKind::PredictedState && known != known_.end() &&
                                     known->second.owner != kNoClient;
                unnamedClients_.push_back(isOwned
                                              ? known->second.owner
                                              : ClientId{static_cast<std::uint32_t>(place + 1)});
            }
            unnamedClient_ = unnamedClients_[place];
        }
        return *unnamedClient_;
    }

    std::span<StateTable* const> tables_;
    const ImportOptions& options_;
    StateCells cells_;
    std::unordered_map<EntityId, KnownEntity> known_;
    std::unordered_map<EntityId, std::string> numberOfName_; ///< For ids such as "07".
    bool namesEntities_ = false;
    bool toldOfNames_ = false;
    std::array<std::size_t, kTableLayers.size()> unnamedTables_{};
    std::vector<ClientId> unnamedClients_;
    std::optional<ClientId> unnamedClient_; ///< Of the table being read.
};

} // namespace

std::string StateCells::nameOf(EntityId entity) const {
    const auto found = entityNames.find(entity);
    return found == entityNames.end() ? std::to_string(entity.value) : found->second;
}

StateCells readStateCells(std::span<StateTable* const> tables, const ImportOptions& options) {
    return StateCellsReader(tables, options).read();
}

} // namespace syncscope::recorder
