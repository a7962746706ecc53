// Writes the sides that some tables of state hold.

#include "analysis/progress_steps.hpp"
#include "import/importers.hpp"
#include "import/table_batches.hpp"
#include "import/table_fields.hpp"
#include "store/unified_description.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/namer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace syncscope::recorder {
namespace {

/// A life starts where an entity was not in the batch before, and ends where it is not in the next.
void markLives(std::span<const TableBatch> batches) {
    for (std::size_t index = 1; index < batches.size(); ++index) {
        const std::span<RowKey> before = batches[index - 1].rows;
        auto old = before.begin();
        for (RowKey& key : batches[index].rows) {
            EntityRow& row = key.entity;
            const auto endsFirst = [&](const EntityRow& other) {
                return other.id < row.id || (other.id == row.id && other.kind != row.kind);
            };
            for (; old != before.end() && endsFirst(old->entity); ++old) {
                old->entity.flags |= EntityRow::kRemoved;
            }
            if (old != before.end() && old->entity.id == row.id) {
                ++old;
            } else {
                row.flags |= EntityRow::kSpawned;
            }
        }
        for (; old != before.end(); ++old) {
            old->entity.flags |= EntityRow::kRemoved;
        }
    }
}

/// From 2001 on, in microseconds. No machine has been running for so long.
bool isUnixTime(Time time) {
    return time.time_since_epoch() > std::chrono::seconds(1'000'000'000) &&
           time.time_since_epoch() < std::chrono::seconds(10'000'000'000);
}

class StateTablesImport {
public:
    StateTablesImport(std::span<StateTable* const> tables, RecordingWriter& writer,
                      const ImportOptions& options)
        : tables_(tables), writer_(writer), options_(options),
          cells_(readStateCells(tables, options)), fields_(cells_, options),
          all_(batchesOf(cells_, tables, options.tickRate)) {}

    Imported write(const std::string& name) {
        SideInfo info{.matchId = options_.matchId.empty() ? newMatchId(name) : options_.matchId,
                      .description = {.name = name,
                                      .tickRate = all_.tickRate,
                                      .kinds = fields_.kinds(),
                                      .map = {.up = options_.up}},
                      .buildLabel = options_.buildLabel,
                      .settings = {{kImportedFromSetting, "table"}}};
        findPlayers();
        std::size_t sides = 0;
        for (std::span<const BatchSeries> rest = all_.series; !rest.empty(); ++sides) {
            const auto end = std::ranges::find_if(rest, [&](const BatchSeries& each) {
                return each.batches[0].moment.client != rest[0].batches[0].moment.client;
            });
            writeSide(info, {rest.begin(), end});
            rest = {end, rest.end()};
        }
        const std::size_t rows = cells_.keys.size();
        return {tables_[0]->standsAlone()
                    ? fmt::format("{} in {}", counted(rows, "row"),
                                  counted(all_.series[0].batches.size(), "tick"))
                    : fmt::format("{} of {}", counted(rows, "row"), counted(sides, "side")),
                std::move(cells_.notes)};
    }

private:
    /// A client that predicts just one entity plays it.
    void findPlayers() {
        for (const BatchSeries& series : all_.series) {
            for (const TableBatch& batch : series.batches) {
                if (batch.moment.layer == RecordKind::PredictedState && batch.rows.size() == 1) {
                    playerOf_[batch.rows[0].entity.id] = batch.moment.client;
                }
            }
        }
    }

    void writeSide(SideInfo info, std::span<const BatchSeries> layers) {
        std::vector<const TableBatch*> batches;
        for (const BatchSeries& series : layers) {
            const Moment& first = series.batches[0].moment;
            if (series.hasTimes != layers[0].hasTimes) {
                throw Error(tables_[first.table]->reader.lines().name() +
                            ": the tables of one client must all have a time column, or none");
            }
            if (first.layer == RecordKind::ServerState && !tables_[first.table]->flagsColumn) {
                markLives(series.batches);
            }
            info.supplies.add(first.layer);
            info.client = first.client;
            info.role = first.client == kNoClient ? SideRole::Server : SideRole::Client;
            // A frame has no tick of its own.
            if (!series.hasTicks && !first.renderTick &&
                (first.layer != RecordKind::Frame || layers.size() == 1)) {
                info.tickSource = TickSource::None;
            }
            for (const TableBatch& batch : series.batches) {
                batches.push_back(&batch);
            }
        }
        if (layers.size() > 1) {
            std::ranges::stable_sort(batches, {},
                                     [](const auto* each) { return each->moment.time; });
        }
        const Time start = *batches[0]->moment.time;
        piece_ = writer_.addPiece({.info = info,
                                   .startedUnix = isUnixTime(start)
                                                      ? std::optional(start.time_since_epoch())
                                                      : std::nullopt});
        named_.clear();
        nameClient(start, info.client);
        for (const TableBatch* batch : batches) {
            writeBatch(*batch);
            written_ += batch->rows.size();
            advance(options_.progress, 0.6 + 0.4 * static_cast<double>(written_) /
                                                 static_cast<double>(cells_.keys.size()));
        }
    }

    void nameClient(Time time, ClientId client) {
        if (const auto name = cells_.clientNames.find(client); name != cells_.clientNames.end()) {
            writer_.append(piece_,
                           NameEntry{time, NameSubject::Client, client.value, name->second});
        }
    }

    void writeBatch(const TableBatch& batch) {
        const Moment& at = batch.moment;
        rows_.clear();
        values_.clear();
        for (const RowKey& key : batch.rows) {
            fields_.append(key, rows_, values_);
            const auto name = cells_.entityNames.find(key.entity.id);
            if (name != cells_.entityNames.end() && named_.insert(name->first).second) {
                writer_.append(piece_, NameEntry{*at.time, NameSubject::Entity, name->first.value,
                                                 name->second});
            }
            if (const auto input = cells_.inputs.find(key.row); input != cells_.inputs.end()) {
                writeInput(at, key.entity.id, input->second);
            }
        }
        writer_.append(piece_, recordOf(at));
    }

    /// A table shows only the last input of each tick, so the side does not supply these records.
    void writeInput(const Moment& at, EntityId entity, InputOfRow input) {
        if (const auto player = playerOf_.find(entity);
            input.client == kNoClient && player != playerOf_.end()) {
            input.client = player->second;
        }
        if (input.client == kNoClient) {
            if (playerOf_.empty() && !std::exchange(toldOfOwners_, true)) {
                cells_.notes.emplace_back("the server's intent column was left out, as it needs a "
                                          "client column, or the clients' tables beside it");
            }
            return;
        }
        const auto [last, isFirst] = lastInputs_.try_emplace(input.client, input.last);
        if (isFirst) {
            nameClient(*at.time, input.client);
        }
        if (std::exchange(last->second, input.last) != input.last || isFirst) {
            writer_.append(piece_, IntentApplied{.time = *at.time,
                                                 .client = input.client,
                                                 .tick = *at.tick,
                                                 .sequence = input.last});
        }
    }

    [[nodiscard]] Record recordOf(const Moment& at) const {
        switch (at.layer) {
        case RecordKind::ReceivedState:
            return ReceivedState{*at.time, at.client, at.epoch, *at.tick, rows_, values_};
        case RecordKind::PredictedState:
            return PredictedState{*at.time,  at.client,  at.epoch, *at.tick,
                                  at.intent, *at.replay, rows_,    values_};
        case RecordKind::Frame:
            return Frame{.time = *at.time,
                         .client = at.client,
                         .epoch = at.epoch,
                         .renderTick = at.renderTick,
                         .rows = rows_,
                         .values = values_};
        default:
            return ServerState{*at.time, *at.tick, rows_, values_};
        }
    }

    std::span<StateTable* const> tables_;
    RecordingWriter& writer_;
    const ImportOptions& options_;
    StateCells cells_;
    const TableFields fields_;
    const TableBatches all_;
    std::unordered_map<EntityId, ClientId> playerOf_;
    std::unordered_map<ClientId, IntentSeq> lastInputs_;
    bool toldOfOwners_ = false;
    std::size_t written_ = 0;
    // Of the side being written.
    std::size_t piece_ = 0;
    std::unordered_set<EntityId> named_;
    std::vector<EntityRow> rows_;
    std::vector<Value> values_;
};

void checkTables(std::span<StateTable* const> tables, const ImportOptions& options) {
    for (const auto& [theirs, ours] : options.renames) {
        if (std::ranges::none_of(tables, [&](const StateTable* table) {
                return table->reader.find(columnName(ours)).has_value();
            })) {
            throw UsageError(fmt::format("--map: {} has no column '{}'",
                                         tables[0]->reader.lines().name(), excerpt(theirs)));
        }
    }
    if (tables.size() > 1 && tables[1]->layer() == RecordKind::ServerState) {
        throw UsageError(fmt::format(
            "{} and {} were both read as the server's; give a client's table a column 'layer' that "
            "says predicted, received or displayed, or put 'client' in its file's name",
            tables[0]->reader.lines().name(), tables[1]->reader.lines().name()));
    }
    if (!options.client.empty() && tables[0]->standsAlone()) {
        throw UsageError(
            "--client needs a client's layer: --layer received, predicted or displayed");
    }
}

} // namespace

Imported importStateTables(std::vector<LineReader> inputs, const std::string& name,
                           RecordingWriter& writer, const ImportOptions& options) {
    if (inputs.size() > kMaxPieces) {
        throw UsageError(fmt::format("import at most {} tables at a time", kMaxPieces));
    }
    std::deque<StateTable> opened;
    std::vector<StateTable*> tables;
    std::vector<std::string> assumptions;
    for (LineReader& lines : inputs) {
        tables.push_back(&opened.emplace_back(std::move(lines), options, inputs.size() == 1));
        if (!tables.back()->assumption().empty()) {
            assumptions.push_back(tables.back()->assumption());
        }
    }
    std::ranges::stable_sort(tables, {}, [](const StateTable* table) {
        return std::pair(table->layer() != RecordKind::ServerState,
                         table->layer() != RecordKind::PredictedState);
    });
    checkTables(tables, options);
    Imported imported = StateTablesImport(tables, writer, options).write(name);
    imported.notes.insert(imported.notes.begin(), assumptions.begin(), assumptions.end());
    return imported;
}

} // namespace syncscope::recorder
