#include "wire/game_model.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::netcore {
namespace {

RowType rowTypeThatFits(const Layout& layout, std::string_view what) {
    RowType type(layout);
    if (type.maxBits() > kMaxRowBytes * 8) {
        throw Error(fmt::format("game description: {} '{}' may take {} bytes; the limit is {}. "
                                "Give its fields ranges and steps",
                                what, layout.name, (type.maxBits() + 7) / 8, kMaxRowBytes));
    }
    return type;
}

RowType intentTypeOf(const Description& description) {
    validate(description);
    if (description.intents.size() != 1) {
        throw Error("game description: the game has no intent type; call Game::setIntent");
    }
    return rowTypeThatFits(description.intents[0], "intent type");
}

} // namespace

GameModel::GameModel(const Game& game)
    : game_(game), intent_(intentTypeOf(game.description())), idle_(game.rules().idleIntent) {
    intent_.snap(idle_);
    for (const Layout& layout : description().kinds) {
        maxKindWidth_ = std::max(maxKindWidth_, kinds_.emplace_back(layout).width());
    }
    for (const Layout& layout : description().events) {
        events_.push_back(rowTypeThatFits(layout, "event type"));
    }
}

std::int64_t GameModel::wholeTicksIn(Micros span) const {
    return static_cast<std::int64_t>(std::ceil(ticksIn(span) - 1e-9));
}

bool GameModel::step(std::uint16_t kindIndex, Row state, ConstRow intentRow, Tick tick) const {
    Step context{.tick = tick, .seconds = 1 / tickRate()};
    if (hasStep(kindIndex)) {
        rules().steps[kindIndex](state, intentRow, context);
        kind(kindIndex).snap(state);
    }
    return context.teleported;
}

void GameModel::clearOneOffs(Row intentRow, bool hadAction) const {
    if (rules().clearOneOffs) {
        rules().clearOneOffs(intentRow);
        intent_.snap(intentRow);
    } else if (hadAction) {
        std::ranges::copy(idle_, intentRow.begin());
    }
}

std::string_view GameModel::actionName(ConstRow intentRow) const {
    return rules().actionName ? rules().actionName(intentRow) : std::string_view();
}

FallbackInput::FallbackInput(const GameModel& model, Micros repeatFor)
    : model_(model), repeatTicks_(model.wholeTicksIn(repeatFor)), latest_(model.intent().width()) {}

void FallbackInput::remember(Tick tick, ConstRow intent, bool hadAction) {
    if (latestTick_ && tick <= *latestTick_) {
        return;
    }
    latestTick_ = tick;
    std::ranges::copy(intent, latest_.begin());
    model_.clearOneOffs(latest_, hadAction);
}

std::optional<Tick> FallbackInput::repeats(Tick tick) const {
    return latestTick_ && tick - *latestTick_ <= repeatTicks_ ? latestTick_ : std::nullopt;
}

} // namespace syncscope::netcore
