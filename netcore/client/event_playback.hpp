#pragma once

#include "wire/game_packets.hpp"

#include <syncscope/netcore/scene.hpp>

namespace syncscope::netcore {

/// Plays back one-off effects: events when the render time reaches them, and the
/// client's own actions from their start to the server's last word.
class EventPlayback {
public:
    /// More than this many events waiting means that the game has stopped drawing.
    static constexpr std::size_t kMaxWaiting = 65'536;

    /// `event` is complete but for its time. Its values are copied.
    void addEvent(const Event& event);
    [[nodiscard]] bool isFlooded() const { return waiting_.size() > kMaxWaiting; }

    /// `record` is of the start, and names the epoch.
    void startAction(const Reporter& report, const Action& record, ConstRow intent);
    void applyVerdict(Time now, const Reporter& report, const ActionVerdict& verdict);
    void endAction(Time now, const Reporter& report, ActionId id);

    /// Stops every action, and makes every waiting event due.
    void endEpoch(Time now, const Reporter& report);

    /// Fills in the scene's events and actions, and records the events as shown.
    void present(Time now, Tap* tap, std::optional<double> renderTick, Scene& scene);

private:
    static constexpr std::size_t kMaxPlaying = 64;
    static constexpr std::size_t kMaxUpdates = 1024;

    struct Waiting {
        Event record; ///< Without its values.
        std::size_t width = 0;
    };

    void change(Time now, const Reporter& report, const ActionUpdate& update,
                std::optional<Tick> tick);

    std::vector<Waiting> waiting_;
    std::vector<Value> waitingValues_;
    std::size_t overdue_ = 0; ///< Of the first that wait; they are of epochs that are over.
    std::vector<ShownEvent> shown_;
    std::vector<Value> shownValues_;

    std::vector<PlayingAction> playing_;
    std::vector<Action> starts_; ///< One for each that is playing.
    std::vector<ActionUpdate> updates_;
    std::vector<ActionUpdate> shownUpdates_;
};

} // namespace syncscope::netcore
