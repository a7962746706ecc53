#pragma once

// A report as it reads, before it takes a form. Every string is plain text that may come from a
// recording, and each form makes it safe in its own way.

#include <syncscope/recorder/text/table.hpp>

#include <optional>
#include <variant>

namespace syncscope::recorder {

struct Heading {
    std::string text;
    bool major = false; ///< It stands above the headings that follow.
};

enum class Tone : std::uint8_t { Plain, Note, Good, Bad, Command };

struct Paragraph {
    std::string text;
    Tone tone = Tone::Plain;
};

struct Bullets {
    std::vector<std::string> items;
};

struct Headline {
    std::string label;
    std::string value;
    std::string detail;
};

/// A few figures in large type. They repeat the text, so the forms that cannot draw leave them out.
struct Headlines {
    std::vector<Headline> items;
};

/// How a figure differs from the baseline's.
enum class Trend : std::uint8_t { Flat, Grew, Shrank };

struct RowLook {
    bool strong = false; ///< A total, or the head of a group.
    bool alarming = false;
    std::optional<double> bar; ///< From 0 to 1, drawn after the last cell.
    Trend trend = Trend::Flat; ///< It colours the last cell and the bar.
};

struct DocumentTable : Table {
    std::vector<RowLook> looks; ///< Of the first rows; the others are plain.

    void addRow(std::vector<std::string> cells, RowLook look);
    [[nodiscard]] RowLook lookOf(std::size_t row) const;
    [[nodiscard]] bool hasBars() const;
};

struct PlotLine {
    std::string name;
    std::vector<double> x; ///< Ascending; each value holds for a second from here.
    std::vector<double> y;
};

/// Lines over time. The forms that cannot draw sketch its first line.
struct Plot {
    std::string title;
    std::string unit;
    std::vector<PlotLine> lines;
};

using DocumentPart = std::variant<Heading, Paragraph, Bullets, Headlines, DocumentTable, Plot>;

struct Document {
    std::string title;
    std::vector<DocumentPart> parts;

    void addHeading(std::string text, bool major = false);
    void addParagraph(std::string text, Tone tone = Tone::Plain);
    void addBullets(std::vector<std::string> items);
    void add(Headlines headlines);
    void add(DocumentTable table);
    void add(Plot plot);
};

/// For a terminal.
std::string toText(const Document& document);
/// For a pull request.
std::string toMarkdown(const Document& document);

/// How a document passes to the program that draws it. Decoding throws an Error for anything else.
std::string encodeDocument(const Document& document);
Document decodeDocument(std::string_view encoded);

} // namespace syncscope::recorder
