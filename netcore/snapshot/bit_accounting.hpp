#pragma once

#include "snapshot/wire_format.hpp"

namespace syncscope::netcore {

/// Adds up where the bits of one datagram go.
class BitAccounting {
public:
    explicit BitAccounting(const WireFormat& format)
        : format_(format), eighths_(format.accounts.size()) {}

    /// Starts over, with `headerBytes` written ahead of the coder.
    void start(std::size_t headerBytes) {
        for (const std::uint32_t account : used_) {
            eighths_[account] = 0;
        }
        used_.clear();
        charged_ = -static_cast<std::int64_t>(headerBytes) * kEighthsPerByte;
    }

    /// Charges all that was written since the last call. `position` is the coder's.
    void charge(std::uint32_t account, std::int64_t position) {
        if (position == charged_) {
            return;
        }
        if (eighths_[account] == 0) {
            used_.push_back(account);
        }
        eighths_[account] += static_cast<std::int32_t>(position - charged_);
        charged_ = position;
    }

    /// Lists the accounts, and as rounding what they leave of the coder's `codedBytes`.
    void list(std::size_t codedBytes, std::vector<Cost>& costs) {
        std::ranges::sort(used_);
        costs.clear();
        for (const std::uint32_t account : used_) {
            costs.push_back(format_.accounts[account]);
            costs.back().bits = static_cast<float>(eighths_[account]) / 8;
        }
        const std::int64_t rest =
            static_cast<std::int64_t>(codedBytes) * kEighthsPerByte - charged_;
        if (rest != 0) {
            costs.push_back({.part = Part::Rounding, .bits = static_cast<float>(rest) / 8});
        }
    }

private:
    const WireFormat& format_;
    std::vector<std::int32_t> eighths_;
    std::vector<std::uint32_t> used_;
    std::int64_t charged_ = 0;
};

/// Charges `account` if bits are being counted, which only a writer does.
template <class Coder>
void charge(const Coder& coder, BitAccounting* accounting, std::uint32_t account) {
    if constexpr (Coder::kWrites) {
        if (accounting != nullptr) {
            accounting->charge(account, coder.eighths());
        }
    }
}

} // namespace syncscope::netcore
