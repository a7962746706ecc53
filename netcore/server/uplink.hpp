#pragma once

#include "server/downlink.hpp"
#include "server/input_validator.hpp"

#include <utility>

namespace syncscope::netcore {

/// What one client sends the server in one epoch: intents, marks and uploads.
class Uplink {
public:
    Uplink(ServerContext& context, Session& session, Downlink& downlink, Time now, Tick tick,
           Micros roundTrip);

    /// Settles an accepted packet and takes what it carries. `own` is the client's entity. Returns
    /// a reason if the connection must end.
    std::optional<std::string> receive(Incoming& packet, Tick tick, EntityId own);

    [[nodiscard]] const std::optional<IntentOrigin>& origin() const { return origin_; }
    [[nodiscard]] InputQueue& queue() { return queue_; }
    [[nodiscard]] InputValidator& validator() { return validator_; }

    /// The offence that no one intent is to blame for, once; or nothing.
    std::string_view takePendingFlag() { return std::exchange(pendingFlag_, {}); }

private:
    static constexpr std::size_t kRememberedActions = 1024;

    struct Arrival {
        Time now;
        Tick tick; ///< The server's.
        EntityId own;
    };

    void receivePlay(Incoming& packet, const Arrival& arrival);
    void receiveUpload(Incoming& packet);
    void refuseMalformed(Incoming& packet);
    bool readIntents(BitReader& body, const UpHeader& header);
    [[nodiscard]] Row intentRow(std::size_t index);

    void takeIntent(const Arrival& arrival, Tick tick, ConstRow values,
                    std::optional<ActionStart> action, const std::optional<Claim>& claim);
    void refuseOutOfReach(const Arrival& arrival, Tick tick, ActionId action);
    bool isNewAction(ActionId action);
    void takeMessage(const Arrival& arrival, BitReader message);
    void takeMark(Time now, const MarkMessage& mark);

    /// Asks the game's policy. Returns the offence's name if the intent is to be flagged.
    std::string_view reportOffence(Time now, Offence offence);

    ServerContext& context_;
    Session& session_;
    Downlink& downlink_;
    Time connected_;
    InputQueue queue_;
    InputValidator validator_;
    std::optional<IntentOrigin> origin_;
    ChannelReceiver messages_;
    std::array<ActionId, kRememberedActions> seenActions_{}; ///< Each at its id modulo the size.
    std::int64_t marks_ = 0;

    ChannelReceiver uploadChunks_;
    std::vector<std::byte> upload_;
    std::size_t uploadedBytes_ = 0;

    std::array<std::optional<Time>, 3> lastOffenceReport_; ///< By Offence.
    std::string_view pendingFlag_;
    std::optional<std::string> ending_;

    // The packet being read.
    std::vector<Value> rows_;
    std::array<std::optional<ActionStart>, kMaxIntentsInPacket> actions_;
    std::optional<Claim> claim_;
    std::vector<Value> claimed_;
};

} // namespace syncscope::netcore
