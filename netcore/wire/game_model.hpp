#pragma once

#include "wire/row_type.hpp"

#include <syncscope/netcore/game.hpp>
#include <syncscope/netcore/settings.hpp>
#include <syncscope/netcore/snapshot/format.hpp>
#include <syncscope/schema/tap.hpp>

namespace syncscope::netcore {

/// The most that one intent, event or claimed state may take. With headers, it fits a datagram.
inline constexpr std::size_t kMaxRowBytes = 900;

/// A game, prepared for either side. Both sides step through it, so they cannot differ.
class GameModel {
public:
    /// Throws an Error if netcore cannot carry the game.
    explicit GameModel(const Game& game);

    [[nodiscard]] const Description& description() const { return game_.description(); }
    [[nodiscard]] const Rules& rules() const { return game_.rules(); }
    [[nodiscard]] const RowType& kind(std::uint16_t index) const { return kinds_[index]; }
    [[nodiscard]] const RowType& event(std::uint16_t index) const { return events_[index]; }
    [[nodiscard]] const RowType& intent() const { return intent_; }
    [[nodiscard]] ConstRow idleIntent() const { return idle_; }
    [[nodiscard]] std::size_t maxKindWidth() const { return maxKindWidth_; }

    [[nodiscard]] double tickRate() const { return description().tickRate; }
    [[nodiscard]] double ticksIn(Micros span) const { return toSeconds(span) * tickRate(); }
    [[nodiscard]] std::int64_t wholeTicksIn(Micros span) const;
    [[nodiscard]] Micros lengthOf(double ticks) const { return fromSeconds(ticks / tickRate()); }

    [[nodiscard]] bool hasStep(std::uint16_t index) const { return bool(rules().steps[index]); }
    /// Steps a snapped row, and snaps it again. Returns whether the entity teleported.
    bool step(std::uint16_t kindIndex, Row state, ConstRow intentRow, Tick tick) const;

    /// Makes an intent fit to run a second time.
    void clearOneOffs(Row intentRow, bool hadAction) const;
    [[nodiscard]] std::string_view actionName(ConstRow intentRow) const;

private:
    const Game& game_;
    RowType intent_;
    std::vector<RowType> kinds_;
    std::vector<RowType> events_;
    std::vector<Value> idle_;
    std::size_t maxKindWidth_ = 0;
};

/// What runs in place of a missing input: the latest one for a while, and then the idle one.
class FallbackInput {
public:
    FallbackInput(const GameModel& model, Micros repeatFor);

    void remember(Tick tick, ConstRow intent, bool hadAction);

    /// The tick of the intent that is repeated at `tick`, if one is.
    [[nodiscard]] std::optional<Tick> repeats(Tick tick) const;
    [[nodiscard]] ConstRow row(Tick tick) const {
        return repeats(tick) ? ConstRow(latest_) : model_.idleIntent();
    }

private:
    const GameModel& model_;
    std::int64_t repeatTicks_;
    std::optional<Tick> latestTick_;
    std::vector<Value> latest_;
};

/// Whose records these are, and where they go.
struct Reporter {
    Tap* tap = nullptr;
    ClientId client = kNoClient;
    Epoch epoch;

    [[nodiscard]] bool isOn() const { return tap != nullptr; }

    /// Fills in the record's client and epoch, where it has them.
    template <class R>
    void operator()(R record) const {
        if (tap == nullptr) {
            return;
        }
        if constexpr (requires { record.client; }) {
            record.client = client;
        }
        if constexpr (requires { record.epoch; }) {
            record.epoch = epoch;
        }
        tap->record(record);
    }
};

// Each throws an Error that names the setting at fault.
void validate(const SessionSettings& settings, const Description& description);
void validate(const ServerSettings& settings, const Description& description);
void validate(const ClientSettings& settings);

SnapshotFormat snapshotFormat(const Description& description, const SessionSettings& settings);

/// A rate setting as a number a second: 0 means the tick rate.
inline double rateOr(double rate, double tickRate) {
    return rate > 0 ? rate : tickRate;
}

} // namespace syncscope::netcore
