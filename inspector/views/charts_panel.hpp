#pragma once

#include "views/chart_view.hpp"

#include <QPointer>
#include <QScrollArea>

class QMenu;
class QVBoxLayout;

namespace syncscope::inspector {

/// The charts that the user has chosen, one above the other.
class ChartsPanel : public QScrollArea {
public:
    /// Of pinned fields and counters together.
    static constexpr std::size_t kMostAdded = 12;

    /// `makeRoom` is called with the height that the charts lack when the user adds one.
    ChartsPanel(Session& session, std::function<void(int)> makeRoom);

    /// It has a check for each chart.
    [[nodiscard]] QMenu* menu() const { return menu_; }
    [[nodiscard]] ChartView* view(ChartKind kind) const;
    /// One for each kind, and then those that were added.
    [[nodiscard]] const std::vector<ChartView*>& views() const { return views_; }
    /// Shows a chart, and scrolls to it.
    void reveal(ChartKind kind);
    /// The same by a chart's or a counter's name. False if there is none.
    bool reveal(const QString& name);
    /// Keeps the selected field's chart as one of its own.
    void pinField();

    /// A bit for each kind, for the settings.
    [[nodiscard]] unsigned chosen() const;
    void choose(unsigned bits);

    static constexpr unsigned kUsual = 1U << static_cast<unsigned>(ChartKind::Bandwidth) |
                                       1U << static_cast<unsigned>(ChartKind::Corrections);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void buildMenu();
    void listCounters();
    void add(const ChartSubject& subject);
    void remove(ChartView* view);
    void scrollTo(ChartView* view);

    Session& session_;
    std::function<void(int)> makeRoom_;
    QMenu* menu_;
    QMenu* counters_ = nullptr;
    QVBoxLayout* column_;
    std::vector<QAction*> checks_; ///< By kind.
    std::vector<ChartView*> views_;
    QPointer<ChartView> revealed_;         ///< It is kept in sight until the playhead moves.
    std::weak_ptr<const void> countersOf_; ///< The loaded match whose counters are listed.
    Job listing_;
};

} // namespace syncscope::inspector
