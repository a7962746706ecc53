#include "views/charts_panel.hpp"
#include "models/field_charts.hpp"
#include "models/game_charts.hpp"
#include "views/widgets.hpp"

#include <QAction>
#include <QMenu>
#include <QTimer>

namespace syncscope::inspector {
namespace {

bool isSameSubject(const ChartSubject& a, const ChartSubject& b) {
    const auto* first = std::get_if<PinnedField>(&a);
    const auto* second = std::get_if<PinnedField>(&b);
    if (first != nullptr && second != nullptr) {
        return std::tie(first->client, first->entity, first->kind, first->slot) ==
               std::tie(second->client, second->entity, second->kind, second->slot);
    }
    return a.index() == b.index() && chartName(a) == chartName(b);
}

} // namespace

ChartsPanel::ChartsPanel(Session& session, std::function<void(int)> makeRoom)
    : session_(session), makeRoom_(std::move(makeRoom)), menu_(new QMenu("&Charts", this)) {
    auto* stack = new QWidget;
    column_ = columnIn(stack);
    column_->setSpacing(1);
    for (std::size_t index = 0; index < kChartKinds; ++index) {
        ChartView* view =
            views_.emplace_back(new ChartView(session, static_cast<ChartKind>(index), stack));
        view->hide();
        column_->addWidget(view, 1);
    }
    view(ChartKind::Field)
        ->addButton("Pin", "Keep this chart when another field is selected (P)",
                    [this] { pinField(); });
    buildMenu();
    setWidget(stack);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(260);
    choose(kUsual);
    connect(&session, &Session::changed, this, [this](Changes changes) {
        if (changes.testFlag(Change::Playhead) && !changes.testFlag(Change::Opened)) {
            revealed_ = nullptr;
        }
    });
}

void ChartsPanel::buildMenu() {
    for (ChartView* view : views_) {
        QAction* check = checks_.emplace_back(new QAction(chartName(view->subject()), this));
        check->setCheckable(true);
        connect(check, &QAction::toggled, view, &QWidget::setVisible);
        connect(check, &QAction::triggered, view, [this, view] { scrollTo(view); });
    }
    using enum ChartKind;
    for (const std::vector<ChartKind>& group :
         {std::vector{Corrections, ReplicationError, PredictionError, PresentationError,
                      InterpolationError, Field},
          {Bandwidth, DownByClient, UpByClient, DownByPart, UpByPart, RateLimit},
          {RoundTrip, Loss, Buffer, TickTime}}) {
        for (const ChartKind kind : group) {
            menu_->addAction(checks_[static_cast<std::size_t>(kind)]);
        }
        menu_->addSeparator();
    }
    counters_ = menu_->addMenu("The game's counters");
    connect(menu_, &QMenu::aboutToShow, this, [this] { listCounters(); });
}

void ChartsPanel::listCounters() {
    counters_->setEnabled(session_.isOpen());
    if (!session_.isOpen() || countersOf_.lock() == session_.loaded().connected) {
        return;
    }
    countersOf_ = session_.loaded().connected;
    counters_->clear();
    counters_->addAction("Reading…")->setEnabled(false);
    listing_ = session_.jobs().start(
        {},
        [this, match = session_.loaded().match](const recorder::Progress& progress) {
            return [this, counters = countersOf(match, progress)] {
                counters_->clear();
                for (const GameCounter& counter : counters) {
                    counters_->addAction(chartName(counter).replace("&", "&&"), this,
                                         [this, counter] { add(counter); });
                }
                if (counters.empty()) {
                    counters_->addAction("None was recorded")->setEnabled(false);
                }
            };
        },
        session_.failureReporter());
}

ChartView* ChartsPanel::view(ChartKind kind) const {
    return views_[static_cast<std::size_t>(kind)];
}

void ChartsPanel::reveal(ChartKind kind) {
    checks_[static_cast<std::size_t>(kind)]->setChecked(true);
    scrollTo(view(kind));
}

bool ChartsPanel::reveal(const QString& name) {
    for (std::size_t index = 0; index < kChartKinds; ++index) {
        if (views_[index]->objectName().compare(name, Qt::CaseInsensitive) == 0) {
            reveal(static_cast<ChartKind>(index));
            return true;
        }
    }
    const std::vector<GameCounter> counters = countersOf(session_.loaded().match);
    const auto found = std::ranges::find(counters, name.toStdString(), &GameCounter::name);
    if (found != counters.end()) {
        add(*found);
    }
    return found != counters.end();
}

void ChartsPanel::scrollTo(ChartView* view) {
    revealed_ = view;
    // It has its place only after the next layout.
    QTimer::singleShot(0, view, [this, view] {
        if (view->isVisible()) {
            makeRoom_(column_->minimumSize().height() - viewport()->height());
            QTimer::singleShot(0, view, [this, view] { ensureWidgetVisible(view, 0, 0); });
        }
    });
}

bool ChartsPanel::eventFilter(QObject* watched, QEvent* event) {
    // A new chart's legend grows as its series are read.
    if (event->type() == QEvent::LayoutRequest && watched == widget() && revealed_ != nullptr) {
        scrollTo(revealed_);
    }
    return QScrollArea::eventFilter(watched, event);
}

void ChartsPanel::pinField() {
    if (const auto field = selectedField(session_)) {
        // Until another field is chosen, it would be there twice.
        checks_[static_cast<std::size_t>(ChartKind::Field)]->setChecked(false);
        add(*field);
    } else {
        Q_EMIT session_.statusMessage("Select an entity, and then one of its fields in Details");
    }
}

void ChartsPanel::add(const ChartSubject& subject) {
    const auto known = std::ranges::find_if(
        views_, [&](const ChartView* each) { return isSameSubject(each->subject(), subject); });
    if (known != views_.end()) {
        scrollTo(*known);
        return;
    }
    if (views_.size() == kChartKinds + kMostAdded) {
        Q_EMIT session_.statusMessage(
            QString("At most %1 fields and counters can be charted: close one").arg(kMostAdded));
        return;
    }
    auto* view = new ChartView(session_, subject, widget());
    view->addButton("×", "Close this chart", [this, view] { remove(view); });
    views_.push_back(view);
    column_->addWidget(view, 1);
    view->show();
    scrollTo(view);
    // An entity and a kind mean nothing in another match.
    connect(&session_, &Session::changed, view,
            [this, view, id = session_.match().id()](Changes changes) {
                if (changes.testFlag(Change::Opened) && id != session_.match().id()) {
                    remove(view);
                }
            });
}

void ChartsPanel::remove(ChartView* view) {
    std::erase(views_, view);
    view->hide();
    view->deleteLater();
}

unsigned ChartsPanel::chosen() const {
    unsigned bits = 0;
    for (std::size_t index = 0; index < kChartKinds; ++index) {
        bits |= checks_[index]->isChecked() ? 1U << index : 0;
    }
    return bits;
}

void ChartsPanel::choose(unsigned bits) {
    for (std::size_t index = 0; index < kChartKinds; ++index) {
        checks_[index]->setChecked((bits >> index & 1U) != 0);
    }
}

} // namespace syncscope::inspector
