#include "views/ladder.hpp"
#include "views/parts.hpp"

#include <QMouseEvent>
#include <QPainter>

namespace syncscope::inspector {
namespace {

constexpr int kRungGap = 5;
constexpr int kRungText = Qt::AlignLeft | Qt::AlignTop | Qt::TextWordWrap;

void drawMessageArrow(QPainter& painter, QPointF from, QPointF to) {
    QLineF shaft(from, to);
    shaft.setLength(shaft.length() - 5);
    painter.drawLine(shaft);
    for (const double turn : {155.0, -155.0}) {
        painter.drawLine(QLineF::fromPolar(7, shaft.angle() + turn).translated(shaft.p2()));
    }
}

} // namespace

Ladder::Ladder(Session& session, const QString& name) : session_(session) {
    setObjectName(name);
    setFont(smallFont(*this));
    setCursor(Qt::PointingHandCursor);
    QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

void Ladder::setRungs(std::vector<Rung> rungs) {
    rungs_ = std::move(rungs);
    setVisible(!rungs_.empty());
    updateGeometry();
    update();
}

int Ladder::railX(SideRole side) const {
    const int column = fontMetrics().horizontalAdvance("server") + 2;
    return column / 2 + (side == SideRole::Server ? column : 0);
}

std::vector<QRect> Ladder::layOut(int width) const {
    const int left = railX(SideRole::Server) + 14;
    const int line = fontMetrics().height();
    std::vector<QRect> boxes;
    int top = line + kRungGap;
    for (const Rung& rung : rungs_) {
        const QRect room(left, top + line, std::max(width - left, 40), 10'000);
        const int text = rung.text.isEmpty()
                             ? 0
                             : fontMetrics().boundingRect(room, kRungText, rung.text).height();
        boxes.emplace_back(left, top, room.width(), line + text);
        top += line + text + kRungGap;
    }
    return boxes;
}

int Ladder::heightForWidth(int width) const {
    return rungs_.empty() ? 0 : layOut(width).back().bottom() + kRungGap;
}

void Ladder::paintEvent(QPaintEvent* /*event*/) {
    const std::vector<QRect> boxes = layOut(width());
    if (boxes.empty()) {
        return;
    }
    const int line = fontMetrics().height();
    const auto dot = [&](std::size_t index) {
        return QPointF(railX(rungs_[index].side) + 0.5, boxes[index].top() + line / 2.0);
    };
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().muted);
    for (const SideRole side : {SideRole::Client, SideRole::Server}) {
        painter.drawText(QRect(railX(side), 0, 0, line), Qt::AlignCenter | Qt::TextDontClip,
                         plainText(nameOf(side)));
        painter.fillRect(railX(side), line + 1, 1, boxes.back().bottom() - line, theme().border);
    }
    QFont bold = font();
    bold.setBold(true);
    for (std::size_t index = 0; index < rungs_.size(); ++index) {
        const Rung& rung = rungs_[index];
        if (rung.sentFrom) {
            painter.setPen(QPen(theme().muted, 1.2));
            drawMessageArrow(painter, dot(*rung.sentFrom), dot(index));
        }
        painter.setFont(bold);
        painter.setPen(rung.alarming ? theme().bad : theme().text);
        painter.drawText(boxes[index], Qt::AlignLeft | Qt::AlignTop, rung.title);
        painter.setFont(font());
        painter.setPen(theme().muted);
        painter.drawText(boxes[index], Qt::AlignRight | Qt::AlignTop,
                         index == 0 ? clockText(secondsOf(rung.time))
                                    : signedAmountText(toMillis(rung.time - rungs_[0].time), "ms"));
        painter.drawText(boxes[index].adjusted(0, line, 0, 0), kRungText, rung.text);
    }
    painter.setPen(Qt::NoPen);
    for (std::size_t index = 0; index < rungs_.size(); ++index) {
        const Layer layer =
            rungs_[index].side == SideRole::Server ? Layer::Server : Layer::Predicted;
        painter.setBrush(rungs_[index].alarming ? theme().bad : theme().layers[layer]);
        painter.drawEllipse(dot(index), 3.5, 3.5);
    }
}

void Ladder::mousePressEvent(QMouseEvent* event) {
    const std::vector<QRect> boxes = layOut(width());
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        if (event->pos().y() >= boxes[index].top() && event->pos().y() <= boxes[index].bottom()) {
            session_.seek(rungs_[index].time);
        }
    }
}

} // namespace syncscope::inspector
