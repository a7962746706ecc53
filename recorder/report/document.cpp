#include <syncscope/recorder/report/document.hpp>

namespace syncscope::recorder {

void Document::addHeading(std::string text, bool major) {
    parts.emplace_back(Heading{std::move(text), major});
}

void Document::addParagraph(std::string text, Tone tone) {
    parts.emplace_back(Paragraph{std::move(text), tone});
}

void Document::addBullets(std::vector<std::string> items) {
    parts.emplace_back(Bullets{std::move(items)});
}

void Document::add(Table table) {
    parts.emplace_back(std::move(table));
}

void Document::add(Plot plot) {
    parts.emplace_back(std::move(plot));
}

} // namespace syncscope::recorder
