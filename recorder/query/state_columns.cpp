#include "query/state_cursor.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

namespace syncscope::recorder {
namespace {

std::vector<StateColumns::Column> ownColumnsOf(StateLayer layer) {
    using Source = StateColumns::Source;
    std::vector<StateColumns::Column> columns{{"row_flags", Source::Flags},
                                              {"time_us", Source::Time}};
    if (layer != StateLayer::Server) {
        columns.insert(columns.end(), {{"client", Source::Client}, {"epoch", Source::Epoch}});
    }
    if (layer == StateLayer::Received) {
        columns.push_back({"age", Source::Age});
    } else if (layer == StateLayer::Predicted) {
        columns.insert(columns.end(), {{"intent", Source::Intent}, {"replay", Source::Replay}});
    } else if (layer == StateLayer::Displayed) {
        columns.insert(columns.end(),
                       {{"render_tick", Source::RenderTick}, {"display_mode", Source::Mode}});
    }
    return columns;
}

} // namespace

std::string wordsOf(std::string_view text) {
    std::string words = " ";
    for (const char letter : lowerCase(text) + " ") {
        const auto code = static_cast<unsigned char>(letter);
        if (code >= 0x80 || std::isalnum(code) != 0 || letter == '_') {
            words += letter;
        } else if (words.back() != ' ') {
            words += ' ';
        }
    }
    return words;
}

StateColumns::StateColumns(const RowReader& rows, StateLayer layer)
    : columns_{{"tick", Source::Tick}, {"entity", Source::Entity}, {"kind", Source::Kind}} {
    const std::vector<Column> own = ownColumnsOf(layer);
    // SQL tells names apart without regard to case. A name that is taken gets a suffix.
    std::map<std::string, std::size_t> columnOfName;
    for (const std::vector<Column>* fixed : {&std::as_const(columns_), &own}) {
        for (const Column& column : *fixed) {
            columnOfName[column.name] = 0;
        }
    }
    const auto kinds = static_cast<std::uint16_t>(rows.kindCount());
    for (std::uint16_t kind = 0; kind < kinds; ++kind) {
        const auto width = static_cast<std::uint16_t>(rows.width(kind));
        for (std::uint16_t slot = 0; slot < width; ++slot) {
            for (std::string name = rows.slotsOfKind(kind)[slot].name;; name += "_field") {
                const auto [place, isNew] =
                    columnOfName.try_emplace(lowerCase(name), columns_.size());
                if (isNew) {
                    columns_.push_back({name});
                }
                Column& column = columns_[place->second];
                if (column.source == Source::Field && column.slotOfKind.size() <= kind) {
                    column.slotOfKind.resize(kind + 1U);
                    column.slotOfKind[kind] = slot;
                    break;
                }
            }
        }
    }
    columns_.insert(columns_.end(), own.begin(), own.end());
    addNameColumns(rows, layer);
    // A field of the game's keeps its name.
    std::string round = "round";
    while (columnOfName.contains(round)) {
        round.insert(0, "match_");
    }
    columns_.push_back({round, Source::Round});
}

void StateColumns::addNameColumns(const RowReader& rows, StateLayer layer) {
    std::vector<Column> added{{"entity_name", Source::EntityName}};
    if (layer != StateLayer::Server) {
        added.push_back({"client_name", Source::ClientName});
    }
    std::set<std::string> taken;
    for (const Column& column : columns_) {
        taken.insert(lowerCase(column.name));
        Column beside{column.name + "_name", Source::ReferenceName};
        for (std::size_t kind = 0; kind < column.slotOfKind.size(); ++kind) {
            const auto slot = column.slotOfKind[kind];
            if (slot && rows.slotsOfKind(static_cast<std::uint16_t>(kind))[*slot].field.type ==
                            FieldType::Entity) {
                beside.slotOfKind.resize(kind + 1);
                beside.slotOfKind[kind] = slot;
            }
        }
        if (!beside.slotOfKind.empty()) {
            added.push_back(std::move(beside));
        }
    }
    // The game's own fields keep their names.
    for (Column& column : added) {
        while (!taken.insert(lowerCase(column.name)).second) {
            column.name += "_of_id";
        }
        columns_.push_back(std::move(column));
    }
}

void StateColumns::narrowTo(std::size_t most, std::string_view sql) {
    const std::string named = wordsOf(sql);
    const auto dropUnnamed = [&](Source source) {
        std::erase_if(columns_, [&](const Column& column) {
            return column.source == source && named.find(wordsOf(column.name)) == std::string::npos;
        });
    };
    if (columns_.size() > most) {
        for (const Source source :
             {Source::ReferenceName, Source::EntityName, Source::ClientName, Source::Round}) {
            dropUnnamed(source);
        }
    }
    if (columns_.size() <= most) {
        return;
    }
    std::string name = "fields";
    while (std::ranges::any_of(columns_,
                               [&](const Column& each) { return lowerCase(each.name) == name; })) {
        name += "_json";
    }
    dropUnnamed(Source::Field);
    columns_.push_back({name, Source::AllFields});
}

} // namespace syncscope::recorder
