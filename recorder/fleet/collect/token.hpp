#pragma once

// A token file holds the collector's secret. That is itself the *full token*, and it signs the
// *players' tokens*, which are JSON Web Tokens (RFC 7519) with HS256.

#include <syncscope/schema/ids.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace syncscope::recorder::collect {

/// A player can try secrets against its token without asking anyone, so a shorter one signs none.
inline constexpr std::size_t kLeastSecretBytes = 16;
inline constexpr std::string_view kHowToMakeSecret = "make one with `openssl rand -hex 32 > FILE`";

/// The one side that a player's token may write.
struct Player {
    std::string matchId;
    std::string client; ///< Its number or name.

    [[nodiscard]] ClientId id() const;
};

/// Without the space around it. Throws an Error unless the file has one word.
std::string readTokenFile(const std::filesystem::path& file);

std::string signClaims(std::string_view secret, std::string_view json);
std::string mintToken(std::string_view secret, const Player& player, Micros expiresUnix);

/// The player whose token it is, or nothing for the full token. Throws a Refusal for any other.
std::optional<Player> checkToken(std::string_view secret, std::string_view token, Micros nowUnix);

} // namespace syncscope::recorder::collect
