#pragma once

#include <syncscope/recorder/slice.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace syncscope::recorder {

/// Finds the slices that have a kind of record, so that looking back for a rare one costs no more
/// in a long match than in a short one.
class KindIndex {
public:
    KindIndex() = default;

    explicit KindIndex(std::span<const SliceSummary> slices) : all_(slices.size()) {
        std::iota(all_.begin(), all_.end(), 0);
        for (const std::uint32_t slice : all_) {
            const std::span<const std::uint32_t> counts = slices[slice].counts;
            for (std::size_t kind = 0; kind < std::min(counts.size(), kRecordKinds); ++kind) {
                if (counts[kind] > 0 && !isCommon(kind)) {
                    rare_[kind].push_back(slice);
                }
            }
        }
    }

    /// Of the slices from `first` to before `second`, those that may have the kind, ascending.
    [[nodiscard]] std::span<const std::uint32_t>
    find(RecordKind kind, std::pair<std::size_t, std::size_t> among) const {
        const auto index = static_cast<std::size_t>(kind);
        if (isCommon(index)) {
            return std::span(all_).subspan(among.first, among.second - among.first);
        }
        return {std::ranges::lower_bound(rare_[index], among.first),
                std::ranges::lower_bound(rare_[index], among.second)};
    }

private:
    /// The list of such a kind is not completed, as it would save little.
    [[nodiscard]] bool isCommon(std::size_t kind) const {
        return rare_[kind].size() > all_.size() / 8;
    }

    std::vector<std::uint32_t> all_;
    std::array<std::vector<std::uint32_t>, kRecordKinds> rare_;
};

} // namespace syncscope::recorder
