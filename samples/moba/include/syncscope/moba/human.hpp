#pragma once

#include <syncscope/moba/input_sampler.hpp>

#include <deque>

namespace syncscope::moba {

/// All that a person's window draws.
struct Screen {
    /// Text that rises from a place and fades, such as a damage number.
    struct Floater {
        enum class Tone : std::uint8_t { Dealt, Taken, Other, Status };

        Time born;
        Vec2 at;
        std::string text;
        Tone tone = Tone::Other;
        bool large = false;
    };

    struct Flash {
        Time born;
        Cast cast;
    };

    struct Message {
        Time born;
        std::string text;
    };

    /// A skill of the player's that the server has neither finished nor stopped.
    struct WindUp {
        Time born;
        Input input;
    };

    struct NetSample {
        Time taken;
        netcore::ClientStats stats;
        bool corrected = false;
    };

    static constexpr Micros kFloaterLife{1'100'000};
    static constexpr Micros kFlashLife{350'000};
    static constexpr Micros kMessageLife{6'000'000};
    static constexpr Micros kSampleInterval{100'000};
    static constexpr std::size_t kSamples = 100;

    Time now;
    View view;
    double renderTick = 0;
    std::vector<Hero> heroes;
    Score score;
    Input orders;
    std::vector<WindUp> windUps;
    std::vector<Floater> floaters;
    std::vector<Flash> flashes;
    std::vector<Message> messages;
    std::deque<NetSample> net; ///< Oldest first.
};

/// A person at a client: takes clicks and keys, and keeps the screen. It needs no window.
class Human final : public Player {
public:
    void command(Time now, netcore::Client& client) override;
    void see(Time now, const netcore::Scene& scene) override;

    /// Attacks the enemy at a point, or else walks there.
    void click(Vec2 point);
    /// Whether the command is allowed is for the server to say.
    void press(Command command, Vec2 cursor);
    void halt() { sampler_.stop(); }
    void say(std::string text);

    [[nodiscard]] const Screen& screen() const { return screen_; }

    std::function<void()> onFrame;

private:
    [[nodiscard]] const Unit* enemyNear(Vec2 point, double slack, bool heroesOnly) const;
    void floatOver(EntityId id, Screen::Floater floater);
    void takeEntities(const netcore::Scene& scene);
    void takeEvents(const netcore::Scene& scene);

    InputSampler sampler_;
    Screen screen_;
    View viewBefore_; ///< Has the place of one that a hit has just killed.
    Time nextSample_ = Time::min();
};

} // namespace syncscope::moba
