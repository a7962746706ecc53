#include <syncscope/recorder/analysis/findings.hpp>

#include "analysis/progress_steps.hpp"
#include "diagnosis/findings/across_rounds.hpp"
#include "diagnosis/findings/diagnoser.hpp"
#include "text/shell.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/internal/rounds.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

using namespace diagnosis;

/// What a diagnosis that has judged everything before a moment rests on. If this changes, as when a
/// player's clip arrives late, it must start over.
std::vector<std::int64_t> groundsOf(const Match& match, const SideFits& fits, MatchTime judged) {
    std::vector<std::int64_t> grounds{std::min(fits.until, judged).time_since_epoch().count()};
    grounds.push_back(
        std::min(steadyTimeOf(match, kNoClient).last, judged).time_since_epoch().count());
    grounds.push_back(static_cast<std::int64_t>(match.side(match.server().value_or(SideId())).uid));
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

std::string fileWord(const std::string& path) {
    return shellWord(path.starts_with('-') ? "./" + path : path);
}

/// Chooses an id by its name, or by its number if the name cannot be typed or leads elsewhere.
std::string idOption(std::string_view option, const std::string& name, std::uint64_t number,
                     bool nameLeadsToIt) {
    if (!nameLeadsToIt || name.empty() || printable(name) != name || !suitsEveryShell(name)) {
        return fmt::format(" {} {}", option, number);
    }
    return fmt::format(" {}{}{}", option, name.starts_with('-') ? '=' : ' ', shellWord(name));
}

/// A round's share of the work goes by its time.
Progress progressIn(const Match& match, const Round& round, const Progress& progress) {
    const auto shareAt = [&](MatchTime time) {
        const TimeRange all{match.rounds().front().time.first, match.rounds().back().time.last};
        return toSeconds(time - all.first) / toSeconds(all.last - all.first + 1us);
    };
    return stageOf(progress, shareAt(round.time.first), shareAt(round.time.last));
}

Diagnosis diagnoseRounds(const Match& match, const DiagnosisOptions& options,
                         Diagnoser::Depth depth) {
    std::vector<Diagnosis> rounds;
    for (const Round& each : match.rounds()) {
        const Match round = match.round(each.number);
        DiagnosisOptions own = options;
        own.ticks = options.time ? ticksDuring(round, *options.time) : options.ticks;
        if (own.ticks || !options.time) {
            const SideFits fits(round);
            Diagnoser diagnoser(round, own, depth);
            diagnoser.advance(round, fits, kAllTime.last,
                              progressIn(match, each, options.progress));
            rounds.push_back(diagnoser.result(round, fits));
        }
    }
    return joinRounds(std::move(rounds), options.classes);
}

/// The diagnosis of one round of a match that is still being recorded.
class LiveRound {
public:
    Diagnosis update(const Match& round, const Progress& progress) {
        const SideFits fits(round);
        if (!stillHolds(round, fits)) {
            settled_.emplace(round, DiagnosisOptions());
        }
        try {
            settled_->advance(round, fits, round.whole().range().last - kSettled, progress);
        } catch (const Cancelled&) {
            remember(round, fits);
            throw;
        } catch (...) {
            settled_.reset(); // It stopped in the middle of a window.
            throw;
        }
        remember(round, fits);
        if (settled_->judgedUntil() > round.range().last) {
            return settled_->result(round, fits);
        }
        // The last seconds are judged anew each time, as more of their records come in.
        Diagnoser provisional = *settled_;
        provisional.advance(round, fits, kAllTime.last, {});
        return provisional.result(round, fits);
    }

private:
    [[nodiscard]] bool stillHolds(const Match& round, const SideFits& fits) const {
        if (!settled_ || grounds_ != groundsOf(round, fits, settled_->judgedUntil()) ||
            std::chrono::abs(round.rounds().front().time.first - start_) > kWindow) {
            return false;
        }
        // A better estimate of a side's clock may move one slice across the line.
        const std::vector<std::size_t> now = slicesBefore(round, settled_->judgedUntil());
        for (std::size_t side = 0; side < std::min(now.size(), slices_.size()); ++side) {
            if (now[side] > slices_[side] + 1) {
                return false;
            }
        }
        return true;
    }

    void remember(const Match& round, const SideFits& fits) {
        start_ = round.rounds().front().time.first;
        grounds_ = groundsOf(round, fits, settled_->judgedUntil());
        slices_ = slicesBefore(round, settled_->judgedUntil());
    }

    std::optional<Diagnoser> settled_;
    MatchTime start_;
    std::vector<std::int64_t> grounds_;
    std::vector<std::size_t> slices_;
};

} // namespace

std::size_t Diagnosis::explained() const {
    return static_cast<std::size_t>(std::ranges::count_if(corrections, [](const Correction& each) {
        return classOf(each.cause) != CauseClass::Unknown;
    }));
}

Diagnosis diagnose(const Match& match, const DiagnosisOptions& options) {
    return diagnoseRounds(match, options, Diagnoser::Depth::Findings);
}

Diagnosis describeNetcode(const Match& match, const Progress& progress) {
    return diagnoseRounds(match, {.progress = progress}, Diagnoser::Depth::Model);
}

struct LiveDiagnosis::Impl {
    std::map<std::size_t, LiveRound> rounds;
};

LiveDiagnosis::LiveDiagnosis() : impl_(std::make_unique<Impl>()) {}
LiveDiagnosis::~LiveDiagnosis() = default;

Diagnosis LiveDiagnosis::update(const Match& match, const Progress& progress) {
    std::vector<Diagnosis> rounds;
    for (const Round& round : match.rounds()) {
        rounds.push_back(impl_->rounds[round.number].update(match.round(round.number),
                                                            progressIn(match, round, progress)));
    }
    return joinRounds(std::move(rounds), {});
}

std::string openCommand(const Match& match, const Finding& finding) {
    std::string command = "syncscope open";
    std::vector<std::string> options; // All copies were imported with the same.
    for (const RecordingFile& file : match.files()) {
        const RecordingSource source = sourceOf(file.path());
        for (const std::filesystem::path& each : source.files) {
            command += " " + fileWord(each.string());
        }
        options = options.empty() ? source.options : options;
    }
    for (const std::string& option : options) {
        const std::size_t value = option.find('=') + 1;
        command +=
            " " + (value == 0 ? option : option.substr(0, value) + shellWord(option.substr(value)));
    }
    if (hasSeveralRounds(match)) {
        command += fmt::format(" --round {}", finding.round);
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
