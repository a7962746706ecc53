#pragma once

// A ticket is a file that holds one player's connect token. It stands in for a matchmaker.

#include <syncscope/netcore/token.hpp>

#include <filesystem>

namespace syncscope::moba {

/// `player-N.ticket` for each player, which only their owner can read. They die with the server's
/// key, so they are deleted with this object.
class IssuedTickets {
public:
    /// Throws an Error if a file cannot be written, or exists and `force` is not set.
    IssuedTickets(const std::filesystem::path& folder,
                  std::span<const netcore::ConnectToken> tokens, bool force);
    IssuedTickets(const IssuedTickets&) = delete;
    IssuedTickets& operator=(const IssuedTickets&) = delete;
    ~IssuedTickets() { withdraw(); }

private:
    void withdraw();

    std::vector<std::filesystem::path> files_;
};

/// The tickets in some files and folders, in order of player. Throws an Error unless there is at
/// least one, and all are for different players of one match.
std::vector<netcore::ConnectToken> readTickets(std::span<const std::filesystem::path> places);

} // namespace syncscope::moba
