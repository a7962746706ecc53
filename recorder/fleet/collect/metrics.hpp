#pragma once

#include "fleet/collect/refusal.hpp"

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace syncscope::recorder::collect {

/// What the collector counts since its start. No label comes from an upload. Any thread may use it.
class Metrics {
public:
    std::atomic<std::uint64_t> receivedBytes = 0;
    std::atomic<std::uint64_t> finishedRecordings = 0;
    std::atomic<std::uint64_t> repeatedUploads = 0;
    std::atomic<std::uint64_t> connections = 0;
    std::atomic<std::uint64_t> timeouts = 0;

    void countAnswer(Status status);

    /// In Prometheus' text format.
    [[nodiscard]] std::string text(std::uint64_t openRecordings, std::uint64_t freeBytes) const;

private:
    mutable std::mutex mutex_;
    std::map<Status, std::uint64_t> answers_{{Status::Ok, 0}};
};

} // namespace syncscope::recorder::collect
