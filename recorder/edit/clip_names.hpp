#pragma once

#include "store/record_times.hpp"
#include "write/record_keys.hpp"

#include <syncscope/recorder/convert/clip.hpp>

#include <set>

namespace syncscope::recorder {

/// Names that a clip adds take orders from here up, after those of its bookmarks.
inline constexpr std::uint64_t kFirstAddedNameOrder = kFirstBookmarkOrder / 2 * 3;

/// Chooses the names of a clip: those that its records use, wherever the match has them. It learns
/// which these are from a *survey*, a pass over the clip's records that writes nothing.
class ClipNames {
public:
    ClipNames(const Match& match, const ClipOptions& options);

    [[nodiscard]] bool needsSurvey() const { return needsSurvey_; }
    void survey(const Piece& header);
    /// A record of the piece that was surveyed last.
    void survey(const Record& record);

    /// Each key once, in the order of first use.
    [[nodiscard]] const std::vector<NameKey>& usedKeys() const { return usedInOrder_; }
    [[nodiscard]] bool keeps(NameKey key) const;

    /// The first time, the names to keep that the survey did not meet, because they were recorded
    /// after the clip or by a side that it leaves out. They borrow from the match.
    [[nodiscard]] std::vector<NameEntry> takeMissing(Time time);

private:
    void use(NameKey key);

    const Match& match_;
    const ClipOptions& options_;
    bool keepsAll_;
    bool needsSurvey_;
    std::optional<RecordKeys> keys_;
    std::set<NameKey> used_;
    std::vector<NameKey> usedInOrder_;
    std::set<NameKey> met_;
    bool tookMissing_ = false;
};

} // namespace syncscope::recorder
