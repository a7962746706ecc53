#pragma once

#include <syncscope/netcore/address.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace syncscope::netcore {

/// Datagrams that wait for the game to send them. It reuses its memory.
class Outbox {
public:
    /// Room for a datagram, to be filled before the next call.
    std::span<std::byte> add(const Address& peer, std::size_t size) {
        // A game that stops taking them loses the backlog, as a full socket would.
        if (next_ == entries_.size() || entries_.size() == kMaxDatagrams) {
            entries_.clear();
            bytes_.clear();
            next_ = 0;
        }
        entries_.push_back({peer, bytes_.size(), size});
        bytes_.resize(bytes_.size() + size);
        return std::span(bytes_).last(size);
    }

    [[nodiscard]] std::size_t waiting() const { return entries_.size() - next_; }

    /// Lets the waiting datagrams from number `first` up to `end` go last, if there are such.
    void moveToBack(std::size_t first, std::size_t end) {
        if (first < end && end < waiting()) {
            const auto queue = std::span(entries_).subspan(next_ + first);
            std::ranges::rotate(queue, queue.subspan(end - first).begin());
        }
    }

    std::optional<Datagram> next() {
        if (next_ == entries_.size()) {
            return std::nullopt;
        }
        const Entry& entry = entries_[next_++];
        return Datagram{entry.peer, std::span(bytes_).subspan(entry.offset, entry.size)};
    }

private:
    static constexpr std::size_t kMaxDatagrams = 65'536;

    struct Entry {
        Address peer;
        std::size_t offset = 0;
        std::size_t size = 0;
    };

    std::vector<Entry> entries_;
    std::vector<std::byte> bytes_;
    std::size_t next_ = 0;
};

} // namespace syncscope::netcore
