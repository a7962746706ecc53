#include <syncscope/recorder/convert/export.hpp>

#include "analysis/progress_steps.hpp"
#include "jsonl/json_match.hpp"
#include "jsonl/json_records.hpp"
#include "jsonl/line_kinds.hpp"

#include <syncscope/recorder/match_names.hpp>

namespace syncscope::recorder {

void exportRecords(const Match& match, OutputFile& out, const Progress& progress) {
    JsonWriter json(JsonWriter::Style::OneLine);
    const auto writeLine = [&](std::size_t kind, std::size_t side, auto writeMembers) {
        json.object([&] {
            json.member("record", lineNames()[kind]);
            json.member("side", side);
            writeMembers();
        });
        out.write(json.text());
        json.clear();
    };
    const FindWords findWords = [&](NameSubject subject, std::uint64_t key) {
        return match.names().find(subject, key);
    };
    std::size_t slices = 0;
    for (const RecordingFile& file : match.files()) {
        slices += file.slices().size();
    }
    std::size_t done = 0;
    std::size_t side = 0;
    for (const RecordingFile& file : match.files()) {
        for (std::size_t number = 0; number < file.pieces().size(); ++number, ++side) {
            const Piece& piece = file.pieces()[number];
            writeLine(kMatchLine, side, [&] {
                json.member("end_follows", true);
                writeMatchMembers(json, piece, findWords);
            });
            for (const StoredSlice& slice : file.slices()) {
                if (slice.piece != number) {
                    continue;
                }
                advance(progress, done++, slices);
                const RecordLog log = file.read(slice);
                for (const Record& record : log.records()) {
                    writeLine(record.index(), side,
                              [&] { writeRecordMembers(json, record, piece.info, findWords); });
                }
            }
            if (piece.ended) {
                writeLine(kEndLine, side, [] {});
            }
        }
    }
}

} // namespace syncscope::recorder
