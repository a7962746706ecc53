// Reads the lines twice: first to infer what the match lines leave out, and then to write records.

#include "analysis/progress_steps.hpp"
#include "import/importers.hpp"
#include "import/json_side_writer.hpp"
#include "import/line_spool.hpp"
#include "jsonl/json_rows.hpp"
#include "jsonl/line_kinds.hpp"
#include "text/byte_source.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

/// The first reading's share of the work.
constexpr double kSurveyShare = 0.3;
/// Added to a spooled line's kind if its `side` is the game's own field.
constexpr std::uint32_t kSideIsField = 0x100;

/// What is known of the input that is being read.
struct JsonInput {
    LineReader& lines;
    std::string stem;
    std::size_t firstSide = 0;
    std::map<std::string, std::size_t> sideOfLabel{};
    std::optional<std::size_t> latestMatchLine{};
    std::uint64_t skipped = 0;
    std::size_t firstSkipped = 0;
};

constexpr std::string_view kHowToNameRecord =
    R"(add "record":"log" or another kind of record; a line of state needs only 'id', 'x' and 'y')";

/// As C# and Go write it.
void respellTick(JsonObject& json) {
    for (const std::string_view spelling : {"Tick", "TICK"}) {
        json.rename(spelling, "tick");
    }
    json.rename("Kind", "kind");
}

} // namespace

struct JsonLinesImport::Impl {
    Impl(RecordingWriter& recording, const ImportOptions& given)
        : writer(recording), options(given) {}

    JsonObject objectOf(JsonValue line) const {
        JsonObject json(line);
        for (const auto& [theirs, ours] : options.renames) {
            json.rename(theirs,
                        ours == "entity" && !json.has("record") ? "id" : std::string_view(ours));
        }
        if (!json.peek("record")) {
            respellTick(json);
        }
        return json;
    }

    /// Returns false if the line is the broken end of the input.
    bool survey(JsonInput& input, std::string_view line, bool mayBeCut) {
        if (trimmed(line).empty()) {
            return true;
        }
        bool isJson = false;
        try {
            unknown.setPlace(input.lines.name(), input.lines.lineNumber());
            const JsonValue value = parser.parse(line);
            isJson = true;
            JsonObject json = objectOf(value);
            surveyObject(input, json, line);
        } catch (const Error& error) {
            if (mayBeCut && !isJson && trimmed(line).starts_with('{') &&
                sides.size() > input.firstSide) {
                return false;
            }
            const bool isSpread = trimmed(line) == "{" || trimmed(line).starts_with('[');
            input.lines.fail(
                isSpread ? "JSON Lines has one whole object on each line, and no array around them"
                         : error.what());
        }
        return true;
    }

    void surveyObject(JsonInput& input, JsonObject& json, std::string_view line) {
        std::optional<std::size_t> kind;
        json.read("record", [&](JsonValue word) { kind = readChoice(word, lineNames()); });
        std::optional<std::string> label;
        if (const auto given = json.peek("side"); given && !given->isNull()) {
            label = withinMember("side", [&] { return wordsOf(*given); });
        }
        // In a log that is not written for us, it may be an entity's team.
        const bool isField =
            label && !kind && !input.sideOfLabel.contains(*label) && !roleOfLabel(*label);
        isField ? label.reset() : void(json.find("side"));
        if (kind == kMatchLine) {
            addMatchLine(input, label.value_or(""), readMatchMembers(json, unknown));
            return;
        }
        if (!kind && !looksLikeState(json) &&
            !(!input.sideOfLabel.empty() && holdsNoEntities(json))) {
            input.firstSkipped =
                input.skipped++ == 0 ? input.lines.lineNumber() : input.firstSkipped;
            return;
        }
        const std::size_t number = sideFor(input, label);
        LoggedSide& side = sides[number];
        if (kind == kEndLine) {
            side.hasEndLine = true;
            takeTime(json);
            unknown.note(json, [] { return std::vector<std::string>(); });
            return;
        }
        const RecordKind record = kind ? static_cast<RecordKind>(*kind) : layerOfUnnamedState(side);
        withinMember(nameOf(record), [&] { surveyRecord(json, record, number); });
        spool.add({input.lines.lineNumber(), static_cast<std::uint32_t>(number),
                   static_cast<std::uint32_t>(record) | (isField ? kSideIsField : 0)},
                  line);
        ++records;
    }

