#include <syncscope/recorder/internal/readable_inputs.hpp>

#include "import/importers.hpp"
#include "import/table_keys.hpp"
#include "store/system.hpp"
#include "text/byte_source.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/recording_file.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <mutex>

namespace syncscope::recorder {
namespace {

/// In the order of their import: later ones join the match of the earlier.
enum class InputForm : std::uint8_t { Recording, Capture, Log, Pipe, Table };

/// What is none of the others counts as a recording, so that a stray file among recordings is left
/// out with a word and stops nothing.
InputForm formOfInput(const std::filesystem::path& input, const ImportOptions& options,
                      bool isAmongRecordings = false) {
    std::error_code unknown;
    if (input == "-" || std::filesystem::is_fifo(input, unknown)) {
        return input.extension() == kExtension ? InputForm::Recording : InputForm::Pipe;
    }
    const std::string name = input.filename().string();
    if (!std::filesystem::is_regular_file(input, unknown) || isImportedCopy(input) ||
        input.extension().string().starts_with(kExtension) || name.starts_with("._")) {
        return InputForm::Recording;
    }
    const std::string extension = lowerCase(withoutCompressionSuffix(input).extension().string());
    try {
        ByteSource source(input);
        if (source.peek(6).starts_with("SQLite")) {
            return InputForm::Recording;
        }
        if (startsCapture(source.peek(4))) {
            return InputForm::Capture;
        }
        LineReader lines(std::move(source), options.encoding);
        if (startsJsonLines(lines)) {
            // A report or a budget may lie among recordings.
            return extension == ".json" && trimmed(*lines.next()) == "{" ? InputForm::Recording
                                                                         : InputForm::Log;
        }
        (void)StateTable(std::move(lines), options, true);
        return InputForm::Table;
    } catch (const UsageError&) {
        throw;
    } catch (const Error&) {
        if (isAmongRecordings) {
            return InputForm::Recording;
        }
        // The import will say what is wrong with it.
        return extension == ".csv" || extension == ".tsv" ? InputForm::Table
               : extension == ".jsonl"                    ? InputForm::Log
                                                          : InputForm::Recording;
    }
}

struct TemporaryCopy {
    explicit TemporaryCopy(const std::filesystem::path& input)
        : folder(std::filesystem::temp_directory_path() /
                 fmt::format("syncscope-{:x}", randomId())),
          recording(folder.get() / (input.filename().string().substr(0, 100) +
                                    std::string(kImportedCopyExtension))),
          note(sourceNoteOf(recording.get())) {
        std::filesystem::create_directory(folder.get());
        std::filesystem::permissions(folder.get(), std::filesystem::perms::owner_all);
    }

    TemporaryPath folder;
    TemporaryPath recording;
    TemporaryPath note;
};

void addCopy(RecordingSource source, const ImportOptions& options, ReadableInputs& readable) {
    static std::mutex mutex;
    static std::list<TemporaryCopy> untilExit;
    std::list<TemporaryCopy> made;
    const std::filesystem::path copy = made.emplace_back(source.files[0]).recording.get();
    source.notes = importRecording(source.files, copy, options).notes;
    std::ranges::copy(source.notes, std::back_inserter(readable.notes));
    writeSourceNote(copy, source);
    readable.recordings.push_back(copy);
    const std::scoped_lock lock(mutex);
    untilExit.splice(untilExit.end(), made);
}

/// Takes the id, and perhaps the tick rate, of the one match that some recordings hold.
void joinRecordings(std::span<const std::filesystem::path> recordings, bool takesRate,
                    ImportOptions& options) {
    const std::vector<MatchFiles> matches = groupByMatch(recordings).matches;
    if (matches.size() != 1) {
        return;
    }
    options.matchId = matches[0].matchId;
    const RecordingFile file = RecordingFile::open(matches[0].files[0], OnDamage::Skip);
    for (const Piece& piece : file.pieces()) {
        if (takesRate && !options.tickRate && piece.info.tickSource == TickSource::Server &&
            !piece.info.description.kinds.empty()) {
            options.tickRate = piece.info.description.tickRate;
        }
    }
}

} // namespace

bool needsImport(const std::filesystem::path& input, const ImportOptions& options) {
    return formOfInput(input, options) != InputForm::Recording;
}

bool isCapture(const std::filesystem::path& input) {
    return formOfInput(input, {}) == InputForm::Capture;
}

ReadableInputs makeReadable(std::span<const std::filesystem::path> inputs, ImportOptions options,
                            const std::vector<std::string>& optionWords) {
    ReadableInputs readable;
    std::map<InputForm, std::vector<std::filesystem::path>> byForm;
    const bool isAmongRecordings = std::ranges::any_of(
        inputs, [](const std::filesystem::path& each) { return each.extension() == kExtension; });
    for (const std::filesystem::path& input : inputs) {
        const InputForm form = formOfInput(input, options, isAmongRecordings);
        if (form == InputForm::Recording) {
            readable.recordings.push_back(input);
        } else if (std::ranges::count(byForm[form], input) == 0) {
            byForm[form].push_back(input);
        }
    }
    if (byForm.empty() && !optionWords.empty()) {
        (void)findRecordings(inputs); // A file that is missing is the likelier mistake.
        throw UsageError(optionWords[0].substr(0, optionWords[0].find('=')) +
                         " is for logs, tables and captures, and none was named");
    }
    for (const auto& [form, files] : byForm) {
        if (form == InputForm::Capture) {
            for (const std::filesystem::path& capture : files) {
                addCopy({{capture}, optionWords}, options, readable);
            }
            options.serverPort.reset();
            continue;
        }
        ImportOptions joined = options;
        joinRecordings(readable.recordings, form == InputForm::Table, joined);
        addCopy({files, optionWords}, joined, readable);
    }
    return readable;
}

} // namespace syncscope::recorder
