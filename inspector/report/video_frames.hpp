#pragma once

#include "models/arena_frame.hpp"
#include "views/arena_camera.hpp"
#include "views/orbit_camera.hpp"

#include <QFont>
#include <QImage>

namespace syncscope::inspector {

inline constexpr QSize kUsualVideoSize(960, 540);

/// What a video shows. It is a copy of the window's state, so the user may go on working.
struct VideoScript {
    /// Takes the session's clients, entity, time mode, layers and level.
    VideoScript(const Session& session, TimeRange shown);

    LoadedMatch loaded;
    TimeRange range;
    ClientId client;
    ClientId otherClient;
    EntityId entity;
    Alignment alignment;
    recorder::PerLayer<bool> layers;
    std::shared_ptr<const LevelPicture> level;

    ArenaCamera map;
    std::optional<OrbitCamera> orbit; ///< With one, the video is in 3D.
    bool follow = true;
    /// Widens the camera until the followed entity's layers are in sight for most of the range, or
    /// else until all entities are for all of it.
    bool widen = false;
    double speed = 1;
    QSize size = kUsualVideoSize; ///< Even numbers, which an MP4 needs.
    QFont font;
    const Theme* colours = &theme();
};

/// Draws the frames of a video: the arena's panes, over a legend and a clock. Any one thread may.
class VideoFrames {
public:
    explicit VideoFrames(VideoScript script);

    /// The camera follows from one call to the next.
    QImage at(MatchTime time);
    /// Puts the camera back where it began.
    void rewind();

private:
    std::vector<ArenaFrame> framesAt(MatchTime time);
    void widenCamera();
    void follow(const ArenaFrame& arenaFrame);
    void paintFooter(QPainter& painter, const QRect& box);

    VideoScript script_;
    Session session_;
    ArenaCamera map_;
    std::optional<OrbitCamera> orbit_;
};

} // namespace syncscope::inspector