    void surveyRecord(JsonObject& json, RecordKind kind, std::size_t number) {
        LoggedSide& side = sides[number];
        const auto time = takeTime(json);
        if (kind == RecordKind::Name) {
            Arena arena;
            names.declare(std::get<NameEntry>(
                readRecordMembers(json, kind, side.json, {names, unknown}, arena)));
        }
        if (const auto id = kStateKinds.has(kind) ? idOfEntityLine(json) : std::nullopt) {
            side.survey.addEntityLine(kind, id->spelling());
        }
        side.survey.add(json, kind, time);
        if (!side.match.isExported) {
            const LoggedSide& described = side.match.hasDescription ? side : sides.front();
            game.add(json, kind, number, described.match.piece.info.description);
        }
    }

    RecordKind layerOfUnnamedState(LoggedSide& side) const {
        const auto role = side.match.hasRole  ? side.match.piece.info.role
                          : side.match.client ? SideRole::Client
                                              : roleOfLabel(side.label);
        if (options.layer && role != SideRole::Server) {
            return *options.layer;
        }
        if (role == SideRole::Client || (!role && !options.client.empty())) {
            throw Error(R"('record' is missing; a client's state is "predicted_state", )"
                        R"("received_state" or "frame", or give --layer)");
        }
        side.hasUnnamedState = true;
        return RecordKind::ServerState;
    }

    std::size_t addSide(JsonInput& input, const std::string& label) {
        if (sides.size() == kMaxPieces) {
            throw Error(fmt::format("a recording holds at most {} sides", kMaxPieces));
        }
        sides.push_back({.input = input.lines.name(),
                         .stem = input.stem,
                         .label = label,
                         .line = input.lines.lineNumber()});
        return input.sideOfLabel[label] = sides.size() - 1;
    }

    /// Records that came before their side's match line are its own.
    void addMatchLine(JsonInput& input, const std::string& label, JsonMatchLine match) {
        const auto known = input.sideOfLabel.find(label);
        const bool isLate = known != input.sideOfLabel.end() && !sides[known->second].hasMatchLine;
        input.latestMatchLine = isLate ? known->second : addSide(input, label);
        LoggedSide& side = sides[*input.latestMatchLine];
        side.hasMatchLine = true;
        side.match = std::move(match);
        side.line = input.lines.lineNumber();
    }

    std::size_t sideFor(JsonInput& input, const std::optional<std::string>& label) {
        if (!label && input.latestMatchLine) {
            return *input.latestMatchLine;
        }
        const auto known = input.sideOfLabel.find(label.value_or(""));
        if (known != input.sideOfLabel.end()) {
            return known->second;
        }
        if (input.latestMatchLine && !roleOfLabel(*label)) {
            throw Error("a 'match' line for its side must come before this record");
        }
        return addSide(input, label.value_or(""));
    }

    void endInput(const JsonInput& input, std::optional<std::size_t> cutLine) {
        const std::string& name = input.lines.name();
        if (sides.size() == input.firstSide) {
            input.lines.failAt(
                std::max<std::size_t>(input.firstSkipped, 1),
                fmt::format("'record' is missing; {}, and --map x=px renames a member",
                            kHowToNameRecord));
        }
        if (input.skipped > 0) {
            notes.push_back(fmt::format("{}: left out {} without 'record', first line {}; {}", name,
                                        counted(input.skipped, "line"), input.firstSkipped,
                                        kHowToNameRecord));
        }
        if (cutLine) {
            isCut = true;
            for (std::size_t side = input.firstSide; side < sides.size(); ++side) {
                sides[side].isCut = true;
            }
            notes.push_back(
                fmt::format("the recording is incomplete: {} is cut off in line {}, and "
                            "its whole lines were taken",
                            name, *cutLine));
        }
    }

