#include "charts/plot.hpp"
#include "report/render.hpp"

#include <syncscope/schema/error.hpp>

#include <QBuffer>
#include <QFontDatabase>
#include <QPainter>
#include <QPdfWriter>
#include <numeric>
#include <utility>

namespace syncscope::inspector {
namespace {

// Lengths are in pixels at 96 dpi, within the margins of an A4 page.
constexpr double kPageWidth = 690;
constexpr double kPageHeight = 1000;
constexpr double kPageMargin = 52;
constexpr double kCellPadding = 5;
constexpr double kBarColumnWidth = 150;
constexpr int kPlotHeight = 165;
constexpr int kWrapped = Qt::AlignTop | Qt::TextWordWrap;

const QColor kInk(0x1d, 0x23, 0x30);
const QColor kMutedInk(0x5b, 0x64, 0x74);
const QColor kAlarmInk(0x9c, 0x3b, 0x00);
const QColor kGoodInk(0x05, 0x60, 0x3f);
const QColor kStripe(0xf3, 0xf5, 0xf8);

QColor barColour(const recorder::RowLook& look) {
    if (look.trend != recorder::Trend::Flat) {
        return look.trend == recorder::Trend::Grew ? QColor(0xe0, 0x8a, 0x4c)
                                                   : QColor(0x4f, 0xb0, 0x8d);
    }
    return look.strong ? QColor(0x00, 0x72, 0xb2) : QColor(0x9c, 0xc6, 0xe2);
}

QFont printFont(int pixels, bool bold = false, const QString& family = "DejaVu Sans") {
    QFont font(family);
    font.setPixelSize(pixels);
    font.setBold(bold);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

/// Sets a document's parts one below the other, page after page.
class PdfWriter {
public:
    PdfWriter(QPdfWriter& writer, QString title)
        : writer_(writer), painter_(&writer), title_(std::move(title)) {
        const double scale = writer.resolution() / 96.0;
        painter_.scale(scale, scale);
        painter_.translate(kPageMargin, kPageMargin);
        drawFooter();
        block(title_, printFont(20, true), kInk, 8);
    }

    void operator()(const recorder::Heading& heading) {
        y_ += y_ > 0 ? 12 : 0;
        waitingHeadings_.push_back(&heading);
    }

    void operator()(const recorder::Paragraph& paragraph) {
        const QString text = shownText(paragraph.text);
        switch (paragraph.tone) {
        case recorder::Tone::Plain:
            block(text, printFont(11), kInk, 5);
            break;
        case recorder::Tone::Note:
            block(text, printFont(9), kMutedInk, 6);
            break;
        case recorder::Tone::Good:
            block(text, printFont(11, true), kGoodInk, 7, QColor(0xe9, 0xf6, 0xf0));
            break;
        case recorder::Tone::Bad:
            block(text, printFont(11, true), kAlarmInk, 7, QColor(0xfd, 0xf0, 0xe7));
            break;
        case recorder::Tone::Command:
            block(text, printFont(9, false, "DejaVu Sans Mono"), kInk, 8, kStripe);
            break;
        }
    }

    void operator()(const recorder::Bullets& bullets) {
        for (const std::string& item : bullets.items) {
            block("• " + shownText(item), printFont(10), kInk, 4);
        }
        y_ += 4;
    }

    void operator()(const recorder::Headlines& headlines) {
        constexpr double kHeight = 62;
        constexpr double kGap = 8;
        makeRoom(kHeight);
        const double step = (kPageWidth + kGap) / static_cast<double>(headlines.items.size());
        QRectF tile(0, y_, step - kGap, kHeight);
        for (const recorder::Headline& each : headlines.items) {
            painter_.fillRect(tile, kStripe);
            const QRectF inner = tile.adjusted(9, 6, -9, -6);
            painter_.setFont(printFont(9));
            painter_.setPen(kMutedInk);
            painter_.drawText(inner, Qt::AlignTop, shownText(each.label));
            painter_.drawText(inner, Qt::AlignBottom, shownText(each.detail));
            painter_.setFont(printFont(17, true));
            painter_.setPen(kInk);
            painter_.drawText(inner, Qt::AlignVCenter, shownText(each.value));
            tile.translate(step, 0);
        }
        y_ += kHeight + 10;
    }

    void operator()(const recorder::DocumentTable& table) {
        const std::vector<double> widths = columnWidths(table);
        std::vector<std::string> headings;
        for (const recorder::Column& column : table.columns) {
            headings.push_back(column.heading);
        }
        constexpr double kUsualRowHeight = 15;
        makeRoom(kUsualRowHeight *
                 static_cast<double>(std::min<std::size_t>(table.rows.size() + 2, 15)));
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const recorder::RowLook look = table.lookOf(row);
            if (makeRoom(rowHeight(table.rows[row], widths, look)) || row == 0) {
                drawRow(table, headings, widths, {.strong = true}, Qt::transparent);
                rule(kInk);
            }
            drawRow(table, table.rows[row], widths, look, row % 2 == 1 ? kStripe : Qt::transparent);
        }
        y_ += 10;
    }

    void operator()(const recorder::Plot& plot) {
        makeRoom(kPlotHeight);
        painter_.setFont(printFont(10));
        drawChart(painter_, QRect(0, qRound(y_), qRound(kPageWidth), kPlotHeight),
                  chartOfPlot(plot));
        y_ += kPlotHeight + 8;
    }

private:
    void drawFooter() {
        painter_.setFont(printFont(8));
        painter_.setPen(kMutedInk);
        const QRectF line(0, kPageHeight + 18, kPageWidth, 14);
        painter_.drawText(line, Qt::AlignLeft,
                          painter_.fontMetrics().elidedText(title_, Qt::ElideRight, 600));
        painter_.drawText(line, Qt::AlignRight, QString::number(++page_));
    }

    /// Starts a page if this one lacks the room, and then says so. Headings wait for this, so that
    /// none is left alone at the foot of a page.
    bool makeRoom(double height) {
        const bool turns =
            y_ > 0 && y_ + height + 34 * static_cast<double>(waitingHeadings_.size()) > kPageHeight;
        if (turns) {
            writer_.newPage();
            y_ = 0;
            drawFooter();
        }
        for (const recorder::Heading* heading : std::exchange(waitingHeadings_, {})) {
            block(shownText(heading->text), printFont(heading->major ? 17 : 13, true), kInk, 3);
            rule(heading->major ? kInk : QColor(0xd5, 0xd9, 0xe0));
            y_ += 6;
        }
        return turns;
    }

    void rule(const QColor& colour) {
        painter_.setPen(QPen(colour, 0.8));
        painter_.drawLine(QPointF(0, y_), QPointF(kPageWidth, y_));
        y_ += 1;
    }

    /// Between words where that is enough, and else anywhere.
    int wrappingFor(const QString& text, double width) {
        const bool fits =
            painter_.boundingRect(QRectF(0, 0, width, 0), kWrapped, text).width() <= width + 1;
        return fits ? kWrapped : Qt::AlignTop | Qt::TextWrapAnywhere;
    }

    double heightOf(const QString& text, double width) {
        return painter_.boundingRect(QRectF(0, 0, width, 0), wrappingFor(text, width), text)
            .height();
    }

    void block(const QString& text, const QFont& font, const QColor& ink, double below,
               const QColor& ground = {}) {
        const double padding = ground.isValid() ? 4 : 0;
        const double width = kPageWidth - 2 * padding;
        painter_.setFont(font);
        const double height = heightOf(text, width);
        // A line of text keeps a command that follows it on its page.
        makeRoom(height + (ground.isValid() ? 2 * padding : 28));
        if (ground.isValid()) {
            painter_.fillRect(QRectF(0, y_, kPageWidth, height + 2 * padding), ground);
        }
        painter_.setFont(font);
        painter_.setPen(ink);
        painter_.drawText(QRectF(padding, y_ + padding, width, height), wrappingFor(text, width),
                          text);
        y_ += height + 2 * padding + below;
    }

    /// Figures keep their width. Where the page is too narrow, the widest text gives way.
    std::vector<double> columnWidths(const recorder::DocumentTable& table) {
        const double room = kPageWidth - (table.hasBars() ? kBarColumnWidth : 0);
        painter_.setFont(printFont(9, true));
        std::vector<double> widths;
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            const auto widthOf = [&](const std::string& text) {
                return painter_.boundingRect(QRectF(), Qt::TextSingleLine, shownText(text)).width();
            };
            double width = widthOf(table.columns[column].heading);
            for (const auto& row : table.rows) {
                width = std::max(width, widthOf(row[column]));
            }
            widths.push_back(std::min(width + 2 * kCellPadding + 1, kPageWidth));
        }
        const auto total = [&] { return std::accumulate(widths.begin(), widths.end(), 0.0); };
        while (total() > room) {
            *std::ranges::max_element(widths) -= 1;
        }
        const double spare = (room - total()) / static_cast<double>(widths.size());
        for (double& width : widths) {
            width += spare;
        }
        return widths;
    }

