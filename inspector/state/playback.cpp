#include "state/playback.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::inspector {
namespace {

constexpr int kPlayIntervalMs = 16;
/// A live match arrives a second at a time. Playing this far behind its end keeps motion smooth.
constexpr Micros kLiveSlack = std::chrono::milliseconds(1100);
/// A side that lies further behind than this has stopped.
constexpr Micros kLiveLongestWait = std::chrono::milliseconds(1500);

Match lastRoundOf(const Session& session) {
    return session.loaded().match.round(session.loaded().match.rounds().size());
}

/// Where playing ends. What the sides record as they close down lies after the last tick, and is
/// left out unless it goes on for long.
MatchTime playedEnd(const Session& session) {
    const Match match = lastRoundOf(session);
    const MatchTime end = match.range().last;
    const auto ticks = match.ticks();
    if (session.loaded().mayGrow() || !ticks ||
        recorder::wholeTick(match.tickAt(end)) <= ticks->last) {
        return end;
    }
    const MatchTime lastTick = momentOfTick(match, ticks->last);
    return lastTick + kLiveLongestWait < end ? end : lastTick;
}

/// Sides write at different moments. This is how far those on the screen have all come.
MatchTime liveEnd(const Session& session) {
    const Match match = lastRoundOf(session);
    MatchTime end = playedEnd(session);
    for (const auto side : {match.server(), match.sideOf(session.client(), end),
                            match.sideOf(session.otherClient(), end)}) {
        if (side && session.loaded().mayGrow() && !match.side(*side).coverage.empty()) {
            const MatchTime reached = match.side(*side).coverage.back().last;
            end = reached + kLiveLongestWait < match.range().last ? end : std::min(end, reached);
        }
    }
    return end;
}

} // namespace

Playback::Playback(Session& session, std::function<void()> changed)
    : session_(session), changed_(std::move(changed)) {
    timer_.setTimerType(Qt::PreciseTimer);
    timer_.setInterval(kPlayIntervalMs);
    QObject::connect(&timer_, &QTimer::timeout, &timer_, [this] { advance(); });
    QObject::connect(&session_, &Session::changed, &timer_,
                     [this](Changes changes) { noticeChanges(changes); });
}

void Playback::play() {
    if (session_.playhead() >= playedEnd(session_) && !session_.loaded().mayGrow()) {
        session_.seek(session_.loaded().match.range().first);
    }
    placed_ = session_.playhead();
    sinceAdvance_.start();
    timer_.start();
    changed_();
}

void Playback::pause() {
    timer_.stop();
    following_ = false;
    changed_();
}

void Playback::setSpeed(double speed) {
    speed_ = std::clamp(speed, kSpeeds.front(), kSpeeds.back());
    following_ = following_ && speed_ >= 1;
    changed_();
}

void Playback::changeSpeed(int steps) {
    const auto index = std::ranges::lower_bound(kSpeeds, speed_) - kSpeeds.begin() + steps;
    setSpeed(kSpeeds[std::clamp<std::ptrdiff_t>(index, 0, std::ssize(kSpeeds) - 1)]);
}

void Playback::catchUp() {
    session_.seek(liveEnd(session_));
    if (session_.loaded().mayGrow()) {
        following_ = true;
        speed_ = 1;
        play();
    } else {
        pause();
    }
}

void Playback::advance() {
    const Micros elapsed = fromSeconds(static_cast<double>(sinceAdvance_.nsecsElapsed()) * 1e-9);
    sinceAdvance_.restart();
    if (following_ && session_.playhead() != placed_) {
        pause();
        return;
    }
    const MatchTime end = following_ ? liveEnd(session_) : playedEnd(session_);
    const MatchTime next = session_.playhead() + fromSeconds(toSeconds(elapsed) * speed_);
    session_.seek(following_ ? std::clamp(next, end - kLiveSlack, end) : std::min(next, end));
    placed_ = session_.playhead();
    if (placed_ >= end && !session_.loaded().mayGrow()) {
        pause();
    }
}

void Playback::noticeChanges(Changes changes) {
    // The user has chosen a finding, and wants to look at it.
    if (changes.testFlag(Change::Subject) && !changes.testFlag(Change::Opened) && playing() &&
        session_.playhead() != placed_) {
        pause();
    }
}

} // namespace syncscope::inspector
