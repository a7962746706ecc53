#pragma once

#include "state/session.hpp"

#include <QElapsedTimer>
#include <QTimer>

namespace syncscope::inspector {

/// Moves the playhead with the wall clock, and keeps it at the end of a match that is growing.
class Playback {
public:
    static constexpr std::array kSpeeds{0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0};

    /// `changed` is called when it starts, stops or changes speed.
    Playback(Session& session, std::function<void()> changed);

    [[nodiscard]] bool playing() const { return timer_.isActive(); }
    /// At the end of a finished match it starts over.
    void play();
    void pause();

    [[nodiscard]] double speed() const { return speed_; }
    void setSpeed(double speed);
    /// Goes through kSpeeds.
    void changeSpeed(int steps);

    /// Goes to the end, and stays with it while the match grows. Any other seek ends that.
    void catchUp();
    [[nodiscard]] bool following() const { return following_; }

private:
    void advance();
    void noticeChanges(Changes changes);

    Session& session_;
    std::function<void()> changed_;
    QTimer timer_;
    QElapsedTimer sinceAdvance_;
    double speed_ = 1;
    bool following_ = false;
    MatchTime placed_; ///< Where it last put the playhead.
};

} // namespace syncscope::inspector
