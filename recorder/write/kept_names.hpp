#pragma once

#include "write/record_keys.hpp"

#include <syncscope/schema/record_log.hpp>

#include <map>
#include <set>

namespace syncscope::recorder {

/// The names whose records a flight recorder has let go, for the clips that still use them.
class KeptNames {
public:
    /// Each name counts with its text and with kBytesOfEntry, so this is about 30,000 names.
    static constexpr std::size_t kMostBytes = 4'000'000;
    static constexpr std::size_t kBytesOfEntry = 112;

    void add(const NameEntry& entry);
    [[nodiscard]] bool empty() const { return names_.empty(); }
    [[nodiscard]] bool isFull() const { return bytes_ > kMostBytes; }

    /// Makes room by dropping the oldest names that are not in use, and others only if it must.
    void thin(const std::set<NameKey>& inUse);

    void addTo(RecordLog& log, const std::set<NameKey>& inUse) const;

private:
    struct Kept {
        Time time;
        std::uint64_t order = 0;
        std::string text;
    };

    std::map<NameKey, Kept> names_;
    std::size_t bytes_ = 0;
};

} // namespace syncscope::recorder
