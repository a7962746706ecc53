#include "text/shell.hpp"

namespace syncscope::recorder {
namespace {

/// A program takes the backslashes before a quotation mark in pairs.
std::string inQuotationMarks(std::string_view text) {
    const std::size_t backslashes = text.size() - (text.find_last_not_of('\\') + 1);
    return '"' + std::string(text) + std::string(backslashes, '\\') + '"';
}

} // namespace

std::string shellWord(std::string_view text) {
    constexpr std::string_view kPlain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./\\+:";
    if (text.find_first_not_of(kPlain) == std::string_view::npos) {
        return text.empty() ? "\"\"" : std::string(text);
    }
    // cmd.exe acts on these two even between quotation marks, where it knows no escape.
    std::string word;
    while (!text.empty()) {
        const std::string_view run = text.substr(0, text.find_first_of("%\""));
        word += !run.empty() ? inQuotationMarks(run) : text[0] == '%' ? "^%" : "\\^\"";
        text.remove_prefix(run.empty() ? 1 : run.size());
    }
    return word;
}

bool suitsEveryShell(std::string_view text) {
    // PowerShell takes curly quotation marks for straight ones, and the program expands wildcards.
    for (const std::string_view mark : {"\u201c", "\u201d", "\u201e"}) {
        if (text.find(mark) != std::string_view::npos) {
            return false;
        }
    }
    return text.find_first_of("%\"!$`*?") == std::string_view::npos && !text.ends_with('\\');
}

} // namespace syncscope::recorder
