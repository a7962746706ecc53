#include "programs/tickets.hpp"

#include "programs/recording.hpp"
#include "programs/system.hpp"

#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::moba {
namespace {

namespace fs = std::filesystem;
using netcore::ConnectToken;

ConnectToken readTicket(const fs::path& file) {
    constexpr std::size_t kMostBytes = 16'384;
    const std::string text = recorder::LineReader(file).rest(kMostBytes);
    try {
        return netcore::parseToken(text);
    } catch (const Error& error) {
        throw Error(file.string() + ": " + error.what());
    }
}

} // namespace

IssuedTickets::IssuedTickets(const fs::path& folder, std::span<const ConnectToken> tokens,
                             bool force) {
    // A failure here shows, with its cause, when the first ticket is written.
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    try {
        for (const ConnectToken& token : tokens) {
            const fs::path file =
                folder / fmt::format("player-{}.ticket", token.grant.client.value);
            refuseToOverwrite(file, force);
            // Nobody may read half a ticket, or another's.
            if (const std::error_code failure = writePrivateFile(file, toText(token) + '\n')) {
                throw Error(fmt::format("cannot write {}: {}", file.string(), failure.message()));
            }
            files_.push_back(file);
        }
    } catch (const Error&) {
        withdraw();
        throw;
    }
}

void IssuedTickets::withdraw() {
    for (const fs::path& file : files_) {
        std::error_code ignored;
        fs::remove(file, ignored);
    }
}

std::vector<ConnectToken> readTickets(std::span<const fs::path> places) {
    std::vector<ConnectToken> tokens;
    for (const fs::path& place : places) {
        if (!fs::is_directory(place)) {
            tokens.push_back(readTicket(place));
            continue;
        }
        const std::size_t before = tokens.size();
        for (const fs::path& file : fs::directory_iterator(place)) {
            if (file.extension() == ".ticket") {
                tokens.push_back(readTicket(file));
            }
        }
        if (tokens.size() == before) {
            throw Error(place.string() + " holds no ticket; start the server first");
        }
    }
    std::ranges::sort(tokens, {}, [](const ConnectToken& token) { return token.grant.client; });
    for (std::size_t next = 1; next < tokens.size(); ++next) {
        const netcore::Grant& grant = tokens[next].grant;
        if (grant.matchId != tokens[0].grant.matchId) {
            throw Error("the tickets are for different matches; delete the old ones");
        }
        if (grant.client == tokens[next - 1].grant.client) {
            throw Error(fmt::format("there are two tickets for player {}", grant.client.value));
        }
    }
    return tokens;
}

} // namespace syncscope::moba
