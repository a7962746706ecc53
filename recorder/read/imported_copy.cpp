#include <syncscope/recorder/internal/imported_copy.hpp>

#include <syncscope/schema/error.hpp>

#include <fstream>

namespace syncscope::recorder {

bool isImportedCopy(const std::filesystem::path& recording) {
    return recording.extension() == kImportedCopyExtension;
}

std::filesystem::path sourceNoteOf(const std::filesystem::path& copy) {
    return copy.string() + ".source";
}

// The note holds three lists. A zero byte ends each word, and an empty word each list.
void writeSourceNote(const std::filesystem::path& copy, const RecordingSource& source) {
    std::ofstream note(sourceNoteOf(copy), std::ios::binary);
    for (const std::filesystem::path& file : source.files) {
        note << file.string() << '\0';
    }
    note << '\0';
    for (const auto* list : {&source.options, &source.notes}) {
        for (const std::string& word : *list) {
            note << word << '\0';
        }
        note << '\0';
    }
    if (!note.flush()) {
        throw Error("cannot write " + sourceNoteOf(copy).string());
    }
}

RecordingSource sourceOf(const std::filesystem::path& recording) {
    RecordingSource source;
    if (isImportedCopy(recording)) {
        std::ifstream note(sourceNoteOf(recording), std::ios::binary);
        std::string word;
        while (std::getline(note, word, '\0') && !word.empty()) {
            source.files.emplace_back(word);
        }
        for (auto* list : {&source.options, &source.notes}) {
            while (std::getline(note, word, '\0') && !word.empty()) {
                list->push_back(word);
            }
        }
    }
    return source.files.empty() ? RecordingSource{{recording}} : source;
}

std::string sourceNameOf(const std::filesystem::path& recording) {
    std::string name;
    for (const std::filesystem::path& file : sourceOf(recording).files) {
        name += (name.empty() ? "" : ", ") + file.string();
    }
    return name;
}

} // namespace syncscope::recorder
