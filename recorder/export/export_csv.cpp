#include <syncscope/recorder/convert/export.hpp>

#include "analysis/progress_steps.hpp"
#include "query/state_cursor.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/rounds.hpp>
#include <syncscope/recorder/text/table.hpp>

namespace syncscope::recorder {
namespace {

using Source = StateColumns::Source;

void appendStateCell(std::string& line, const StateCursor& cursor,
                     const StateColumns::Column& column) {
    const SqlValue value = cursor.valueAt(column);
    const Field* field = column.source == Source::Field ? cursor.fieldAt(column).first : nullptr;
    const auto* integer = std::get_if<std::int64_t>(&value);
    if (const auto* text = std::get_if<std::string_view>(&value)) {
        appendCsvCell(line, *text);
    } else if (integer != nullptr && (column.source == Source::Entity ||
                                      (field != nullptr && field->type == FieldType::Entity))) {
        line += std::to_string(static_cast<std::uint64_t>(*integer));
    } else if (integer != nullptr && field != nullptr && field->type == FieldType::Bool) {
        line += *integer != 0 ? "true" : "false";
    } else {
        line += textOf(value);
    }
}

} // namespace

std::uint64_t exportStates(const Match& match, StateLayer layer, const StateFilter& filter,
                           OutputFile& out, const Progress& progress) {
    std::vector<StateColumns::Column> columns = StateColumns(match.rows(), layer).all();
    const bool hasNames = std::ranges::any_of(match.whole().sides(), [](const Side& side) {
        return recordCounts(side)[static_cast<std::size_t>(RecordKind::Name)] > 0;
    });
    // Without names, their columns would only repeat the ids.
    std::erase_if(columns, [&](const auto& each) {
        return !hasNames &&
               (each.source == Source::EntityName || each.source == Source::ClientName ||
                each.source == Source::ReferenceName);
    });
    std::erase_if(columns, [&](const auto& each) {
        return each.source == Source::Round && !hasSeveralRounds(match);
    });
    // The server's table is the one that import reads, where time follows from the tick. Ticks that
    // start again need their times.
    std::erase_if(columns, [&](const auto& each) {
        return layer == StateLayer::Server && each.source == Source::Time &&
               !hasSeveralRounds(match);
    });
    std::vector<std::string> names;
    for (const auto& column : columns) {
        names.push_back(column.name);
    }
    std::string text = csvLine(names);
    std::uint64_t rows = 0;
    for (StateCursor cursor(match, layer, filter); cursor.next();) {
        for (const auto& column : columns) {
            appendStateCell(text, cursor, column);
            text += &column == &columns.back() ? '\n' : ',';
        }
        if (++rows % 1024 == 0) {
            advance(progress, cursor.progress());
            out.write(text);
            text.clear();
        }
    }
    out.write(text);
    return rows;
}

} // namespace syncscope::recorder
