#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::test {

/// A scripted game, unlike both samples, whose every time can be worked out by hand. Client 3
/// drives cart 1 along a rail for 100 ticks of 50 ms, and sees cart 2 go by at 10 m/s.
///
/// Tick n runs at 50n ms. Intent n moves the cart by 0.25 (1 + n mod 3) m; it is made 60 ms before
/// tick n, and every packet takes 25 ms. Frames come at 5 ms past each 10, and show the world as it
/// was `buffer` before the snapshot that could have just arrived.
struct RailGame {
    static constexpr ClientId kClient{3};
    static constexpr Epoch kEpoch{1};

    std::map<int, int> intentDelayMs;   ///< On top of transit; negative loses it.
    std::map<int, int> snapshotDelayMs; ///< The same, by tick.
    std::map<int, double> moves;        ///< What the server adds to the cart in a tick.
    std::map<int, double> statedMoves;  ///< What its influence records say of that.
    std::vector<int> refused;
    std::vector<int> runTwice;   ///< Intents that the server runs twice in their tick.
    std::vector<int> runInParts; ///< Those that it runs in two halves, with a record for each.
    std::vector<int>
        slowedAtFirst;        ///< Those that the client predicts at half their move, at first.
    std::vector<int> adopted; ///< Ticks whose state the client takes up afresh, as at a spawn.
    int correctsUntil = 100;  ///< The last tick whose snapshot the client reconciles.
    std::vector<int> unsent;  ///< Ticks without a snapshot.
    std::optional<recorder::Range<int>> fogged; ///< Ticks in which cart 2 is hidden.
    std::optional<recorder::Range<int>> frozen; ///< Milliseconds without a frame.
    std::optional<recorder::Range<int>>
        dropped;           ///< Milliseconds of the server's records that are a gap.
    int comparesAhead = 0; ///< By how many intents the client compares beside the ack, unawares.
    bool replayDropsFirst = false; ///< A replay leaves its first intent out, unawares.
    bool correctsInVain = false;   ///< A correction is recorded, but changes nothing.
    bool idles = false; ///< For a missing intent the server runs an empty one, and not the last.
    bool wireRounds = false; ///< To whole centimetres, as the description declares.
    double trackGap = 20;    ///< How far to the side cart 2 goes by.
    int bufferMs = 100;
    bool withServer = true;
    bool withDecisions = true; ///< Influence and Reconcile records.
    bool withReplays = true;
    std::vector<Record> alsoOnServer; ///< Their times are the server's.

    [[nodiscard]] recorder::Match play(const std::filesystem::path& file) const;
};

} // namespace syncscope::test
