#include <syncscope/recorder/report/document.hpp>

#include "text/json_reader.hpp"

#include <syncscope/recorder/text/json_writer.hpp>

#include <algorithm>
#include <functional>

namespace syncscope::recorder {
namespace {

struct PartEncoder {
    JsonWriter& json;

    void operator()(const Heading& heading) const {
        json.member("heading", heading.text);
        json.member("major", heading.major);
    }
    void operator()(const Paragraph& paragraph) const {
        json.member("paragraph", paragraph.text);
        json.member("tone", static_cast<unsigned>(paragraph.tone));
    }
    void operator()(const Bullets& bullets) const { json.key("bullets").values(bullets.items); }
    void operator()(const Headlines& headlines) const {
        json.key("headlines").objects(headlines.items, [&](const Headline& headline) {
            json.member("label", headline.label);
            json.member("value", headline.value);
            json.member("detail", headline.detail);
        });
    }
    void operator()(const DocumentTable& table) const {
        json.key("looks").objects(table.looks, [&](const RowLook& look) {
            json.member("strong", look.strong);
            json.member("alarming", look.alarming);
            json.member("trend", static_cast<unsigned>(look.trend));
            if (look.bar) {
                json.member("bar", *look.bar);
            }
        });
        json.key("columns").objects(table.columns, [&](const Column& column) {
            json.member("heading", column.heading);
            json.member("right", column.align == Align::Right);
        });
        json.key("rows").array([&] {
            for (const auto& row : table.rows) {
                json.values(row);
            }
        });
    }
    void operator()(const Plot& plot) const {
        json.member("plot", plot.title);
        json.member("unit", plot.unit);
        json.key("lines").objects(plot.lines, [&](const PlotLine& line) {
            json.member("name", line.name);
            json.key("x").values(line.x);
            json.key("y").values(line.y);
        });
    }
};

template <class T>
std::vector<T> decodedList(JsonValue json, auto decode) {
    std::vector<T> list;
    for (const JsonValue element : json.elements()) {
        list.emplace_back(std::invoke(decode, element));
    }
    return list;
}

Headline decodedHeadline(JsonValue value) {
    JsonObject json(value);
    return {std::string(json.need("label").text()), std::string(json.need("value").text()),
            std::string(json.need("detail").text())};
}

RowLook decodedLook(JsonValue value) {
    JsonObject json(value);
    const auto bar = json.find("bar");
    const auto trend = json.find("trend");
    constexpr auto kLastTrend = static_cast<std::uint64_t>(Trend::Shrank);
    return {json.need("strong").boolean(), json.need("alarming").boolean(),
            bar ? std::optional(std::clamp(bar->number(), 0.0, 1.0)) : std::nullopt,
            trend ? static_cast<Trend>(std::min(trend->unsignedInteger(), kLastTrend))
                  : Trend::Flat};
}

DocumentTable decodedTable(JsonObject& json) {
    DocumentTable table;
    table.looks = decodedList<RowLook>(json.need("looks"), decodedLook);
    table.columns = decodedList<Column>(json.need("columns"), [](JsonValue value) {
        JsonObject column(value);
        return Column{std::string(column.need("heading").text()),
                      column.need("right").boolean() ? Align::Right : Align::Left};
    });
    for (const JsonValue row : json.need("rows").elements()) {
        table.rows.emplace_back(decodedList<std::string>(row, &JsonValue::text))
            .resize(table.columns.size());
    }
    return table;
}

PlotLine decodedLine(JsonValue value) {
    JsonObject json(value);
    PlotLine line{std::string(json.need("name").text()),
                  decodedList<double>(json.need("x"), &JsonValue::number),
                  decodedList<double>(json.need("y"), &JsonValue::number)};
    line.y.resize(line.x.size());
    return line;
}

} // namespace

std::string encodeDocument(const Document& document) {
    JsonWriter json(JsonWriter::Style::OneLine);
    json.object([&] {
        json.member("title", document.title);
        json.key("parts").objects(
            document.parts, [&](const DocumentPart& part) { std::visit(PartEncoder{json}, part); });
    });
    return json.text();
}

Document decodeDocument(std::string_view encoded) {
    JsonParser parser;
    JsonObject root(parser.parse(encoded));
    Document document{std::string(root.need("title").text())};
    for (const JsonValue value : root.need("parts").elements()) {
        JsonObject json(value);
        if (const auto heading = json.find("heading")) {
            document.addHeading(std::string(heading->text()), json.need("major").boolean());
        } else if (const auto paragraph = json.find("paragraph")) {
            const auto tone = std::min(json.need("tone").unsignedInteger(),
                                       static_cast<std::uint64_t>(Tone::Command));
            document.addParagraph(std::string(paragraph->text()), static_cast<Tone>(tone));
        } else if (const auto bullets = json.find("bullets")) {
            document.addBullets(decodedList<std::string>(*bullets, &JsonValue::text));
        } else if (const auto headlines = json.find("headlines")) {
            document.add(Headlines{decodedList<Headline>(*headlines, decodedHeadline)});
        } else if (const auto plot = json.find("plot")) {
            document.add(Plot{std::string(plot->text()), std::string(json.need("unit").text()),
                              decodedList<PlotLine>(json.need("lines"), decodedLine)});
        } else {
            document.add(decodedTable(json));
        }
    }
    return document;
}

} // namespace syncscope::recorder
