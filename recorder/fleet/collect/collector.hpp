#pragma once

#include "fleet/collect/match_folder.hpp"
#include "fleet/collect/metrics.hpp"
#include "fleet/collect/rate_limit.hpp"

#include <semaphore>

namespace syncscope::recorder::collect {

/// What all requests share. It knows nothing of sockets. Any thread may use it.
class Collector {
public:
    /// `log` is told of the collector's own troubles. Throws an Error if it cannot use the folder.
    Collector(const std::filesystem::path& folder, std::string secret, const Limits& limits,
              std::function<void(std::string_view)> log);

    /// See MatchFolder::take().
    std::optional<Receipt> take(Delivery& delivery);

    /// Runs what takes much memory and CPU time, when few enough others do.
    auto inTurn(auto work) {
        workers_.acquire();
        const std::unique_ptr<Collector, void (*)(Collector*)> release(
            this, [](Collector* self) { self->workers_.release(); });
        return work();
    }

    /// Lets go of what is idle. Call it about once a second, from one thread.
    void maintain();

    const std::string secret;
    const Limits limits;
    const std::function<void(std::string_view)> log;
    DiskSpace disk;
    Metrics metrics;
    RateLimit fullTokenRate;
    RateLimit playerRate;

private:
    struct OpenMatch {
        OpenMatch(DiskSpace& space, const std::string& name, const Limits& most)
            : folder(space, name, most) {}

        std::mutex mutex;
        MatchFolder folder;
        std::chrono::steady_clock::time_point used; ///< Under the collector's mutex.
    };

    std::counting_semaphore<> workers_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<OpenMatch>> matches_;
};

} // namespace syncscope::recorder::collect
