#include "state/session.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::inspector {
namespace {

/// Narrower than a frame at 240 frames a second.
constexpr Micros kNarrowestView = std::chrono::milliseconds(4);

} // namespace

Session::Session() : series_(jobs_, [this] { announce(Change::Series); }, failureReporter()) {}

Jobs::Failure Session::failureReporter() {
    return [this](const QString& message) {
        Q_EMIT statusMessage(capitalised(plainText(message.toStdString())));
    };
}

void Session::announce(Changes changes) {
    if (changes.testAnyFlags(Change::Grown | Change::Playhead | Change::Client | Change::Display)) {
        scene_.reset();
    }
    if (!pending_) {
        QMetaObject::invokeMethod(
            this, [this] { Q_EMIT changed(std::exchange(pending_, {})); }, Qt::QueuedConnection);
    }
    pending_ |= changes;
}

const Scene& Session::scene() const {
    if (!scene_) {
        scene_ = recorder::sceneAt(match(), client_, playhead_, alignment_);
    }
    return *scene_;
}

Tick Session::tick() const {
    return recorder::wholeTick(match().tickAt(playhead_));
}

void Session::open(LoadedMatch loaded) {
    loaded_ = std::move(loaded);
    series_.setMatch(match(), false);
    playhead_ = match().range().first;
    hover_.reset();
    range_.reset();
    client_ = match().clients().empty() ? kNoClient : match().clients().front().id;
    otherClient_ = kNoClient;
    entity_ = kNoEntity;
    field_.clear();
    diagnosis_.reset();
    subject_ = {};
    verdict_.reset();
    setView(match().range());
    announce(kEveryChange);
}

void Session::grow(LoadedMatch loaded) {
    const bool showedAll =
        view_.first <= match().range().first && view_.last >= match().range().last;
    loaded_ = std::move(loaded);
    series_.setMatch(match(), true);
    if (client_ == kNoClient && !match().clients().empty()) {
        setClient(match().clients().front().id);
    }
    if (showedAll) {
        setView(match().range());
    }
    announce(Change::Grown | Change::Marks);
}

void Session::addBookmark(const QString& note) {
    recorder::addBookmark(match(), playhead_, client_, note.toStdString());
    loaded_->readMarks();
    announce(Change::Marks);
}

void Session::seek(MatchTime time) {
    const MatchTime before = playhead_;
    set(playhead_, std::clamp(time, match().range().first, match().range().last), Change::Playhead);
    if (playhead_ != before && verdict_) {
        setVerdict(std::nullopt);
    }
    if (!view_.contains(playhead_)) {
        // Playing turns the page; a jump centres.
        const Micros span = view_.last - view_.first;
        const bool ranOff =
            view_.contains(before) && playhead_ > view_.last && playhead_ - view_.last < span / 4;
        pan(playhead_ - (ranOff ? span / 10 : span / 2) - view_.first);
    }
}

void Session::setView(TimeRange view) {
    const TimeRange whole = match().range();
    const Micros widest = std::max(whole.last - whole.first, kNarrowestView);
    const Micros span = std::clamp(view.last - view.first, kNarrowestView, widest);
    const MatchTime first = std::clamp(view.first, whole.first, whole.first + widest - span);
    set(view_, TimeRange{first, first + span}, Change::View);
}

void Session::zoom(double factor, MatchTime around) {
    const double span = toSeconds(view_.last - view_.first);
    const double allowed = std::max(factor, toSeconds(kNarrowestView) / span);
    const MatchTime first = around - fromSeconds(toSeconds(around - view_.first) * allowed);
    setView({first, first + fromSeconds(span * allowed)});
}

void Session::setClient(ClientId client) {
    if (client == client_) {
        return;
    }
    const auto before = recorder::controlledBy(match(), client_, playhead_);
    const auto now = recorder::controlledBy(match(), client, playhead_);
    set(client_, client, Change::Client);
    if (!now.empty() && (entity_ == kNoEntity || std::ranges::count(before, entity_) > 0)) {
        setEntity(now.front());
    }
}

void Session::setDiagnosis(std::shared_ptr<const recorder::Diagnosis> diagnosis,
                           const QString& note) {
    diagnosis_ = std::move(diagnosis);
    diagnosisNote_ = note;
    announce(Change::Diagnosis);
}

void Session::setSubject(Subject subject) {
    subject_ = std::move(subject);
    announce(Change::Subject);
}

void Session::setVerdict(std::optional<recorder::JudgedAction> verdict) {
    verdict_ = std::move(verdict);
    announce(Change::Verdict);
}

} // namespace syncscope::inspector
