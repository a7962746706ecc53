#pragma once

#include "fleet/collect/shipment.hpp"
#include "fleet/collect/token.hpp"

#include <set>

namespace syncscope::recorder::collect {

/// A shipment that has arrived, and is held against the format and its sender's token. Whatever is
/// wrong with it is a Refusal.
class Delivery {
public:
    /// Checks the headers. `work` is called for each slice that is unpacked, and may throw.
    Delivery(Shipment shipment, const std::optional<Player>& player, std::function<void()> work);

    Shipment shipment;

    /// One at least, all of one match. A player's side has its token's client id.
    [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
    [[nodiscard]] const std::string& matchId() const { return pieces_.front().info.matchId; }
    /// Nothing for the full token.
    [[nodiscard]] std::optional<ClientId> player() const { return player_; }

    /// What the checks remember of a recording from slice to slice.
    struct History {
        std::optional<Time> start;
        std::set<ClientId> otherClients;
    };

    struct Unpacked {
        std::size_t piece = 0;
        EncodedSlice data; ///< Made here, from the records.
        RecordLog records;
    };

    /// Decodes and checks every record of a slice, by its number in the recording.
    Unpacked unpack(std::int64_t number, History& history);

private:
    void checkPlayersSide(const Player& player);
    void checkPlayersRecords(const SliceSummary& summary, const RecordLog& records,
                             History& history) const;

    std::vector<Piece> pieces_;
    std::vector<std::optional<RecordCheck>> checks_;
    std::optional<ClientId> player_;
    bool adopts_ = false; ///< The player's side began without its id, and its records take it.
    std::function<void()> work_;
};

} // namespace syncscope::recorder::collect
