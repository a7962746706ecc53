#pragma once

// A report as it reads, before it takes a form. Every string is plain text that may come from a
// recording, and each form makes it safe in its own way.

#include <syncscope/recorder/text/table.hpp>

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

using DocumentPart = std::variant<Heading, Paragraph, Bullets, Table, Plot>;

struct Document {
    std::string title;
    std::vector<DocumentPart> parts;

    void addHeading(std::string text, bool major = false);
    void addParagraph(std::string text, Tone tone = Tone::Plain);
    void addBullets(std::vector<std::string> items);
    void add(Table table);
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
