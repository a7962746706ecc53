#include "app/transport_bar.hpp"
#include "app/layouts.hpp"
#include "views/widgets.hpp"

#include <QAction>
#include <QFontDatabase>
#include <QPainter>

namespace syncscope::inspector {
namespace {

enum class Glyph : std::uint8_t { Trouble, Tick, Frame, Play, Pause };

struct TransportButton {
    const char* action;
    Glyph glyph;
    bool backwards;
};

constexpr std::array<TransportButton, 7> kTransportButtons{{
    {"Previous finding or correction", Glyph::Trouble, true},
    {"Back a tick", Glyph::Tick, true},
    {"Back a frame", Glyph::Frame, true},
    {"Play or pause", Glyph::Play, false},
    {"Forward a frame", Glyph::Frame, false},
    {"Forward a tick", Glyph::Tick, false},
    {"Next finding or correction", Glyph::Trouble, false},
}};

QIcon glyphIcon(Glyph glyph, bool backwards) {
    QPixmap pixmap(64, 64);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(32, 32);
    painter.scale(backwards ? -4 : 4, 4);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().text);
    const auto arrow = [&](double left, double right, double half) {
        painter.drawConvexPolygon(
            std::array{QPointF(left, -half), QPointF(right, 0), QPointF(left, half)}.data(), 3);
    };
    switch (glyph) {
    case Glyph::Trouble:
        arrow(-7, 0, 4.5);
        painter.setBrush(theme().warning);
        drawShape(painter, Shape::Diamond, {4, 0}, 3.2);
        break;
    case Glyph::Tick:
        arrow(-5, 3, 5);
        painter.drawRect(QRectF(3, -5, 2, 10));
        break;
    case Glyph::Frame:
        arrow(-3, 2, 3);
        painter.drawRect(QRectF(2, -3, 1, 6));
        break;
    case Glyph::Play:
        arrow(-5, 7, 7);
        break;
    case Glyph::Pause:
        painter.drawRect(QRectF(-5, -6, 3.5, 12));
        painter.drawRect(QRectF(1.5, -6, 3.5, 12));
        break;
    }
    painter.end();
    return pixmap;
}

} // namespace

TransportBar::TransportBar(Session& session, Playback& playback, QWidget* window)
    : Panel(session, Change::Grown | Change::Playhead | Change::Client | Change::Display),
      playback_(playback), speed_(choiceBox("speed", {}, "Speed ([ and ])")),
      round_(choiceBox("round", {}, "The round or map (Ctrl+Left and Ctrl+Right)")),
      clock_(plainLabel()),
      client_(choiceBox("client", {}, "Whose view is shown (Page Up and Page Down)")),
      other_(choiceBox("other client", {}, "A second client, shown beside the first")),
      sameMoment_(flatButton("Same moment",
                             "Show each side at the same instant: what the player saw while the "
                             "server was already ahead (T)",
                             true)),
      sameTick_(flatButton("Same tick",
                           "Show each layer's state for the same server tick, so that any "
                           "difference is a real error (T)",
                           true)) {
    QHBoxLayout* bar = barIn(columnIn(this));
    for (const TransportButton& each : kTransportButtons) {
        auto* action = window->findChild<QAction*>(each.action);
        QToolButton* button = buttons_.emplace_back(flatButton(
            each.action,
            action->text() + " (" + action->shortcut().toString(QKeySequence::NativeText) + ')'));
        connect(button, &QToolButton::clicked, action, &QAction::trigger);
        bar->addWidget(button);
    }
    for (const double speed : Playback::kSpeeds) {
        speed_->addItem(QString::number(speed) + "×", speed);
    }
    QFont digits = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    digits.setPointSizeF(font().pointSizeF() * 1.15);
    clock_->setObjectName("clock");
    clock_->setFont(digits);
    // With a fixed size, a new text lays nothing out anew.
    clock_->setFixedSize(clock_->fontMetrics().size(0, "0:00:00.000   tick 000000000"));
    for (QComboBox* box : {client_, other_}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(box == client_ ? 20 : 13);
    }
    round_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    round_->setMinimumContentsLength(10);
    round_->hide();
    bar->addWidget(speed_);
    bar->addWidget(round_);
    bar->addSpacing(10);
    bar->addWidget(clock_);
    bar->addStretch(1);
    bar->addWidget(client_);
    bar->addWidget(beside_ = mutedLabel("beside"));
    bar->addWidget(other_);
    bar->addSpacing(14);
    bar->addWidget(sameMoment_);
    bar->addWidget(sameTick_);

    connect(speed_, &QComboBox::activated, this,
            [this] { playback_.setSpeed(speed_->currentData().toDouble()); });
    connect(round_, &QComboBox::activated, this,
            [&session](int index) { session.showRound(static_cast<std::size_t>(index) + 1); });
    connect(client_, &QComboBox::activated, this,
            [this, &session] { session.setClient(ClientId{client_->currentData().toUInt()}); });
    connect(other_, &QComboBox::activated, this,
            [this, &session] { session.setOtherClient(ClientId{other_->currentData().toUInt()}); });
    for (QToolButton* button : {sameMoment_, sameTick_}) {
        button->setAutoExclusive(true);
        connect(button, &QToolButton::clicked, this, [this, &session, button] {
            session.setAlignment(button == sameTick_ ? Alignment::SameTick : Alignment::SameMoment);
        });
    }
}

