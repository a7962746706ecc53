#include "app/status_line.hpp"
#include "views/parts.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <QProgressBar>

namespace syncscope::inspector {

StatusLine::StatusLine(Session& session, const Loader& loader, const Player& player)
    : session_(session), loader_(loader), player_(player), place_(mutedLabel()),
      work_(mutedLabel()), progress_(new QProgressBar),
      cancel_(flatButton("Cancel", "Stop this work")), about_(mutedLabel()) {
    constexpr int kMessageMs = 8000;
    setSizeGripEnabled(false);
    setFixedHeight(fontMetrics().height() + 10);
    place_->setFixedSize(fontMetrics().averageCharWidth() * 64, fontMetrics().height());
    place_->setIndent(4);
    about_->setObjectName("about");
    progress_->setFixedSize(120, 8);
    progress_->setTextVisible(false);
    addWidget(place_);
    for (QWidget* widget : std::initializer_list<QWidget*>{work_, progress_, cancel_, about_}) {
        addPermanentWidget(widget);
    }
    connect(cancel_, &QToolButton::clicked, this, [this] {
        session_.jobs().cancelShown();
        poll();
    });
    connect(&session, &Session::told, this,
            [this](const QString& text) { showMessage(text, kMessageMs); });
    // Qt makes room for a message only if the bar is already shown.
    connect(this, &QStatusBar::messageChanged, place_,
            [this](const QString& text) { place_->setVisible(text.isEmpty()); });
    connect(&session, &Session::changed, this, [this](Changes changes) {
        if (changes.testAnyFlags(Change::Hover | Change::Range)) {
            showPlace();
        }
    });
    poll();
}

void StatusLine::showPlace() {
    QString text = "? lists the keys";
    if (const auto hover = session_.hover()) {
        text = clockText(secondsOf(*hover));
        if (session_.match().ticks()) {
            text += " · tick " +
                    QString::number(recorder::wholeTick(session_.match().tickAt(*hover)).value);
        }
    } else if (const auto range = session_.range()) {
        text = QString("Range %1 to %2, %3 · Esc clears it")
                   .arg(clockText(secondsOf(range->first)), clockText(secondsOf(range->last)),
                        amountText(toSeconds(range->last - range->first), "s"));
    }
    place_->setText(text);
}

void StatusLine::poll() {
    const auto status = session_.jobs().status();
    for (QWidget* widget : std::initializer_list<QWidget*>{work_, progress_, cancel_}) {
        widget->setVisible(status.has_value());
    }
    if (status) {
        work_->setText(status->title);
        progress_->setValue(static_cast<int>(100 * status->share));
    }
    if (!session_.isOpen()) {
        return;
    }
    const Match& match = session_.match();
    QStringList parts;
    if (loader_.live()) {
        parts << (player_.following() ? "● Live" : "● Live: End catches up");
    }
    parts << plainText(match.description().name).left(40);
    if (match.ticks()) {
        parts << QString::number(match.description().tickRate) + " Hz";
    }
    parts << countText(match.clients().size(), "client")
          << clockText(toSeconds(match.range().last - match.range().first), 0);
    about_->setText(parts.join(" · ") + ' ');
}

} // namespace syncscope::inspector
