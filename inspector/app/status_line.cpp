#include "app/status_line.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <QPainter>
#include <QProgressBar>

namespace syncscope::inspector {

StatusLine::StatusLine(Session& session, const Loader& loader, const Playback& playback)
    : session_(session), loader_(loader), playback_(playback), work_(mutedLabel()),
      progress_(new QProgressBar), cancel_(flatButton("Cancel", "Cancel this task")),
      about_(mutedLabel()) {
    constexpr int kMessageMs = 8000;
    setObjectName("status");
    setFixedHeight(fontMetrics().height() + 10);
    about_->setObjectName("about");
    progress_->setFixedSize(120, 6);
    progress_->setTextVisible(false);
    QHBoxLayout* bar = barIn(columnIn(this));
    bar->setSpacing(8);
    bar->addStretch(1);
    for (QWidget* widget : std::initializer_list<QWidget*>{work_, progress_, cancel_, about_}) {
        bar->addWidget(widget);
    }
    connect(cancel_, &QToolButton::clicked, this, [this] {
        session_.jobs().cancelShown();
        poll();
    });
    messageTimer_.setSingleShot(true);
    connect(&messageTimer_, &QTimer::timeout, this, [this] { update(textBox()); });
    connect(&session, &Session::statusMessage, this, [this](const QString& message) {
        message_ = message;
        messageTimer_.start(kMessageMs);
        update(textBox());
    });
    connect(&session, &Session::changed, this, [this](Changes changes) {
        if (changes.testAnyFlags(Change::Hover | Change::Range)) {
            update(textBox());
        }
    });
    poll();
}

QString StatusLine::text() const {
    if (messageTimer_.isActive()) {
        return message_;
    }
    if (const auto hover = session_.hover()) {
        const Tick tick = recorder::wholeTick(session_.match().tickAt(*hover));
        return clockText(secondsOf(*hover)) +
               (session_.match().ticks() ? " · tick " + QString::number(tick.value) : "");
    }
    if (const auto range = session_.range()) {
        return QString("Range %1 to %2, %3 · Esc clears it")
            .arg(clockText(secondsOf(range->first)), clockText(secondsOf(range->last)),
                 amountText(toSeconds(range->last - range->first), "s"));
    }
    return "? lists the keys";
}

QRect StatusLine::textBox() const {
    return {8, 0, (work_->isHidden() ? about_ : work_)->x() - 24, height()};
}

void StatusLine::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(messageTimer_.isActive() ? theme().text : theme().muted);
    painter.drawText(textBox(), Qt::AlignVCenter,
                     fontMetrics().elidedText(text(), Qt::ElideRight, textBox().width()));
}

void StatusLine::poll() {
    const auto status = session_.jobs().status();
    if (status.has_value() == work_->isHidden()) {
        update();
    }
    for (QWidget* widget : std::initializer_list<QWidget*>{work_, progress_, cancel_}) {
        widget->setVisible(status.has_value());
    }
    if (status) {
        work_->setText(fontMetrics().elidedText(status->title, Qt::ElideMiddle, 320));
        // Work that tells no share gets a bar that runs to and fro.
        progress_->setMaximum(status->share > 0 ? 100 : 0);
        progress_->setValue(static_cast<int>(100 * status->share));
    }
    if (!session_.isOpen()) {
        return;
    }
    const Match& match = session_.match();
    QStringList parts;
    if (loader_.live()) {
        parts << (playback_.following() ? "● Live" : "● Live: End catches up");
    }
    parts << plainText(match.description().name).left(40);
    if (match.ticks()) {
        parts << QString::number(match.description().tickRate) + " Hz";
    }
    const Match& whole = session_.loaded().match;
    if (whole.rounds().size() > 1) {
        parts << countText(whole.rounds().size(), "round");
    }
    parts << countText(whole.clients().size(), "client")
          << clockText(toSeconds(whole.range().last - whole.range().first), 0);
    about_->setText(parts.join(" · ") + ' ');
}

} // namespace syncscope::inspector
