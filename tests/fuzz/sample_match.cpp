#include "fuzz/sample_match.hpp"

#include "fuzz/target.hpp"

#include <c_game/match.h>
#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/analysis/tuning.hpp>
#include <syncscope/recorder/convert/verify.hpp>
#include <syncscope/recorder/report/report.hpp>
#include <syncscope/schema/error.hpp>

#include <algorithm>

namespace syncscope::fuzz {

using namespace recorder;

const Match& sampleMatch() {
    static const Match match = [] {
        const std::string file = (scratch() / "sample.syncdb").string();
        const char* const link = "rtt=60,jitter=20,loss=10";
        DroneMatch game = drone_match_defaults();
        game.seconds = 10;
        game.players = 2;
        game.links = &link;
        game.link_count = 1;
        game.record = file.c_str();
        DroneResult result{};
        require(drone_match_play(&game, &result) == SYNCSCOPE_OK, "the sample match plays");
        return Match::open(file);
    }();
    return match;
}

void examine(const std::filesystem::path& recording) {
    const auto isDamage = [](const Flaw& flaw) { return flaw.severity == Severity::Damage; };
    require(std::ranges::none_of(verifyFiles({&recording, 1}), isDamage),
            "what was written can be read");
    const Match match = Match::open(recording);
    verifyIntegration(match);
    diagnose(match);
    toDocument(buildReport(match, {.depth = ReportDepth::Details}));
    try {
        tune(match, {.step = std::chrono::milliseconds(150)});
    } catch (const Error&) {
        // Many a sound recording has nothing to tune.
    }
}

} // namespace syncscope::fuzz
