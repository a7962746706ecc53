#include <syncscope/recorder/report/document.hpp>

#include <algorithm>

namespace syncscope::recorder {

void DocumentTable::addRow(std::vector<std::string> cells, RowLook look) {
    looks.resize(rows.size());
    looks.push_back(look);
    rows.push_back(std::move(cells));
}

RowLook DocumentTable::lookOf(std::size_t row) const {
    return row < looks.size() ? looks[row] : RowLook();
}

bool DocumentTable::hasBars() const {
    return std::ranges::any_of(looks, [](const RowLook& look) { return look.bar.has_value(); });
}

void Document::addHeading(std::string text, bool major) {
    parts.emplace_back(Heading{std::move(text), major});
}

void Document::addParagraph(std::string text, Tone tone) {
    parts.emplace_back(Paragraph{std::move(text), tone});
}

void Document::addBullets(std::vector<std::string> items) {
    parts.emplace_back(Bullets{std::move(items)});
}

void Document::add(Headlines headlines) {
    parts.emplace_back(std::move(headlines));
}

void Document::add(DocumentTable table) {
    parts.emplace_back(std::move(table));
}

void Document::add(Plot plot) {
    parts.emplace_back(std::move(plot));
}

} // namespace syncscope::recorder
