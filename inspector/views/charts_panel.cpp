#include "views/charts_panel.hpp"
#include "views/widgets.hpp"

#include <QAction>
#include <QMenu>
#include <QTimer>

namespace syncscope::inspector {

ChartsPanel::ChartsPanel(Session& session) : menu_(new QMenu("&Charts", this)) {
    auto* stack = new QWidget;
    QVBoxLayout* column = columnIn(stack);
    column->setSpacing(1);
    for (std::size_t index = 0; index < kChartKinds; ++index) {
        const auto kind = static_cast<ChartKind>(index);
        ChartView* view = views_.emplace_back(new ChartView(session, kind, stack));
        view->hide();
        column->addWidget(view, 1);
        QAction* check = menu_->addAction(chartName(kind));
        check->setCheckable(true);
        connect(check, &QAction::toggled, view, &QWidget::setVisible);
    }
    setWidget(stack);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(260);
    choose(kUsual);
}

ChartView* ChartsPanel::view(ChartKind kind) const {
    return views_[static_cast<std::size_t>(kind)];
}

void ChartsPanel::reveal(ChartKind kind) {
    choose(chosen() | 1U << static_cast<unsigned>(kind));
    // It has its place only after the next layout.
    QTimer::singleShot(0, this, [this, kind] { ensureWidgetVisible(view(kind), 0, 0); });
}

unsigned ChartsPanel::chosen() const {
    unsigned bits = 0;
    for (std::size_t index = 0; index < kChartKinds; ++index) {
        bits |= views_[index]->isHidden() ? 0 : 1U << index;
    }
    return bits;
}

void ChartsPanel::choose(unsigned bits) {
    for (std::size_t index = 0; index < kChartKinds; ++index) {
        menu_->actions().at(static_cast<qsizetype>(index))->setChecked((bits >> index & 1U) != 0);
    }
}

} // namespace syncscope::inspector
