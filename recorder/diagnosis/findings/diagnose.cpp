#include <syncscope/recorder/analysis/findings.hpp>

#include "diagnosis/findings/diagnoser.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

using namespace diagnosis;

/// What a diagnosis that has judged everything before a moment rests on. If this changes, as when a
/// player's clip arrives late, it must start over.
std::vector<std::int64_t> groundsOf(const Match& match, const SideFits& fits, MatchTime judged) {
    std::vector<std::int64_t> grounds{std::min(fits.until, judged).time_since_epoch().count()};
    for (const Side& side : match.sides()) {
        if (side.slices.empty() || side.clock.toMatch(side.slices.front().start) >= judged) {
            continue;
        }
        const auto misfit = fits.misfits.find(side.id);
        grounds.insert(grounds.end(),
                       {side.id.value, static_cast<std::int64_t>(side.uid),
                        misfit != fits.misfits.end() && misfit->second.from < judged ? 1 : 0});
    }
    return grounds;
}

/// For each side, how many of its slices begin before a moment.
std::vector<std::size_t> slicesBefore(const Match& match, MatchTime moment) {
    std::vector<std::size_t> counts;
    for (const Side& side : match.sides()) {
        counts.push_back(match.slicesIn(side.id, TimeRange{kAllTime.first, moment}).second);
    }
    return counts;
}

/// As one word of a POSIX shell.
std::string shellWord(const std::string& text) {
    if (text.find_first_not_of(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./+,:@") ==
        std::string::npos) {
        return text;
    }
    std::string quoted = "'";
    for (const char character : text) {
        quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
    }
    return quoted + "'";
}

std::string fileWord(const std::string& path) {
    return shellWord(path.starts_with('-') ? "./" + path : path);
}

/// Chooses an id by its name, or by its number if the name cannot be typed or leads elsewhere.
std::string idOption(std::string_view option, const std::string& name, std::uint64_t number,
                     bool nameLeadsToIt) {
    if (!nameLeadsToIt || name.empty() || printable(name) != name) {
        return fmt::format(" {} {}", option, number);
    }
    return fmt::format(" {}{}{}", option, name.starts_with('-') ? '=' : ' ', shellWord(name));
}

} // namespace

std::size_t Diagnosis::explained() const {
    return static_cast<std::size_t>(std::ranges::count_if(corrections, [](const Correction& each) {
        return classOf(each.cause) != CauseClass::Unknown;
    }));
}

Diagnosis diagnose(const Match& match, const DiagnosisOptions& options) {
    const SideFits fits(match);
    Diagnoser diagnoser(match, options);
    diagnoser.advance(match, fits, kAllTime.last, options.progress);
    return diagnoser.result(match, fits);
}

Diagnosis describeNetcode(const Match& match, const Progress& progress) {
    const SideFits fits(match);
    Diagnoser diagnoser(match, {}, Diagnoser::Depth::Model);
    diagnoser.advance(match, fits, kAllTime.last, progress);
    return diagnoser.result(match, fits);
}

struct LiveDiagnosis::Impl {
    std::optional<Diagnoser> settled;
    std::vector<std::int64_t> grounds;
    std::vector<std::size_t> slices;

    [[nodiscard]] bool stillHolds(const Match& match, const SideFits& fits) const {
        if (!settled || grounds != groundsOf(match, fits, settled->judgedUntil())) {
            return false;
        }
        // A better estimate of a side's clock may move one slice across the line.
        const std::vector<std::size_t> now = slicesBefore(match, settled->judgedUntil());
        for (std::size_t side = 0; side < std::min(now.size(), slices.size()); ++side) {
            if (now[side] > slices[side] + 1) {
                return false;
            }
        }
        return true;
    }

    void remember(const Match& match, const SideFits& fits) {
        grounds = groundsOf(match, fits, settled->judgedUntil());
        slices = slicesBefore(match, settled->judgedUntil());
    }
};

LiveDiagnosis::LiveDiagnosis() : impl_(std::make_unique<Impl>()) {}
LiveDiagnosis::~LiveDiagnosis() = default;

Diagnosis LiveDiagnosis::update(const Match& match, const Progress& progress) {
    const SideFits fits(match);
    if (!impl_->stillHolds(match, fits)) {
        impl_->settled.emplace(match, DiagnosisOptions());
    }
    try {
        impl_->settled->advance(match, fits, match.range().last - kSettled, progress);
    } catch (const Cancelled&) {
        impl_->remember(match, fits);
        throw;
    } catch (...) {
        impl_->settled.reset(); // It stopped in the middle of a window.
        throw;
    }
    impl_->remember(match, fits);
    // The last seconds are judged anew each time, as more of their records come in.
    Diagnoser provisional = *impl_->settled;
    provisional.advance(match, fits, kAllTime.last, {});
    return provisional.result(match, fits);
}

std::string openCommand(const Match& match, const Finding& finding) {
    std::string command = "syncscope open";
    for (const RecordingFile& file : match.files()) {
        command += " " + fileWord(file.path().string());
    }
    command += fmt::format(" --tick {}", finding.tick.value);
    if (finding.client != kNoClient) {
        const std::string name = match.names().of(finding.client);
        command += idOption("--client", name, finding.client.value,
                            findClient(match, name) == finding.client);
    }
    if (finding.entity != kNoEntity) {
        const std::string name = match.names().of(finding.entity);
        command += idOption("--entity", name, finding.entity.value,
                            entityMeant(match, name) == finding.entity);
    }
    return command;
}

} // namespace syncscope::recorder
