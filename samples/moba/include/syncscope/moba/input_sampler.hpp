#pragma once

#include <syncscope/moba/view.hpp>
#include <syncscope/netcore/client.hpp>

namespace syncscope::moba {

/// A person or a bot at a client.
class Player {
public:
    virtual ~Player() = default;

    /// At the start of each frame: give the client this frame's input.
    virtual void command(Time now, netcore::Client& client) = 0;
    /// At its end. The scene lasts only for the call.
    virtual void see(Time now, const netcore::Scene& scene) = 0;
};

using PlayerSource = std::function<std::unique_ptr<Player>(std::uint64_t seed)>;

/// Turns a player's orders into the inputs that the client sends.
class InputSampler {
public:
    /// Walks there, attacking `target` on the way whenever it is in range.
    void walkTo(Vec2 goal, EntityId target = kNoEntity);
    /// Chases a target until it is in range, for as long as `follow` is called.
    void attack(EntityId target);
    void stop();
    /// `target` is for Smite.
    void use(Command command, Vec2 aim = {}, EntityId target = kNoEntity);

    void follow(const View& view);
    void send(Time now, netcore::Client& client);

    [[nodiscard]] const Input& held() const { return held_; }

private:
    struct Use {
        Command command;
        Vec2 aim;
        EntityId target;
    };

    Input held_;
    Input sent_;
    bool chasing_ = false;
    std::vector<Use> uses_; ///< Since the last frame.
};

} // namespace syncscope::moba
