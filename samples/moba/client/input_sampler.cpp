#include <syncscope/moba/game.hpp>
#include <syncscope/moba/input_sampler.hpp>
#include <syncscope/moba/rules.hpp>

namespace syncscope::moba {

void InputSampler::walkTo(Vec2 goal, EntityId target) {
    held_.walking = true;
    held_.goal = goal;
    held_.target = target;
    chasing_ = false;
}

void InputSampler::attack(EntityId target) {
    held_.target = target;
    chasing_ = true;
}

void InputSampler::stop() {
    held_.walking = false;
    held_.target = kNoEntity;
    chasing_ = false;
}

void InputSampler::use(Command command, Vec2 aim, EntityId target) {
    uses_.push_back({command, aim, target});
}

void InputSampler::follow(const View& view) {
    if (!view.self || !view.self->body.alive()) {
        stop();
    } else if (chasing_) {
        const Unit* target = view.find(held_.target);
        if (target == nullptr) {
            stop();
            return;
        }
        // The target is shown a little in the past, so go closer than is needed.
        held_.walking = !within(view.self->body.at(), target->body.at(), kAttackRange - 0.5);
        if (held_.walking && !within(held_.goal, target->body.at(), 1)) {
            held_.goal = target->body.at();
        }
    }
}

void InputSampler::send(Time now, netcore::Client& client) {
    if (client.state() != netcore::ClientState::Connected) {
        stop();
    }
    for (const auto& [command, aim, target] : uses_) {
        // An aim that is kept costs nothing to send again.
        if (command == Command::Bolt || command == Command::Blink) {
            held_.aim = aim;
        } else if (command == Command::Smite) {
            held_.target = target;
        }
        sent_ = held_;
        Input once = held_;
        once.command = command;
        client.act(now, game().input, once);
    }
    uses_.clear();
    if (held_ != sent_) {
        sent_ = held_;
        client.setInput(now, game().input, held_);
    }
}

} // namespace syncscope::moba
