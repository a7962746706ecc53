#pragma once

// A report as it reads, before it takes a form. Every string is plain text that may come from a
// recording, and each form makes it safe in its own way.

#include <syncscope/recorder/text/table.hpp>

#include <variant>

namespace syncscope::recorder {

struct Heading {
    std::string text;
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
    std::vector<double> x;
    std::vector<double> y; ///< Not a number where the line breaks.
};

/// Lines over time. The forms that cannot draw leave it out.
struct Plot {
    std::string title;
    std::string unit;
    std::vector<PlotLine> lines; ///< `x` is in seconds.
};

using DocumentPart = std::variant<Heading, Paragraph, Bullets, Table, Plot>;

struct Document {
    std::string title;
    std::vector<DocumentPart> parts;

    void addHeading(std::string text);
    void addParagraph(std::string text, Tone tone = Tone::Plain);
    void addBullets(std::vector<std::string> items);
    void add(Table table);
    void add(Plot plot);
};

/// For a terminal.
std::string toText(const Document& document);

} // namespace syncscope::recorder
