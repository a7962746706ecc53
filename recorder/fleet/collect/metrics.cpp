#include "fleet/collect/metrics.hpp"

#include <fmt/format.h>

namespace syncscope::recorder::collect {

void Metrics::countAnswer(Status status) {
    const std::scoped_lock lock(mutex_);
    ++answers_[status];
}

std::string Metrics::text(std::uint64_t openRecordings, std::uint64_t freeBytes) const {
    std::string text;
    const auto declare = [&](std::string_view name, std::string_view help) {
        text += fmt::format("# HELP syncscope_collect_{0} {1}\n# TYPE syncscope_collect_{0} {2}\n",
                            name, help, name.ends_with("_total") ? "counter" : "gauge");
    };
    const auto add = [&](std::string_view name, std::string_view help, std::uint64_t value) {
        declare(name, help);
        text += fmt::format("syncscope_collect_{} {}\n", name, value);
    };
    add("received_bytes_total", "Bytes of uploads' bodies.", receivedBytes);
    add("finished_recordings_total", "Recordings and clips stored to their end.",
        finishedRecordings);
    add("repeated_uploads_total", "Uploads that held nothing new.", repeatedUploads);
    add("timeouts_total", "Connections closed for being slow or idle.", timeouts);
    add("connections", "Open connections.", connections);
    add("open_recordings", "Recordings that are growing.", openRecordings);
    add("disk_free_bytes", "Free space on the folder's disk.", freeBytes);
    declare("requests_total", "Requests answered, by HTTP status.");
    const std::scoped_lock lock(mutex_);
    for (const auto& [status, count] : answers_) {
        text += fmt::format("syncscope_collect_requests_total{{code=\"{}\"}} {}\n",
                            static_cast<int>(status), count);
    }
    return text;
}

} // namespace syncscope::recorder::collect
