#include "state/loader.hpp"
#include "state/navigation.hpp"

namespace syncscope::inspector {
namespace {

constexpr int kPollMs = 250;
constexpr qint64 kLiveForMs = 5000;
/// A live match is diagnosed anew at most this often, and for at most a fifth of the time.
constexpr qint64 kLeastDiagnosisPauseMs = 5000;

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
            together.push_back(file.path());
        }
    }
    start(
        [inputs, together, matchId] {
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
    if (diagnosisBehind_ && !diagnosing_.running() &&
        (!live() ||
         sinceDiagnosed_.hasExpired(std::max(kLeastDiagnosisPauseMs, 5 * diagnosisMs_)))) {
        diagnose();
    }
    if (refreshing_.running() || !session_.loaded().mayGrow()) {
        return;
    }
    refreshing_ = session_.jobs().start(
        {},
        [this, match = session_.match()](const recorder::Progress&) -> Jobs::Finish {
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

void Loader::diagnose() {
    const bool first = session_.diagnosis() == nullptr;
    if (first) {
        session_.setDiagnosis(nullptr, "Looking for causes…");
    }
    diagnosisBehind_ = false;
    sinceDiagnosed_.start();
    diagnosing_ = session_.jobs().start(
        first ? "Looking for causes" : "",
        [this, match = session_.match()](const recorder::Progress& progress) -> Jobs::Finish {
            return [this, diagnosis = std::make_shared<const recorder::Diagnosis>(
                              recorder::diagnose(match, {.progress = progress}))] {
                diagnosisMs_ = sinceDiagnosed_.elapsed();
                session_.setDiagnosis(diagnosis, {});
                linkSubject();
            };
        },
        [this](const QString& message) {
            session_.setDiagnosis(nullptr,
                                  "The diagnosis stopped: " + plainText(message.toStdString()) +
                                      ". F5 starts it again.");
        });
}

/// Gives a correction that was chosen before the diagnosis its cause. With nothing chosen, the
/// correction or finding of the playhead's tick is meant, as by the command that opens it.
void Loader::linkSubject() {
    const Subject& subject = session_.subject();
    if (subject.finding || subject.mark || (live() && !subject.correction)) {
        return;
    }
    for (const recorder::Finding& finding : session_.diagnosis()->findings) {
        if (!subject.correction && comparesOneTick(finding) &&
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
        meant = isMeant ? &each : meant;
    }
    if (meant != nullptr) {
        session_.setSubject(subjectOf(session_, *meant));
        return;
    }
    for (const recorder::Finding& finding : session_.diagnosis()->findings) {
        if (!subject.correction && finding.client == session_.client() &&
            finding.tick == session_.tick()) {
            session_.setSubject({.finding = finding});
            return;
        }
    }
}

} // namespace syncscope::inspector
