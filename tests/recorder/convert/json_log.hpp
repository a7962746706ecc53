#pragma once

#include "support/files.hpp"

#include <syncscope/recorder/convert/export.hpp>
#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/recorder/match_names.hpp>
#include <syncscope/schema/record_log.hpp>

#include <QStringList>

namespace syncscope::test {

/// Imports JSON Lines, and shows what was stored. The texts may have ' for ".
class JsonLog {
public:
    explicit JsonLog(const std::vector<std::string>& inputs, recorder::ImportOptions options = {}) {
        std::vector<std::filesystem::path> files;
        for (std::string text : inputs) {
            std::ranges::replace(text, '\'', '"');
            files.push_back(scratch_.write("in" + std::to_string(files.size()) + ".jsonl", text));
        }
        imported = recorder::importRecording(files, scratch_ / "log.syncdb", options);
        match_.emplace(recorder::Match::open(scratch_ / "log.syncdb"));
        for (const recorder::StoredSlice& slice : file().slices()) {
            const RecordLog log = file().read(slice);
            for (const Record& record : log.records()) {
                records.add(record);
            }
        }
    }

    [[nodiscard]] const recorder::RecordingFile& file() const { return match_->files()[0]; }
    [[nodiscard]] const recorder::Names& names() const { return match_->names(); }
    [[nodiscard]] const SideInfo& side(std::size_t piece = 0) const {
        return file().pieces()[piece].info;
    }

    /// The notes that contain `text`.
    [[nodiscard]] qsizetype notesWith(std::string_view text) const {
        return std::ranges::count_if(
            imported.notes, [&](const std::string& note) { return note.find(text) != note.npos; });
    }

    /// Such as "x=1 y=2 list=3,absent".
    [[nodiscard]] QString words(const Layout& layout, std::span<const Value> values) const {
        std::string text;
        std::size_t slot = 0;
        for (const Field& field : layout.fields) {
            text += (text.empty() ? "" : " ") + field.name + '=';
            for (std::size_t at = 0; at < field.count; ++at) {
                text += (at == 0 ? "" : ",") + names().of(field, values[slot++]);
            }
        }
        return QString::fromStdString(text);
    }

    /// A line for each batch, such as "50ms #1: 7 x=1 y=2; 8 x=3 y=4".
    template <class Batch = ServerState>
    [[nodiscard]] QStringList batches() const {
        QStringList lines;
        for (const Batch& batch : records.all<Batch>()) {
            QStringList rows;
            std::size_t slot = 0;
            for (const EntityRow& row : batch.rows) {
                const Layout& kind = side().description.kinds[row.kind];
                rows << QString::fromStdString(names().of(row.id)) + ' ' +
                            words(kind, batch.values.subspan(slot));
                slot += kind.width();
            }
            lines << QString("%1ms #%2: %3")
                         .arg(batch.time.time_since_epoch().count() / 1000)
                         .arg(batch.tick.value)
                         .arg(rows.join("; "));
        }
        return lines;
    }

    [[nodiscard]] std::string exported() const {
        recorder::OutputFile out(scratch_ / "out.jsonl", true);
        recorder::exportRecords(*match_, out);
        out.finish();
        return readFile(scratch_ / "out.jsonl");
    }

    recorder::Imported imported;
    RecordLog records;

private:
    Scratch scratch_;
    std::optional<recorder::Match> match_;
};

} // namespace syncscope::test
