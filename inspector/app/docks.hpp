#pragma once

#include "views/charts_panel.hpp"
#include "views/details_panel.hpp"
#include "views/what_if_panel.hpp"

class QDockWidget;
class QMainWindow;

namespace syncscope::inspector {

/// The views around the arena, and their usual places in a window, which owns them.
class Docks {
public:
    Docks(Session& session, QMainWindow& window);

    /// Puts them back in their usual places, sized for the window.
    void arrange();
    /// Shows a dock and brings it to the front. False if there is none of that name.
    bool raise(const QString& name);
    /// The same, and puts the cursor in its search field or editor.
    void focus(const QString& name);
    /// Shows docks, charts or counters of the open match, by names with commas between them. At an
    /// unknown one it throws a UsageError that lists them.
    void show(const QString& names);

    [[nodiscard]] const std::vector<QDockWidget*>& all() const { return docks_; }
    [[nodiscard]] ChartsPanel& charts() const { return *charts_; }
    [[nodiscard]] DetailsPanel& details() const { return *details_; }
    [[nodiscard]] WhatIfPanel& whatIf() const { return *whatIf_; }

private:
    void add(const QString& name, QWidget* view, QWidget* control = nullptr);
    void makeRoomForCharts(int lacking);
    [[nodiscard]] QDockWidget* find(const QString& name) const;

    QMainWindow& window_;
    ChartsPanel* charts_;
    DetailsPanel* details_;
    WhatIfPanel* whatIf_;
    std::vector<QDockWidget*> docks_;
};

} // namespace syncscope::inspector
