#include "state/loader.hpp"
#include "state/navigation.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/internal/readable_inputs.hpp>

#include <QFileInfo>

namespace syncscope::inspector {
namespace {

constexpr int kPollMs = 250;
constexpr qint64 kLiveForMs = 5000;
constexpr qint64 kDiagnosisPauseMs = 1000; ///< While a match is live.
/// A match that is longer than this is first diagnosed only this far around the playhead.
constexpr std::chrono::minutes kLongMatch(3);
constexpr std::chrono::seconds kNearby(10);

} // namespace

Loader::Loader(Session& session) : session_(session) {
    pollTimer_.setInterval(kPollMs);
    QObject::connect(&pollTimer_, &QTimer::timeout, &pollTimer_, [this] { poll(); });
}

void Loader::start(std::function<LoadedMatch()> read, std::function<void()> opened,
                   Jobs::Failure failed) {
    opening_ = session_.jobs().start(
        "Opening",
        [this, read = std::move(read),
         opened = std::move(opened)](const recorder::Progress&) -> Jobs::Finish {
            return [this, opened, loaded = std::make_shared<LoadedMatch>(read())] {
                adopt(std::move(*loaded), {});
                opened();
            };
        },
        std::move(failed));
}

void Loader::open(const std::vector<std::filesystem::path>& inputs, std::function<void()> opened,
                  Jobs::Failure failed) {
    start([inputs] { return LoadedMatch::open(inputs); }, std::move(opened), std::move(failed));
}

void Loader::add(const std::vector<std::filesystem::path>& inputs, std::function<void()> opened,
                 Jobs::Failure failed) {
    std::vector<std::filesystem::path> together = inputs;
    std::string matchId;
    if (session_.isOpen()) {
        matchId = session_.match().id();
        for (const recorder::RecordingFile& file : session_.match().files()) {
            // Tables say more together than apart, so they are imported again if that is possible.
            const recorder::RecordingSource source = recorder::sourceOf(file.path());
            const bool again =
                source.options.empty() && std::ranges::all_of(source.files, [](const auto& each) {
                    return QFileInfo(each).isFile();
                });
            std::ranges::copy(again ? source.files : std::vector{file.path()},
                              std::back_inserter(together));
        }
    }
    start(
        [inputs, together, matchId] {
            if (std::ranges::any_of(inputs,
                                    [](const auto& each) { return recorder::needsImport(each); })) {
                return LoadedMatch::open(together);
            }
            const auto matches = recorder::groupByMatch(inputs).matches;
            const bool same = matches.size() == 1 && matches.front().matchId == matchId;
            return LoadedMatch::open(same ? together : inputs);
        },
        std::move(opened), std::move(failed));
}

void Loader::adopt(LoadedMatch loaded, const StartPosition& place) {
    refreshing_ = {};
    sinceGrown_.invalidate();
    session_.open(std::move(loaded));
    showInitialView(session_, place);
    diagnose();
    pollTimer_.start();
}

bool Loader::live() const {
    return sinceGrown_.isValid() && !sinceGrown_.hasExpired(kLiveForMs) &&
           session_.loaded().mayGrow();
}

void Loader::poll() {
    if (diagnosisBehind_ && !diagnosing_.running() && progress_ &&
        (!live() || sinceDiagnosed_.hasExpired(kDiagnosisPauseMs))) {
        advanceDiagnosis({});
    }
    if (refreshing_.running() || !session_.loaded().mayGrow()) {
        return;
    }
    refreshing_ = session_.jobs().start(
        {},
        [this, match = session_.loaded().match](const recorder::Progress&) -> Jobs::Finish {
            auto grown = match.refreshed();
            if (!grown) {
                return {};
            }
            return [this, loaded = std::make_shared<LoadedMatch>(std::move(*grown))] {
                sinceGrown_.start();
                diagnosisBehind_ = true;
                session_.grow(std::move(*loaded));
            };
        },
        session_.failureReporter());
}

Jobs::Failure Loader::diagnosisFailure() {
    return [this](const QString& message) {
        progress_.reset();
        session_.setDiagnosis(nullptr,
                              "The diagnosis stopped: " + plainText(message.toStdString()) +
                                  ". F5 starts it again.");
    };
}

void Loader::diagnose() {
    const QString title = "Looking for causes";
    const Match& match = session_.match();
    progress_ = onlyNearby_ ? nullptr : std::make_shared<recorder::LiveDiagnosis>();
    session_.setDiagnosis(nullptr, title + "…");
    const TimeRange all = session_.loaded().match.range();
    if (all.last - all.first < kLongMatch || !match.ticks()) {
        advanceDiagnosis(title);
        return;
    }
    const MatchTime now = match.timeOfTick(session_.tick());
    const TickRange ticks{recorder::wholeTickAt(match, now - kNearby),
                          recorder::wholeTickAt(match, now + kNearby)};
    diagnosing_ = session_.jobs().start(
        title,
        [this, match, ticks, title](const recorder::Progress& progress) -> Jobs::Finish {
            return [this, ticks, title,
                    diagnosis = std::make_shared<const recorder::Diagnosis>(
                        recorder::diagnose(match, {.ticks = ticks, .progress = progress}))] {
                session_.setDiagnosis(
                    diagnosis,
                    QString("in ticks %1 to %2").arg(ticks.first.value).arg(ticks.last.value));
                linkSubject();
                if (!onlyNearby_) {
                    advanceDiagnosis(title);
                }
            };
        },
        diagnosisFailure());
}

void Loader::advanceDiagnosis(const QString& title) {
    diagnosisBehind_ = false;
    sinceDiagnosed_.start();
    diagnosing_ = session_.jobs().start(
        title,
        [this, match = session_.loaded().match,
         sofar = progress_](const recorder::Progress& progress) -> Jobs::Finish {
            return [this, diagnosis = std::make_shared<const recorder::Diagnosis>(
                              sofar ? sofar->update(match, progress)
                                    : recorder::diagnose(match, {.progress = progress}))] {
                session_.setDiagnosis(diagnosis, {});
                linkSubject();
            };
        },
        diagnosisFailure());
}

/// Gives a correction that was chosen before the diagnosis its cause. With nothing chosen, the
/// correction or finding of the playhead's tick is meant, as by the command that opens it.
void Loader::linkSubject() {
    const Subject& subject = session_.subject();
    if (subject.finding || subject.mark || (live() && !subject.correction)) {
        return;
    }
    const std::size_t round = session_.round().number;
    for (const recorder::Finding& finding : session_.diagnosis()->findings) {
        if (!subject.correction && comparesOneTick(finding) && finding.round == round &&
            finding.client == session_.client() && finding.tick == session_.tick() &&
            (finding.entity == kNoEntity || finding.entity == session_.entity())) {
            session_.setAlignment(Alignment::SameTick);
            session_.setSubject({.finding = finding});
            return;
        }
    }
    const recorder::Correction* meant = nullptr;
    for (const recorder::Correction& each : session_.diagnosis()->corrections) {
        const bool isMeant =
            subject.correction
                ? each.client == subject.correction->client && each.tick == subject.correction->tick
                : each.client == session_.client() && each.tick == session_.tick();
        meant = isMeant && each.round == (subject.correction ? subject.correction->round : round)
                    ? &each
                    : meant;
    }
    if (meant != nullptr) {
        session_.setSubject(subjectOf(session_, *meant));
        return;
    }
    for (const recorder::Finding& finding : session_.diagnosis()->findings) {
        if (!subject.correction && finding.client == session_.client() && finding.round == round &&
            finding.tick == session_.tick()) {
            session_.setSubject({.finding = finding});
            return;
        }
    }
}

} // namespace syncscope::inspector
