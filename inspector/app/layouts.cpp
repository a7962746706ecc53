#include "app/layouts.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <QDockWidget>
#include <QMainWindow>
#include <QSettings>

namespace syncscope::inspector {
namespace {

/// Raise it when docks are added or renamed, so that older layouts are passed over.
constexpr int kLayoutVersion = 3;
constexpr std::array kLayoutGroups{"", "traffic/"};

constexpr unsigned chartBit(ChartKind kind) {
    return 1U << static_cast<unsigned>(kind);
}

constexpr std::array kUsualCharts{ChartsPanel::kUsual, chartBit(ChartKind::Bandwidth) |
                                                           chartBit(ChartKind::DownByClient) |
                                                           chartBit(ChartKind::UpByClient)};

constexpr unsigned kExchangedCharts =
    chartBit(ChartKind::Corrections) | chartBit(ChartKind::PredictionError);

bool hasErrorsWithoutCorrections(const Match& match) {
    const auto reconciles = [&](const recorder::ClientInfo& client) {
        return anySupplies(match, ownSides(match, client.id), RecordKind::Reconcile);
    };
    const auto predicts = [&](const recorder::ClientInfo& client) {
        return whyNoErrors(match, client.id, recorder::ErrorType::Prediction).empty();
    };
    return std::ranges::none_of(match.clients(), reconciles) &&
           std::ranges::any_of(match.clients(), predicts);
}

} // namespace

bool hasOnlyTraffic(const Match& match) {
    const auto hasLayers = [&](const recorder::ClientInfo& client) {
        return std::ranges::any_of(
            kLayers, [&](Layer layer) { return suppliesLayer(match, client.id, layer); });
    };
    return match.description().kinds.empty() || !(suppliesLayer(match, kNoClient, Layer::Server) ||
                                                  std::ranges::any_of(match.clients(), hasLayers));
}

Layouts::Layouts(QMainWindow& workspace, Docks& docks, QSettings* settings)
    : workspace_(workspace), docks_(docks), settings_(settings) {
    for (const Kind kind : {kEntities, kTraffic}) {
        const QString group = kLayoutGroups[kind];
        kept_[kind] = settings == nullptr
                          ? Kept{{}, kUsualCharts[kind]}
                          : Kept{settings->value(group + "layout").toByteArray(),
                                 settings->value(group + "charts", kUsualCharts[kind]).toUInt()};
    }
}

void Layouts::suit(const Match& match) {
    const Kind kind = hasOnlyTraffic(match) ? kTraffic : kEntities;
    const bool before = std::exchange(onlyErrors_, hasErrorsWithoutCorrections(match));
    if (current_ == kind) {
        if (before != onlyErrors_) {
            showCharts(chosenCharts());
        }
        return;
    }
    save();
    current_ = kind;
    workspace_.centralWidget()->setVisible(kind == kEntities);
    if (!workspace_.restoreState(kept_[kind].docks, kLayoutVersion)) {
        reset();
    }
    showCharts(kept_[kind].charts);
}

void Layouts::showCharts(unsigned bits) {
    exchanged_ = onlyErrors_ && (bits & kExchangedCharts) == chartBit(ChartKind::Corrections);
    docks_.charts().choose(exchanged_ ? bits ^ kExchangedCharts : bits);
}

unsigned Layouts::chosenCharts() const {
    const unsigned bits = docks_.charts().chosen();
    return exchanged_ && (bits & kExchangedCharts) == chartBit(ChartKind::PredictionError)
               ? bits ^ kExchangedCharts
               : bits;
}

void Layouts::reset() {
    current_ == kTraffic ? arrangeForTraffic() : docks_.arrange();
    showCharts(kUsualCharts[current_.value_or(kEntities)]);
}

void Layouts::save() {
    if (!current_) {
        return;
    }
    const Kept& kept = kept_[*current_] = {workspace_.saveState(kLayoutVersion), chosenCharts()};
    if (settings_ != nullptr) {
        const QString group = kLayoutGroups[*current_];
        settings_->setValue(group + "layout", kept.docks);
        settings_->setValue(group + "charts", kept.charts);
    }
}

void Layouts::arrangeForTraffic() {
    const auto named = [&](const char* name) { return workspace_.findChild<QDockWidget*>(name); };
    QDockWidget* packets = named("Packets");
    QDockWidget* charts = named("Charts");
    QDockWidget* timeline = named("Timeline");
    for (QDockWidget* dock : docks_.all()) {
        dock->setFloating(false);
        workspace_.removeDockWidget(dock);
    }
    workspace_.addDockWidget(Qt::LeftDockWidgetArea, packets);
    workspace_.splitDockWidget(packets, charts, Qt::Horizontal);
    workspace_.splitDockWidget(charts, timeline, Qt::Vertical);
    for (QDockWidget* dock : docks_.all()) {
        const bool placed = dock == packets || dock == charts || dock == timeline;
        if (!placed) {
            workspace_.tabifyDockWidget(packets, dock);
        }
        dock->setVisible(placed || dock == named("Findings"));
    }
    packets->raise();
    const int left = std::clamp(workspace_.width() * 30 / 100, 380, 560);
    workspace_.resizeDocks({packets, charts}, {left, workspace_.width() - left}, Qt::Horizontal);
    workspace_.resizeDocks({charts, timeline},
                           {workspace_.height() * 62 / 100, workspace_.height() * 38 / 100},
                           Qt::Vertical);
}

} // namespace syncscope::inspector
