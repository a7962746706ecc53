#pragma once

// The checks behind verifyIntegration(). Each speaks only of what holds for most of its samples:
// an occasional difference is for `analyze` to explain.

#include <syncscope/recorder/convert/verify.hpp>

namespace syncscope::recorder {

/// Offsets of up to this many ticks or inputs are found from samples. Reading finds wider ones.
inline constexpr std::int64_t kWidestOffset = 3;

/// Collects problems. One message about several sides is one flaw.
class ProblemList {
public:
    explicit ProblemList(const Match& match) : match_(match) {}

    void add(Severity severity, std::string check, const Side& side, std::string message);
    std::vector<Flaw> take() { return std::move(flaws_); }

private:
    const Match& match_;
    std::vector<Flaw> flaws_;
};

void checkTaps(const Match& match, const Side& side, ProblemList& problems);
void checkTime(const Match& match, const Side& side, ProblemList& problems);
void checkPackets(const Match& match, const Side& side, ProblemList& problems);
void checkValueRanges(const Match& match, const Side& server, ProblemList& problems);
void checkClaims(const Match& match, const Side& server, ProblemList& problems);
void checkPrecision(const Match& match, const Side& client, ProblemList& problems);
void checkClientStates(const Match& match, const Side& client, ProblemList& problems);

/// Up to twenty slices that hold a kind, spread over the side. Lead-ins are left out.
std::vector<std::size_t> sampledSlices(const Side& side, RecordKind kind);

template <class R>
void forEachSampled(const Match& match, const Side& side, auto visit) {
    for (const std::size_t slice : sampledSlices(side, kKindOf<R>)) {
        const auto block = match.block<R>(side.id, slice);
        for (const R& record : block->records) {
            visit(record);
        }
    }
}

/// Counts how often something held.
struct HitCount {
    std::size_t samples = 0;
    std::size_t hits = 0;

    void add(bool hit) {
        ++samples;
        hits += hit ? 1 : 0;
    }
    /// Whether it held for at least a share of enough samples to tell.
    [[nodiscard]] bool atLeast(double share) const {
        return samples >= 20 && static_cast<double>(hits) >= share * static_cast<double>(samples);
    }
};

/// The value that at least four in five of enough samples have, if one has.
std::optional<std::int64_t> prevailing(std::vector<std::int64_t> samples);

} // namespace syncscope::recorder
