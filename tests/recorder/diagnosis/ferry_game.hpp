#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::test {

/// A scripted game with every kind of value. Client 3 drives walker 1 for 200 ticks of 50 ms, and
/// sees walker 2 stand on ferry 9 and spin by 12 degrees a tick.
///
/// At tick n the ferry is at (100 + n, 50, 0), and has turned by n degrees. Input n moves walker 1
/// by 0.1 (1 + n mod 3) m along x of its parent, and turns it by 3 degrees. In tick 60 the server
/// puts it on the ferry at (-4, 0, 1), and in tick 140 ashore at the origin; the client foresees
/// neither, and predicts only that walker. Inputs are made 110 ms before their tick, and packets
/// take 25 ms. The wire sends orientations as their three smallest components.
struct FerryGame {
    static constexpr ClientId kClient{3};
    static constexpr EntityId kWalker{1};
    static constexpr EntityId kSpinner{2};
    static constexpr EntityId kFerry{9};

    /// The slots of a walker. The ferry has those up to kParent.
    enum Slot : std::uint8_t { kX, kY, kZ, kTurn, kParent = 7, kFuel, kTitle, kItems, kWidth = 13 };

    enum class Side : std::uint8_t { Server, Received, Predicted, Shown };
    /// Changes a walker's row as it is recorded.
    using Edit = std::function<void(Side, EntityId, int tick, std::span<Value>)>;

    Edit edit;
    bool boards = true;
    double clientStride = 1; ///< A factor on the client's moves while it is aboard.
    double clientTurn = 3;   ///< In degrees, for each input.
    bool declaresTurnStep = true;
    bool blendsLongWay = false;
    bool blendsAcrossParents =
        false;                  ///< Walker 2 gets off and on, and the screen mixes the frames.
    bool spinnerLeaves = false; ///< For 20 ticks in every 40.
    bool keepsFuel = false;     ///< A replay goes on from the client's own fuel.
    bool recordsStart = false;
    bool losesFuelLater = false; ///< It does so only in its first step, after the right start.
    bool withReconciles = true;
    bool withReplays = true;
    bool predictsSpinner = false; ///< It guesses that walker 2 stands still.
    bool saysOwned = false;
    std::optional<double> ownerStep;      ///< Of positions, which others get to 1 cm.
    std::map<int, double> lifts;          ///< How far the server lifts walker 1 in a tick.
    std::map<int, double> predictedLifts; ///< The same on the client, which records them.
    std::vector<Record> alsoOnServer;     ///< In the order of their times.

    [[nodiscard]] recorder::Match play(const std::filesystem::path& file) const;
};

} // namespace syncscope::test
