#pragma once

#include "state/level_picture.hpp"
#include "views/orbit_view.hpp"

namespace syncscope::inspector {

class MainWindow;

/// Gives each map the picture that was chosen for it, and each game its handedness in 3D.
class Levels {
public:
    /// All must outlive it. Without settings, a picture lasts until the map changes.
    Levels(Session& session, OrbitView& orbit, QSettings* settings);

    /// For the map at the playhead. Null removes its picture.
    void choose(const std::shared_ptr<const LevelPicture>& level);

private:
    void recall();
    [[nodiscard]] QString mirrorKey() const;

    Session& session_;
    OrbitView& orbit_;
    QSettings* settings_;
    QString key_; ///< Of the map whose picture the session has.
};

/// Without bounds, it fills the map's boundary. Throws an Error.
std::shared_ptr<const LevelPicture> levelFor(const Match& match, const QString& file,
                                             const QString& bounds);

void askForLevel(MainWindow& window);

} // namespace syncscope::inspector
