#include "fleet/collect/collector.hpp"

#include <climits>
#include <thread>

namespace syncscope::recorder::collect {

Collector::Collector(const std::filesystem::path& folder, std::string token, const Limits& most,
                     std::function<void(std::string_view)> tell)
    : secret(std::move(token)), limits(most), log(std::move(tell)), disk(folder, most),
      fullTokenRate(most.requestRate, UINT_MAX),
      playerRate(most.playerRequestRate, kPlayerRequestsAtOnce),
      // Some of them wait for the disk.
      workers_(4 + 2 * std::ptrdiff_t{std::thread::hardware_concurrency()}) {}

std::optional<Receipt> Collector::take(Delivery& delivery) {
    const std::string name = folderNameOf(delivery.matchId());
    std::shared_ptr<OpenMatch> match;
    {
        const std::scoped_lock lock(mutex_);
        std::shared_ptr<OpenMatch>& known = matches_[name];
        match = known = known ? known : std::make_shared<OpenMatch>(disk, name, limits);
        match->used = std::chrono::steady_clock::now();
    }
    const std::scoped_lock lock(match->mutex);
    return inTurn([&] { return match->folder.take(delivery); });
}

void Collector::maintain() {
    const auto now = std::chrono::steady_clock::now();
    const auto idleSince = now - std::chrono::seconds(30);
    playerRate.prune(now);
    std::vector<std::shared_ptr<OpenMatch>> all;
    {
        const std::scoped_lock lock(mutex_);
        // By then the loop below has closed its files, which may take a while.
        std::erase_if(matches_, [&](const auto& each) {
            return each.second.use_count() == 1 &&
                   each.second->used < now - std::chrono::minutes(1);
        });
        for (const auto& [name, match] : matches_) {
            all.push_back(match);
        }
    }
    for (const std::shared_ptr<OpenMatch>& match : all) {
        if (const std::unique_lock lock(match->mutex, std::try_to_lock); lock) {
            match->folder.closeIdle(idleSince);
        }
    }
    disk.maintain();
}

} // namespace syncscope::recorder::collect
