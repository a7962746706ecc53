#pragma once

#include "store/system.hpp"

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

/// A private recording of exactly one round, for what reads files. It lasts as long as this object.
class RoundCopy {
public:
    /// Takes these kinds of record, as the round gives them, and the names of the whole match.
    RoundCopy(const Match& round, RecordSet kinds, const Progress& progress);

    [[nodiscard]] const std::filesystem::path& file() const { return file_.get(); }

private:
    TemporaryPath folder_;
    TemporaryPath file_;
};

/// Whether a match is one round of several.
inline bool isRoundOfSeveral(const Match& match) {
    return match.rounds().size() < match.whole().rounds().size();
}

} // namespace syncscope::recorder
