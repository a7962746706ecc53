#include "state/loader.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/internal/readable_inputs.hpp>

#include <QFileInfo>

namespace syncscope::inspector {
namespace {

constexpr int kPollMs = 250;
/// Each refresh makes a slightly larger index, which fits none of the gaps that the others left.
constexpr unsigned kPollsPerTidying = 20;
constexpr qint64 kLiveForMs = 5000;
constexpr qint64 kDiagnosisPauseMs = 1000; ///< While a match is live.
/// A match that is longer than this is first diagnosed only this far around the playhead.
constexpr std::chrono::minutes kLongMatch(3);
constexpr std::chrono::seconds kNearby(10);

/// Runs on another thread. `together` has the files of the match `openId` too.
LoadedMatch readRequested(const Loader::Request& request,
                          const std::vector<std::filesystem::path>& together,
                          const std::string& openId, const recorder::Progress& progress,
                          Loader::Failure& failure) {
    for (const std::filesystem::path& input : request.inputs) {
        (recorder::needsImport(input) ? failure.toImport : failure.recordings)
            << QFileInfo(input).filePath();
    }
    bool joins = request.joining;
    if (joins && failure.toImport.isEmpty()) {
        const auto matches = recorder::groupByMatch(request.inputs).matches;
        joins = matches.size() == 1 && matches.front().matchId == openId;
    }
    const recorder::ReadableInputs readable =
        recorder::makeReadable(joins ? together : request.inputs, {.progress = progress});
    failure = {};
    return LoadedMatch::open(readable.recordings);
}

} // namespace

std::vector<std::filesystem::path> pathsOf(const QStringList& files) {
    std::vector<std::filesystem::path> paths;
    for (const QString& file : files) {
        paths.push_back(QFileInfo(file).filesystemFilePath());
    }
    return paths;
}

Loader::Loader(Session& session) : session_(session) {
    pollTimer_.setInterval(kPollMs);
    QObject::connect(&pollTimer_, &QTimer::timeout, &pollTimer_, [this] { poll(); });
}

std::vector<std::filesystem::path> Loader::withOpenFiles(const Request& request) const {
    std::vector<std::filesystem::path> together = request.inputs;
    if (!request.joining || !session_.isOpen()) {
        return together;
    }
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
    return together;
}

void Loader::open(Request request) {
    const auto work = [this, request, together = withOpenFiles(request),
                       openId = session_.isOpen() ? session_.match().id() : ""](
                          const recorder::Progress& progress) -> Jobs::Finish {
        Failure failure;
        try {
            const auto loaded = std::make_shared<LoadedMatch>(
                readRequested(request, together, openId, progress, failure));
            return [this, request, loaded, place = startPositionIn(loaded->match, request.start)] {
                adopt(std::move(*loaded), place);
                request.opened();
            };
        } catch (const std::exception& error) {
            failure.message = QString::fromUtf8(error.what());
            failure.error = std::current_exception();
            return [request, failure] { request.failed(failure); };
        }
    };
    const QString name =
        request.inputs.empty()
            ? QString()
            : plainText(recorder::sourceOf(request.inputs[0]).files[0].filename().string());
    opening_ = session_.jobs().start(
        "Opening " + name, work,
        [failed = std::move(request.failed)](const QString& message) { failed({message}); });
}

Jobs::Finish Loader::growTo(Match match) {
    return [this, loaded = std::make_shared<LoadedMatch>(std::move(match))] {
        sinceGrown_.start();
        diagnosisBehind_ = true;
        session_.grow(std::move(*loaded));
    };
}

void Loader::extend(const std::vector<std::filesystem::path>& recordings) {
    std::vector<std::filesystem::path> all;
    for (const recorder::RecordingFile& file : session_.match().files()) {
        all.push_back(file.path());
    }
    std::ranges::copy(recordings, std::back_inserter(all));
    refreshing_ = session_.jobs().start(
        {}, [this, all](const recorder::Progress&) { return growTo(LoadedMatch::open(all).match); },
        session_.failureReporter());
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
    const bool tidies = live() && ++polls_ % kPollsPerTidying == 0;
    refreshing_ = session_.jobs().start(
        {},
        [this, tidies, match = session_.loaded().match](const recorder::Progress&) -> Jobs::Finish {
            if (tidies) {
                releaseFreeMemory();
            }
            auto grown = match.refreshed();
            return grown ? growTo(std::move(*grown)) : nullptr;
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

void Loader::linkSubject() {
    if (!live() || session_.subject().correction) {
        inspector::linkSubject(session_);
    }
}

} // namespace syncscope::inspector
