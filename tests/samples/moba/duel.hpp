#pragma once

#include <syncscope/moba/human.hpp>
#include <syncscope/moba/match.hpp>
#include <syncscope/moba/rules.hpp>

#include <QString>

namespace syncscope::moba {

/// A Tap that calls a function.
class CallingTap final : public Tap {
public:
    explicit CallingTap(std::function<void(const Record&)> handleNews)
        : hear_(std::move(handleNews)) {}
    void record(const Record& record) noexcept override { hear_(record); }

private:
    std::function<void(const Record&)> hear_;
};

/// Two people in virtual time, in the top lane of an arena without creeps: blue (player 1) at
/// (58, 112), and red (player 2) `gap` metres east of that.
class Duel {
public:
    explicit Duel(double gap, MatchOptions options = {.links = {"perfect"}}) {
        options.world.players = 2;
        loop_ = setUpMatch(
            options, [this](const SideInfo&) { return &tap_; },
            [this](std::uint64_t) {
                auto human = std::make_unique<Human>();
                humans_.push_back(human.get());
                return human;
            });
        world().creeps.clear();
        hero(1).body.place({58, 112});
        hero(2).body.place({58 + gap, 112});
        run(2);
    }

    void run(double seconds) { loop_->run(fromSeconds(seconds)); }
    /// Changes the world within the next tick.
    void inNextTick(const std::function<void(World&)>& change) {
        loop_->gameServer().onTick = [change, done = false](World& world) mutable {
            if (!std::exchange(done, true)) {
                change(world);
            }
        };
    }

    World& world() { return loop_->gameServer().world(); }
    Hero& hero(int player) { return world().champions.at(player - 1).hero; }
    Human& human(int player) { return *humans_.at(player - 1); }
    const Screen& screen(int player) { return human(player).screen(); }
    int damageTaken(int player) { return hero(player).body.maxHealth - hero(player).body.health; }

    /// Blue uses a command on red, as its screen shows red, and the answer is awaited.
    void blueUses(Command command, double waitSeconds = 0.4) {
        const Unit* red = screen(1).view.find({2});
        human(1).press(command, red != nullptr ? red->body.at() : Vec2{});
        run(waitSeconds);
    }

    QString lastMessage(int player) {
        const auto& messages = screen(player).messages;
        return messages.empty() ? "" : QString::fromStdString(messages.back().text);
    }

    /// Counts both clients' corrections from now on.
    const int& countCorrections() {
        onRecord = [this](const Record& record) {
            const auto* reconcile = std::get_if<Reconcile>(&record);
            corrections_ += reconcile != nullptr && reconcile->isCorrection() ? 1 : 0;
        };
        return corrections_;
    }

    /// Hears every side's records.
    std::function<void(const Record&)> onRecord;

private:
    CallingTap tap_{[this](const Record& record) {
        if (onRecord) {
            onRecord(record);
        }
    }};
    int corrections_ = 0;
    std::vector<Human*> humans_;
    std::unique_ptr<GameLoop> loop_;
};

} // namespace syncscope::moba