    double rowHeight(const std::vector<std::string>& cells, const std::vector<double>& widths,
                     const recorder::RowLook& look) {
        painter_.setFont(printFont(9, look.strong || look.alarming));
        double height = 0;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            height = std::max(
                height, heightOf(shownText(cells[column]), widths[column] - 2 * kCellPadding));
        }
        return height + 4;
    }

    void drawRow(const recorder::Table& table, const std::vector<std::string>& cells,
                 const std::vector<double>& widths, const recorder::RowLook& look,
                 const QColor& ground) {
        const double height = rowHeight(cells, widths, look);
        painter_.fillRect(QRectF(0, y_, kPageWidth, height), ground);
        if (look.bar) {
            const double length = std::max(*look.bar * (kBarColumnWidth - 2 * kCellPadding), 0.5);
            painter_.fillRect(
                QRectF(kPageWidth - kBarColumnWidth + kCellPadding, y_ + 4, length, 7),
                barColour(look));
        }
        painter_.setPen(look.alarming ? kAlarmInk : kInk);
        double x = 0;
        for (std::size_t column = 0; column < cells.size(); x += widths[column++]) {
            const QRectF box(x + kCellPadding, y_ + 2, widths[column] - 2 * kCellPadding, height);
            const QString text = shownText(cells[column]);
            const int side = table.columns[column].align == recorder::Align::Right ? Qt::AlignRight
                                                                                   : Qt::AlignLeft;
            if (column + 1 == cells.size() && look.trend != recorder::Trend::Flat) {
                painter_.setPen(look.trend == recorder::Trend::Grew ? kAlarmInk : kGoodInk);
            }
            painter_.drawText(box, wrappingFor(text, box.width()) | side, text);
        }
        y_ += height;
    }

    QPdfWriter& writer_;
    QPainter painter_;
    QString title_;
    std::vector<const recorder::Heading*> waitingHeadings_;
    double y_ = 0;
    int page_ = 0;
};

} // namespace

QByteArray toPdf(const recorder::Document& document) {
    if (QFontDatabase::families().isEmpty()) {
        throw Error(
            "no font is installed, so the PDF would have no text; install fonts-dejavu-core");
    }
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter writer(&buffer);
        writer.setPageSize(QPageSize(QPageSize::A4));
        writer.setPageMargins({});
        writer.setTitle(shownText(document.title));
        writer.setCreator("Syncscope " SYNCSCOPE_VERSION);
        PdfWriter pages(writer, shownText(document.title));
        for (const recorder::DocumentPart& part : document.parts) {
            std::visit(pages, part);
        }
    }
    return buffer.data();
}

} // namespace syncscope::inspector
