#pragma once

// The life of one intent, from the player's hand to the screen.

#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::recorder {

enum class ChainStage : std::uint8_t {
    Input,      ///< Client: the player acted.
    Predicted,  ///< Client: the first frame that showed the prediction.
    Sent,       ///< Client: the first packet that carried it.
    Arrived,    ///< Server.
    Applied,    ///< Server: the tick that ran it, or its stand-in.
    Snapshot,   ///< Server: the first snapshot that included it.
    Acked,      ///< Client: it applied a snapshot that included it.
    Correction, ///< Client: that snapshot corrected the prediction.
    Displayed,  ///< Client: the first frame after the ack.
};

/// Such as "arrived".
std::string_view stageName(ChainStage stage);

struct ChainStep {
    ChainStage stage = ChainStage::Input;
    SideRole side = SideRole::Client;
    MatchTime time;
    std::string text; ///< Such as "tick 8121 repeated intent 811 in its place".
};

struct Chain {
    IntentRef intent;
    std::vector<ChainStep> steps; ///< By stage. Those that did not happen or lack a record are out.
    /// How far the client's times may be off against the server's; absent when unknown.
    std::optional<Micros> uncertainty;
    std::vector<std::string> notes; ///< Why steps are out, a sentence each.
};

/// Nothing if no side has the intent. `near` saves searching the whole match for it.
std::optional<Chain> chainOf(const Match& match, const IntentRef& intent,
                             std::optional<MatchTime> near = std::nullopt);

/// The newest of a client's intents that the server had run by a tick, or without the server's
/// side the newest that was meant for it. Nothing if there is none in the second before.
std::optional<IntentRef> intentAt(const Match& match, ClientId client, Tick tick);

} // namespace syncscope::recorder
