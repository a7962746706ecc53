#pragma once

// What one pane of the arena shows.

#include "charts/theme.hpp"
#include "state/session.hpp"

namespace syncscope::inspector {

/// A labelled position.
struct Callout {
    Position position;
    Shape shape = Shape::Circle;
    QColor colour;
    QString title;
    QString detail;
    QString fault{}; ///< What is wrong here, if anything.
    /// Among the frame's callouts: the one that a dashed line comes from, for a gap that is no
    /// error, and the one that says where this should be.
    std::optional<std::size_t> dashedFrom{};
    std::optional<std::size_t> errorFrom{};
    bool hollow = false; ///< A place that no layer of this frame has.
    bool aside = false;  ///< It is not what the frame is about, and may lie out of sight.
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

/// Who did what to whom, and why it was judged so.
QString verdictText(const Match& match, const recorder::JudgedAction& verdict);

} // namespace syncscope::inspector
