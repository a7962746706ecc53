#include "app/docks.hpp"
#include "views/bookmarks_panel.hpp"
#include "views/entities_panel.hpp"
#include "views/findings_panel.hpp"
#include "views/log_panel.hpp"
#include "views/packets_panel.hpp"
#include "views/sql_panel.hpp"
#include "views/timeline_view.hpp"
#include "views/widgets.hpp"

#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QRegularExpression>
#include <QTabBar>
#include <QTimer>

namespace syncscope::inspector {
namespace {

/// Those that are closed until wanted, each with the dock beside whose tab it opens.
constexpr std::array<std::pair<const char*, const char*>, 4> kClosedDocks{
    {{"Entities", "Findings"},
     {"Bookmarks", "Findings"},
     {"Log", "Timeline"},
     {"SQL", "Timeline"}}};

/// Charts that are added take no more of the window's height than this.
constexpr int kMostChartsPercent = 55;

} // namespace

Docks::Docks(Session& session, QMainWindow& window)
    : window_(window),
      charts_(new ChartsPanel(session, [this](int lacking) { makeRoomForCharts(lacking); })),
      details_(new DetailsPanel(session,
                                [this] {
                                    raise("Charts");
                                    charts_->reveal(ChartKind::Field);
                                })),
      whatIf_(new WhatIfPanel(session)) {
    QToolButton* choose = flatButton("Choose…", "Which charts are shown");
    QObject::connect(choose, &QToolButton::clicked, choose, [this, choose] {
        charts_->menu()->popup(choose->mapToGlobal(choose->rect().bottomLeft()));
    });
    add("Findings", new FindingsPanel(session));
    add("Packets", new PacketsPanel(session));
    add("Details", details_);
    add("Timeline", new TimelineView(session));
    add("Charts", charts_, choose);
    add("Buffer what-if", whatIf_);
    add("Log", new LogPanel(session));
    add("Entities", new EntitiesPanel(session));
    add("Bookmarks", new BookmarksPanel(session));
    add("SQL", new SqlPanel(session));
    QObject::connect(&session, &Session::changed, find("Packets"),
                     [this, &session](Changes changes) {
                         if (changes.testFlag(Change::Opened)) {
                             find("Packets")->setWindowTitle(packetsText(session.match()));
                         }
                     });
    window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
    window.setCorner(Qt::TopLeftCorner, Qt::LeftDockWidgetArea);
    window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    arrange();
}

void Docks::add(const QString& name, QWidget* view, QWidget* control) {
    QDockWidget* dock = docks_.emplace_back(new QDockWidget(name, &window_));
    dock->setObjectName(name);
    dock->setWidget(view);

    // Slimmer than the style's own, and with room for a control.
    auto* title = new QWidget;
    title->setFont(smallFont(*dock));
    title->setFixedHeight(title->fontMetrics().height() + 8);
    QHBoxLayout* bar = barIn(columnIn(title));
    bar->setContentsMargins(6, 0, 2, 0);
    QLabel* label = mutedLabel(name.toUpper());
    QFont font = title->font();
    font.setBold(true);
    font.setLetterSpacing(QFont::AbsoluteSpacing, 0.6);
    label->setFont(font);
    bar->addWidget(label, 1);
    QObject::connect(dock, &QWidget::windowTitleChanged, label,
                     [label](const QString& text) { label->setText(text.toUpper()); });
    QObject::connect(dock->toggleViewAction(), &QAction::triggered, dock, &QWidget::raise);
    if (control != nullptr) {
        bar->addWidget(control);
    }
    QToolButton* close = flatButton("×", "Close this view. The View menu reopens it.");
    close->setFocusPolicy(Qt::NoFocus);
    QObject::connect(close, &QToolButton::clicked, dock, &QDockWidget::close);
    bar->addWidget(close);
    dock->setTitleBarWidget(title);

    QObject::connect(dock, &QDockWidget::visibilityChanged, view, [dock](bool visible) {
        for (QWidget* child : dock->findChildren<QWidget*>()) {
            if (auto* panel = dynamic_cast<Panel*>(child)) {
                panel->setCovered(!visible);
            }
        }
    });
    // Until Qt says that a dock is in front, it may be behind another's tab.
    if (auto* panel = dynamic_cast<Panel*>(view)) {
        panel->setCovered(true);
    }
}

QDockWidget* Docks::find(const QString& name) const {
    const auto found = std::ranges::find_if(docks_, [&](const QDockWidget* dock) {
        return dock->objectName().compare(name, Qt::CaseInsensitive) == 0 ||
               dock->windowTitle().compare(name, Qt::CaseInsensitive) == 0;
    });
    return found == docks_.end() ? nullptr : *found;
}

void Docks::arrange() {
    for (QDockWidget* dock : docks_) {
        dock->setFloating(false);
        window_.removeDockWidget(dock);
    }
    window_.addDockWidget(Qt::LeftDockWidgetArea, find("Findings"));
    window_.addDockWidget(Qt::RightDockWidgetArea, find("Details"));
    window_.addDockWidget(Qt::BottomDockWidgetArea, find("Timeline"));
    window_.addDockWidget(Qt::BottomDockWidgetArea, find("Charts"));
    window_.tabifyDockWidget(find("Findings"), find("Packets"));
    window_.tabifyDockWidget(find("Charts"), find("Buffer what-if"));
    for (const auto& [closed, beside] : kClosedDocks) {
        window_.tabifyDockWidget(find(beside), find(closed));
    }
    for (QDockWidget* dock : docks_) {
        dock->setVisible(std::ranges::none_of(
            kClosedDocks, [&](const auto& each) { return dock->objectName() == each.first; }));
    }
    raise("Timeline");
    raise("Findings");
    raise("Charts");

    const int left = std::clamp(window_.width() * 22 / 100, 300, 400);
    const int right = std::clamp(window_.width() * 29 / 100, 420, 520);
    const int below = std::max(window_.width() - left, 600);
    const int charts = below * 45 / 100;
    window_.resizeDocks({find("Findings"), find("Details"), find("Timeline"), find("Charts")},
                        {left, right, below - charts, charts}, Qt::Horizontal);
    window_.resizeDocks({find("Timeline")}, {std::max(window_.height() * 38 / 100, 200)},
                        Qt::Vertical);
}

bool Docks::raise(const QString& name) {
    QDockWidget* dock = find(name);
    if (dock != nullptr) {
        dock->show();
        dock->raise();
    }
    return dock != nullptr;
}

void Docks::focus(const QString& name) {
    raise(name);
    find(name)->widget()->setFocus(Qt::ShortcutFocusReason);
}

void Docks::show(const QString& names) {
    // The comma of "Bandwidth down, by part" is part of a name.
    for (const QString& name : names.split(QRegularExpression(",(?! by )"), Qt::SkipEmptyParts)) {
        const QString wanted = name.trimmed();
        const QString dockName = find(wanted) != nullptr ? wanted : "Charts";
        raise(dockName);
        if (find(wanted) != nullptr || charts_->reveal(wanted)) {
            // In a window that is not shown yet there are no tabs to bring to the front.
            QTimer::singleShot(0, find(dockName), &QWidget::raise);
            continue;
        }
        QStringList known;
        for (const QDockWidget* dock : docks_) {
            known << dock->windowTitle();
        }
        for (const ChartView* chart : charts_->views()) {
            known << chart->objectName();
        }
        throw UsageError(
            QString("there is no view, chart or counter '%1'; the views and charts are: %2")
                .arg(name, known.join("; "))
                .toStdString());
    }
}

void Docks::makeRoomForCharts(int lacking) {
    QDockWidget* dock = find("Charts");
    const int wanted =
        std::min(dock->height() + lacking, window_.height() * kMostChartsPercent / 100);
    if (wanted > dock->height()) {
        // The size that Qt takes includes a dock's tabs.
        int tabs = 0;
        for (const QTabBar* bar : window_.findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
            tabs = std::max(tabs, bar->isVisible() ? bar->height() : 0);
        }
        window_.resizeDocks({dock},
                            {wanted + (window_.tabifiedDockWidgets(dock).isEmpty() ? 0 : tabs)},
                            Qt::Vertical);
    }
}

} // namespace syncscope::inspector
