#pragma once

// What one pane of the arena shows.

#include "charts/theme.hpp"
#include "state/session.hpp"

namespace syncscope::inspector {

/// A labelled position. A line joins the first of a frame's to each of the others.
struct Callout {
    Position position;
    Shape shape = Shape::Circle;
    QColor colour;
    QString title;
    QString detail;
};

struct ArenaFrame {
    Scene scene;
    recorder::PerLayer<bool> shown;
    EntityId selected = kNoEntity;
    recorder::PerLayer<std::vector<Position>> trails; ///< Of the selected entity, oldest first.
    std::vector<Callout> callouts;
    QString caption;
    QString remark; ///< What is missing from it, and why.
    std::shared_ptr<const LevelPicture> level;
};

/// The playhead for the selected client and for the one beside it, if any. For a judged action:
/// the caster's view, the target's view and the server's rewind.
std::vector<ArenaFrame> arenaFrames(const Session& session);

} // namespace syncscope::inspector
