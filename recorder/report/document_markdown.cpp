#include "report/wording.hpp"

#include <syncscope/recorder/text/strings.hpp>

namespace syncscope::recorder {
namespace {

/// Text that renders as itself: no markup, link, mention, emoji or formula.
std::string markdownText(std::string_view unsafe) {
    // Code hosts find mentions and links after they have read the escapes, so those are broken up.
    constexpr std::string_view kBreak = "&#8203;";
    const std::string text = printable(unsafe);
    std::string escaped;
    const std::size_t indent = std::min(text.find_first_not_of(' '), text.size());
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        const auto isWord = [&](std::size_t near) {
            return near < text.size() && std::isalnum(static_cast<unsigned char>(text[near])) != 0;
        };
        if (at < indent) {
            escaped += "&ensp;";
        } else if (byte == '<' || byte == '>' || byte == '&') {
            escaped += byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : "&amp;";
        } else if (byte == '@' || byte == '#' ||
                   (byte == ':' && at + 1 < text.size() &&
                    (text[at + 1] == '/' ||
                     std::isalpha(static_cast<unsigned char>(text[at + 1])) != 0)) ||
                   (byte == '.' && at >= 3 && lowerCase(text.substr(at - 3, 3)) == "www")) {
            escaped.append("\\").append(1, byte).append(kBreak);
        } else {
            const bool isMarkup =
                std::string_view("\\`*[]|~$").find(byte) != std::string_view::npos ||
                (byte == '_' && !(isWord(at - 1) && isWord(at + 1))) ||
                (at == indent && (byte == '-' || byte == '+') && !isWord(at + 1));
            escaped.append(isMarkup ? "\\" : "").push_back(byte);
        }
    }
    return escaped;
}

struct MarkdownForm {
    bool underMajor = false;

    std::string operator()(const Heading& heading) {
        underMajor = underMajor || heading.major;
        return (underMajor && !heading.major ? "### " : "## ") + markdownText(heading.text) + "\n";
    }

    std::string operator()(const Paragraph& paragraph) const {
        if (paragraph.tone == Tone::Command) {
            return "```sh\n" + printable(paragraph.text) + "\n```\n";
        }
        const std::string mark = paragraph.tone == Tone::Plain  ? ""
                                 : paragraph.tone == Tone::Note ? "_"
                                                                : "**";
        return mark + markdownText(trimmed(paragraph.text)) + mark + "\n";
    }

    std::string operator()(const Bullets& bullets) const {
        std::string text;
        for (const std::string& item : bullets.items) {
            text += "- " + markdownText(item) + "\n";
        }
        return text;
    }

    std::string operator()(const Headlines& /*headlines*/) const { return {}; }

    std::string operator()(const DocumentTable& table) const {
        std::string text = "|";
        std::string rule = "|";
        for (const Column& column : table.columns) {
            text += " " + markdownText(column.heading) + " |";
            rule += column.align == Align::Right ? "--:|" : "---|";
        }
        text += "\n" + rule + "\n";
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const bool bold = table.lookOf(row).strong || table.lookOf(row).alarming;
            for (const std::string& cell : table.rows[row]) {
                text += bold && !trimmed(cell).empty()
                            ? "| **" + markdownText(trimmed(cell)) + "** "
                            : "| " + markdownText(cell) + " ";
            }
            text += "|\n";
        }
        return text;
    }

    std::string operator()(const Plot& plot) const {
        return plot.lines.empty() ? ""
                                  : markdownText(plot.title + ": " + plot.lines[0].name) +
                                        "\n\n```\n" + sketchOf(plot) + "\n```\n";
    }
};

} // namespace

std::string toMarkdown(const Document& document) {
    std::string text = "# " + markdownText(document.title) + "\n";
    MarkdownForm form;
    for (const DocumentPart& part : document.parts) {
        const std::string more = std::visit(form, part);
        text += more.empty() ? "" : "\n" + more;
    }
    return text;
}

} // namespace syncscope::recorder
