#include "analysis/progress_steps.hpp"
#include "import/importers.hpp"
#include "jsonl/json_match.hpp"
#include "jsonl/json_records.hpp"
#include "jsonl/line_kinds.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {

struct JsonLinesImport::Input {
    JsonParser parser;
    Arena arena;
    std::map<std::string, std::size_t> pieceOfLabel;
    std::optional<std::size_t> latestPiece;
};

void JsonLinesImport::read(LineReader& lines) {
    Input input;
    while (const auto line = lines.next()) {
        if (lines.lineNumber() % 256 == 0) {
            advance(progress_, lines.progress().value_or(0));
        }
        try {
            if (!trimmed(*line).empty()) {
                readLine(input, *line);
            }
        } catch (const Error& error) {
            const bool isSpread = trimmed(*line) == "{" || trimmed(*line).starts_with('[');
            lines.fail(
                isSpread ? "JSON Lines has one whole object on each line, and no array around them"
                         : error.what());
        }
    }
}

void JsonLinesImport::readLine(Input& input, std::string_view line) {
    JsonObject json(input.parser.parse(line));
    const JsonValue word = json.need("record");
    const std::size_t kind = withinMember("record", [&] { return readChoice(word, lineNames()); });
    std::optional<std::string> label;
    json.read("side", [&](JsonValue side) {
        label = side.isText() ? std::string(side.text()) : std::to_string(side.integer());
    });

    if (kind == kMatchLine) {
        const Piece piece = readMatchMembers(json, sides_.empty() ? nullptr : &sides_.front());
        bool endFollows = false;
        json.read("end_follows", [&](JsonValue given) { endFollows = given.boolean(); });
        json.refuseOthers();
        input.latestPiece = writer_.addPiece(piece);
        input.pieceOfLabel[label.value_or("")] = *input.latestPiece;
        sides_.push_back(piece.info);
        if (endFollows) {
            unended_.insert(*input.latestPiece);
        }
        return;
    }
    if (!input.latestPiece || (label && !input.pieceOfLabel.contains(*label))) {
        throw Error("a 'match' line for its side must come before this record");
    }
    const std::size_t piece = label ? input.pieceOfLabel[*label] : *input.latestPiece;
    if (kind == kEndLine) {
        json.refuseOthers();
        unended_.erase(piece);
        return;
    }
    input.arena.clear();
    writer_.append(piece, withinMember(word.text(), [&] {
                       return readRecordMembers(json, static_cast<RecordKind>(kind), sides_[piece],
                                                input.arena);
                   }));
    ++records_;
}

Imported JsonLinesImport::finish() {
    Imported imported{
        fmt::format("{} of {}", counted(records_, "record"), counted(sides_.size(), "side"))};
    for (const std::size_t piece : unended_) {
        writer_.leaveUnended(piece);
    }
    if (!unended_.empty()) {
        imported.complete = false;
        imported.notes.push_back(
            fmt::format("the recording is incomplete: the 'end' line of {} is missing",
                        counted(unended_.size(), "side")));
    }
    return imported;
}

} // namespace syncscope::recorder