    /// Returns the number of sides that are not complete.
    std::size_t writeRecords() {
        const auto at = [](const LoggedSide& side, std::size_t line, auto step) {
            try {
                step();
            } catch (const Error& error) {
                throw Error(fmt::format("{}, line {}: {}", side.input, line, error.what()));
            }
        };
        std::deque<JsonSideWriter> pieces;
        for (LoggedSide& side : sides) {
            at(side, side.line,
               [&] { pieces.emplace_back(side, writer, JsonReading{names, unknown}); });
        }
        std::uint64_t done = 0;
        spool.replay([&](const LineSpool::Tag& tag, std::string_view line) {
            if (++done % 256 == 0) {
                advance(options.progress, kSurveyShare + (1 - kSurveyShare) *
                                                             static_cast<double>(done) /
                                                             static_cast<double>(records));
            }
            at(sides[tag.side], tag.line, [&] {
                unknown.setPlace(sides[tag.side].input, tag.line);
                JsonObject json = objectOf(parser.parse(line));
                json.find("record");
                if ((tag.kind & kSideIsField) == 0) {
                    json.find("side");
                }
                pieces[tag.side].add(json, static_cast<RecordKind>(tag.kind & ~kSideIsField));
            });
        });
        std::size_t unended = 0;
        for (JsonSideWriter& piece : pieces) {
            unended += piece.finish() ? 0 : 1;
        }
        return unended;
    }

    RecordingWriter& writer;
    const ImportOptions& options;
    JsonParser parser;
    LineSpool spool;
    std::deque<LoggedSide> sides;
    GameSurvey game;
    NameBook names;
    UnknownMembers unknown;
    std::vector<std::string> notes;
    std::uint64_t records = 0;
    bool isCut = false;
};

JsonLinesImport::JsonLinesImport(RecordingWriter& writer, const ImportOptions& options)
    : impl_(std::make_unique<Impl>(writer, options)) {}

JsonLinesImport::~JsonLinesImport() = default;

void JsonLinesImport::read(LineReader& lines, const std::string& name) {
    JsonInput input{.lines = lines, .stem = name, .firstSide = impl_->sides.size()};
    std::optional<std::size_t> cutLine;
    try {
        while (const auto line = lines.next()) {
            if (lines.lineNumber() % 256 == 0) {
                advance(impl_->options.progress, kSurveyShare * lines.progress().value_or(0));
            }
            if (!impl_->survey(input, *line, lines.lacksFinalLineEnd())) {
                cutLine = lines.lineNumber();
            }
        }
    } catch (const CutShort&) {
        if (impl_->sides.size() == input.firstSide) {
            throw;
        }
        cutLine = cutLine.value_or(lines.lineNumber() + 1);
    }
    impl_->endInput(input, cutLine);
}

void JsonLinesImport::giveMissingIds(const std::string& matchId, std::uint64_t firstSideUid) {
    bool hasMatchId = !impl_->options.matchId.empty();
    for (std::uint64_t uid = firstSideUid; LoggedSide & side : impl_->sides) {
        Piece& piece = side.match.piece;
        piece.sideUid = piece.sideUid == 0 ? uid++ : piece.sideUid;
        hasMatchId = hasMatchId || !piece.info.matchId.empty();
    }
    if (!hasMatchId) {
        impl_->sides.front().match.piece.info.matchId = matchId;
    }
}

Imported JsonLinesImport::finish() {
    Impl& self = *impl_;
    Imported imported{fmt::format("{} of {}", counted(self.records, "record"),
                                  counted(self.sides.size(), "side")),
                      settleSides(self.sides, self.game, self.options)};
    const std::size_t unended = self.writeRecords();
    std::ranges::copy(self.unknown.warnings(), std::back_inserter(imported.notes));
    std::ranges::copy(self.notes, std::back_inserter(imported.notes));
    if (unended > 0 && !self.isCut) {
        imported.notes.push_back(
            fmt::format("the recording is incomplete: the 'end' line of {} is missing",
                        counted(unended, "side")));
    }
    imported.complete = unended == 0 && !self.isCut;
    return imported;
}

} // namespace syncscope::recorder
