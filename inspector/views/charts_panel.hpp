#pragma once

#include "views/chart_view.hpp"

#include <QScrollArea>

class QMenu;

namespace syncscope::inspector {

/// The charts that the user has chosen, one above the other.
class ChartsPanel : public QScrollArea {
public:
    explicit ChartsPanel(Session& session);

    /// It has a check for each chart.
    [[nodiscard]] QMenu* menu() const { return menu_; }
    [[nodiscard]] ChartView* view(ChartKind kind) const;
    /// Shows a chart, and scrolls to it.
    void reveal(ChartKind kind);

    /// A bit for each kind, for the settings.
    [[nodiscard]] unsigned chosen() const;
    void choose(unsigned bits);

    static constexpr unsigned kUsual = 1U << static_cast<unsigned>(ChartKind::Bandwidth) |
                                       1U << static_cast<unsigned>(ChartKind::Corrections);

private:
    QMenu* menu_;
    std::vector<ChartView*> views_;
};

} // namespace syncscope::inspector