void TransportBar::showPlayback() {
    speed_->setCurrentIndex(speed_->findData(playback_.speed()));
    drawIcons();
}

void TransportBar::drawIcons() {
    for (std::size_t index = 0; index < buttons_.size(); ++index) {
        const TransportButton& each = kTransportButtons[index];
        const bool pauses = each.glyph == Glyph::Play && playback_.playing();
        buttons_[index]->setIcon(glyphIcon(pauses ? Glyph::Pause : each.glyph, each.backwards));
    }
}

void TransportBar::listClients() {
    const Match& match = session().match();
    QStringList names;
    for (const recorder::ClientInfo& each : match.clients()) {
        names << clientText(match, each.id) + (each.sides.empty() ? " (no file)" : "");
    }
    if (names == listed_ && other_->count() > 0) {
        return;
    }
    listed_ = names;
    client_->clear();
    other_->clear();
    other_->addItem("none", kNoClient.value);
    for (qsizetype index = 0; index < names.size(); ++index) {
        client_->addItem(names[index], match.clients()[index].id.value);
        other_->addItem(names[index], match.clients()[index].id.value);
    }
    client_->setPlaceholderText("No client");
}

void TransportBar::listRounds() {
    const std::vector<recorder::Round>& rounds = session().loaded().match.rounds();
    while (round_->count() > std::ssize(rounds)) {
        round_->removeItem(round_->count() - 1);
    }
    for (const recorder::Round& each : rounds) {
        const auto index = static_cast<int>(each.number - 1);
        const QString text = each.name.empty()
                                 ? "Round " + QString::number(each.number)
                                 : QString::number(each.number) + ": " + plainText(each.name);
        index < round_->count() ? round_->setItemText(index, text) : round_->addItem(text);
    }
    round_->setCurrentIndex(static_cast<int>(session().round().number - 1));
    round_->setVisible(rounds.size() > 1 || !rounds.front().name.empty());
}

void TransportBar::refresh(Changes changes) {
    if (changes.testFlag(Change::Grown)) {
        listRounds();
        const bool hasArena = !hasOnlyTraffic(session().loaded().match);
        for (QWidget* widget :
             std::initializer_list<QWidget*>{beside_, other_, sameMoment_, sameTick_}) {
            widget->setVisible(hasArena);
        }
    }
    if (changes.testFlag(Change::Theme)) {
        showPlayback();
    }
    if (changes.testAnyFlags(Change::Grown | Change::Client)) {
        listClients();
        client_->setCurrentIndex(client_->findData(session().client().value));
        other_->setCurrentIndex(other_->findData(session().otherClient().value));
    }
    (session().alignment() == Alignment::SameTick ? sameTick_ : sameMoment_)->setChecked(true);
    clock_->setText(
        clockText(secondsOf(session().playhead())) +
        (session().match().ticks() ? "   tick " + QString::number(session().tick().value) : ""));
}

} // namespace syncscope::inspector
