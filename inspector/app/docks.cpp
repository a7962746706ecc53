#include "app/docks.hpp"
#include "views/findings_panel.hpp"
#include "views/packets_panel.hpp"
#include "views/timeline_view.hpp"
#include "views/widgets.hpp"

#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>

namespace syncscope::inspector {

Docks::Docks(Session& session, QMainWindow& window)
    : window_(window), charts_(new ChartsPanel(session)),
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
        return dock->objectName().compare(name, Qt::CaseInsensitive) == 0;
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
    for (QDockWidget* dock : docks_) {
        dock->show();
    }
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

} // namespace syncscope::inspector
