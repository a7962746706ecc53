#include <syncscope/recorder/report/document.hpp>

#include "report/wording.hpp"

#include <syncscope/recorder/text/strings.hpp>

namespace syncscope::recorder {
namespace {

/// Breaks a text between words; `lead` starts its first line, and as many spaces the others.
std::string wrappedText(std::string_view lead, std::string_view unsafe) {
    constexpr std::size_t kWidth = 100;
    const std::string safe = printable(unsafe);
    std::string_view rest = safe;
    std::string text(lead);
    while (lead.size() + rest.size() > kWidth) {
        std::size_t space = rest.rfind(' ', kWidth - lead.size());
        space = space == std::string_view::npos ? rest.find(' ') : space;
        if (space == std::string_view::npos) {
            break;
        }
        text.append(rest.substr(0, space)).append("\n").append(lead.size(), ' ');
        rest.remove_prefix(space + 1);
    }
    return text.append(rest).append("\n");
}

struct TerminalForm {
    std::string operator()(const Heading& heading) const {
        return "\n" + printable(heading.text) + "\n" +
               std::string(heading.text.size(), heading.major ? '=' : '-') + "\n";
    }
    std::string operator()(const Paragraph& paragraph) const {
        return paragraph.tone == Tone::Command ? "  " + printable(paragraph.text) + "\n"
                                               : "\n" + wrappedText("", paragraph.text);
    }
    std::string operator()(const Bullets& bullets) const {
        std::string text = "\n";
        for (const std::string& item : bullets.items) {
            text += wrappedText("- ", item);
        }
        return text;
    }
    std::string operator()(const Headlines& /*headlines*/) const { return {}; }
    std::string operator()(const DocumentTable& table) const { return "\n" + toText(table); }
    std::string operator()(const Plot& plot) const {
        return plot.lines.empty() ? ""
                                  : "\n" + printable(plot.title + ": " + plot.lines[0].name) +
                                        "\n  " + sketchOf(plot) + "\n";
    }
};

} // namespace

std::string toText(const Document& document) {
    std::string text = printable(document.title) + "\n";
    for (const DocumentPart& part : document.parts) {
        const std::string more = std::visit(TerminalForm(), part);
        text.append(more, text.ends_with("--\n") && more.starts_with('\n') ? 1 : 0);
    }
    return text;
}

} // namespace syncscope::recorder
