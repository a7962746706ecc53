#pragma once

#include "app/docks.hpp"

class QSettings;

namespace syncscope::inspector {

/// Whether a match has no entities in any layer, as one imported from a capture has not.
bool hasOnlyTraffic(const Match& match);

/// The window has one layout for matches with entities, and one without the arena for those with
/// only traffic. Each is remembered apart, with its choice of charts.
class Layouts {
public:
    /// All must outlive it. Without settings it remembers only until it ends.
    Layouts(QMainWindow& workspace, Docks& docks, QSettings* settings);

    /// Changes to the one that suits a match.
    void suit(const Match& match);
    [[nodiscard]] bool arranged() const { return current_.has_value(); }
    /// Of the one that is shown.
    void reset();
    void save();

private:
    enum Kind : std::uint8_t { kEntities, kTraffic };

    struct Kept {
        QByteArray docks;
        unsigned charts = 0;
    };

    void arrangeForTraffic();
    /// Where no corrections are recorded, the prediction error is shown in their place.
    void showCharts(unsigned bits);
    /// What is shown, with that exchange undone.
    [[nodiscard]] unsigned chosenCharts() const;

    QMainWindow& workspace_;
    Docks& docks_;
    QSettings* settings_;
    std::optional<Kind> current_;
    std::array<Kept, 2> kept_;
    bool onlyErrors_ = false; ///< The match has prediction errors, and no corrections.
    bool exchanged_ = false;
};

} // namespace syncscope::inspector
