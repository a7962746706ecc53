#pragma once

#include "wire/bits.hpp"

#include <syncscope/schema/records/traffic.hpp>

#include <algorithm>
#include <vector>

namespace syncscope::netcore {

/// The body of a packet, with an account of what each bit is for.
class PacketWriter : public BitWriter {
public:
    PacketWriter() {
        costs_.reserve(kUsualItems);
        events_.reserve(kUsualItems);
    }

    void restart() {
        clear();
        costs_.clear();
        events_.clear();
        charged_ = 0;
    }

    /// Books the bits that were written since the last charge.
    void charge(Part part, std::uint16_t index = 0) {
        book(part, index, bits() - charged_);
        charged_ = bits();
    }

    /// Books bits that are outside the body.
    void book(Part part, std::uint16_t index, std::size_t count) {
        const auto found = std::ranges::find_if(
            costs_, [&](const Cost& cost) { return cost.part == part && cost.index == index; });
        if (found != costs_.end()) {
            found->bits += static_cast<float>(count);
        } else if (count > 0) {
            costs_.push_back({.part = part, .index = index, .bits = static_cast<float>(count)});
        }
    }

    /// Ends the body with bytes that bring their own account.
    void appendPayload(std::span<const std::byte> payload, std::span<const Cost> account) {
        costs_.insert(costs_.end(), account.begin(), account.end());
        finish();
        append(payload);
        charged_ = bits();
    }

    void finish() {
        charge(Part::Protocol);
        padToByte();
        charge(Part::Rounding);
    }

    void noteEvent(EventId id) { events_.push_back(id); }

    [[nodiscard]] std::span<const Cost> costs() const { return costs_; }
    [[nodiscard]] std::span<const EventId> events() const { return events_; }

private:
    static constexpr std::size_t kUsualItems = 128;

    std::vector<Cost> costs_;
    std::vector<EventId> events_;
    std::size_t charged_ = 0;
};

} // namespace syncscope::netcore
