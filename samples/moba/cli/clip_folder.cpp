#include "cli/clip_folder.hpp"

#include "programs/console.hpp"

#include <syncscope/moba/rules.hpp>

#include <fmt/format.h>

namespace syncscope::moba {
namespace {

/// Players decide how often they upload, so the folder needs a bound.
constexpr std::uint64_t kClipQuotaBytes = 2'000'000'000;

} // namespace

ClipFolder::ClipFolder(const std::filesystem::path& folder, std::string matchId)
    : folder_(folder, {.quotaBytes = kClipQuotaBytes}), matchId_(std::move(matchId)) {}

Tap& ClipFolder::startFlightRecorder(const SideInfo& server) {
    // This half never crosses the network, so it may be large.
    constexpr std::size_t kBytes = 16'000'000;
    return flight_.emplace(server, recorder::FlightOptions{.clipBytes = kBytes}).tap();
}

void ClipFolder::save(std::vector<std::byte> clip, ClientId sender) {
    const std::string whose =
        sender == kNoClient ? "the server" : fmt::format("player {}", sender.value);
    if (saving_.size() > kMaxPlayers) {
        printMessage(
            fmt::format("dropped a clip of {}: too many clips are waiting to be written", whose));
        return;
    }
    saving_.push_back(
        std::async(std::launch::async, [this, whose, sender, bytes = std::move(clip)] {
            try {
                const auto claim = sender == kNoClient
                                       ? std::nullopt
                                       : std::optional(recorder::ClipSender{matchId_, sender});
                return "saved " + folder_.store(bytes, claim).string();
            } catch (const std::exception& error) {
                return fmt::format("dropped a clip of {}: {}", whose, error.what());
            }
        }));
}

void ClipFolder::poll() {
    while (auto clip = flight_ ? flight_->takeClip() : std::nullopt) {
        save(std::move(clip->bytes), kNoClient);
    }
    while (!saving_.empty() && saving_.front().wait_for(Micros{0}) == std::future_status::ready) {
        printMessage(saving_.front().get());
        saving_.pop_front();
    }
}

void ClipFolder::finish() {
    if (flight_) {
        flight_->finish();
    }
    for (poll(); !saving_.empty(); poll()) {
        saving_.front().wait();
    }
}

} // namespace syncscope::moba
