#include "views/sequence_diagram.hpp"
#include "views/widgets.hpp"

#include <QMouseEvent>
#include <QPainter>

namespace syncscope::inspector {
namespace {

constexpr int kStepGap = 5;
constexpr int kStepText = Qt::AlignLeft | Qt::AlignTop | Qt::TextWordWrap;

void drawMessageArrow(QPainter& painter, QPointF from, QPointF to) {
    QLineF shaft(from, to);
    shaft.setLength(shaft.length() - 5);
    painter.drawLine(shaft);
    for (const double turn : {155.0, -155.0}) {
        painter.drawLine(QLineF::fromPolar(7, shaft.angle() + turn).translated(shaft.p2()));
    }
}

} // namespace

SequenceDiagram::SequenceDiagram(Session& session, const QString& name) : session_(session) {
    setObjectName(name);
    setFont(smallFont(*this));
    setCursor(Qt::PointingHandCursor);
    QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

void SequenceDiagram::setSteps(std::vector<SequenceStep> steps) {
    steps_ = std::move(steps);
    setVisible(!steps_.empty());
    updateGeometry();
    update();
}

int SequenceDiagram::railX(SideRole side) const {
    const int column = fontMetrics().horizontalAdvance("server") + 2;
    return column / 2 + (side == SideRole::Server ? column : 0);
}

std::vector<QRect> SequenceDiagram::layOut(int width) const {
    const int left = railX(SideRole::Server) + 14;
    const int line = fontMetrics().height();
    std::vector<QRect> boxes;
    int top = line + kStepGap;
    for (const SequenceStep& step : steps_) {
        const QRect room(left, top + line, std::max(width - left, 40), 10'000);
        const int text = step.text.isEmpty()
                             ? 0
                             : fontMetrics().boundingRect(room, kStepText, step.text).height();
        boxes.emplace_back(left, top, room.width(), line + text);
        top += line + text + kStepGap;
    }
    return boxes;
}

int SequenceDiagram::heightForWidth(int width) const {
    return steps_.empty() ? 0 : layOut(width).back().bottom() + kStepGap;
}

void SequenceDiagram::paintEvent(QPaintEvent* /*event*/) {
    const std::vector<QRect> boxes = layOut(width());
    if (boxes.empty()) {
        return;
    }
    const int line = fontMetrics().height();
    const auto dot = [&](std::size_t index) {
        return QPointF(railX(steps_[index].side) + 0.5, boxes[index].top() + line / 2.0);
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
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        const SequenceStep& step = steps_[index];
        if (step.sentFrom) {
            painter.setPen(QPen(theme().muted, 1.2));
            drawMessageArrow(painter, dot(*step.sentFrom), dot(index));
        }
        painter.setFont(bold);
        painter.setPen(step.alarming ? theme().bad : theme().text);
        painter.drawText(boxes[index], Qt::AlignLeft | Qt::AlignTop, step.title);
        painter.setFont(font());
        painter.setPen(theme().muted);
        painter.drawText(boxes[index], Qt::AlignRight | Qt::AlignTop,
                         index == 0 ? clockText(secondsOf(step.time))
                                    : signedAmountText(toMillis(step.time - steps_[0].time), "ms"));
        painter.drawText(boxes[index].adjusted(0, line, 0, 0), kStepText, step.text);
    }
    painter.setPen(Qt::NoPen);
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        const Layer layer =
            steps_[index].side == SideRole::Server ? Layer::Server : Layer::Predicted;
        painter.setBrush(steps_[index].alarming ? theme().bad : theme().layers[layer]);
        painter.drawEllipse(dot(index), 3.5, 3.5);
    }
}

void SequenceDiagram::mousePressEvent(QMouseEvent* event) {
    const std::vector<QRect> boxes = layOut(width());
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        if (event->pos().y() >= boxes[index].top() && event->pos().y() <= boxes[index].bottom()) {
            session_.seekWithinSubject(steps_[index].time);
        }
    }
}

} // namespace syncscope::inspector
