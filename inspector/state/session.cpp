#include "state/session.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/server_path.hpp>

namespace syncscope::inspector {
namespace {

/// Narrower than a frame at 240 frames a second.
constexpr Micros kNarrowestView = std::chrono::milliseconds(4);

/// How far from one of its moments the playhead is still at the subject.
constexpr Micros kSubjectReach = std::chrono::milliseconds(400);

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
    if (!scene_ || changes.testFlag(Change::Entity)) {
        entityErrors_.reset();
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

std::span<const recorder::EntityError> Session::entityErrors() const {
    if (!entityErrors_) {
        entityErrors_ = entity_ == kNoEntity ? std::vector<recorder::EntityError>()
                                             : errors_->at(scene(), entity_);
    }
    return *entityErrors_;
}

Tick Session::tick() const {
    return recorder::wholeTick(match().tickAt(playhead_));
}

void Session::open(LoadedMatch loaded) {
    loaded_ = std::move(loaded);
    round_ = loaded_->match.round(1);
    errors_.emplace(match());
    series_.setMatch(match(), false);
    playhead_ = match().range().first;
    hover_.reset();
    range_.reset();
    client_ = match().clients().empty() ? kNoClient : match().clients().front().id;
    otherClient_ = kNoClient;
    entity_ = kNoEntity;
    field_.clear();
    diagnosis_.reset();
    setSubject({});
    leftOpen = {};
    verdict_.reset();
    setView(match().range());
    announce(kEveryChange);
}

void Session::grow(LoadedMatch loaded) {
    const bool showedAll = view_.first <= round().time.first && view_.last >= round().time.last;
    loaded_ = std::move(loaded);
    const std::size_t number = loaded_->match.roundAt(playhead_).number;
    if (number != round().number) {
        enterRound(number);
    }
    round_ = loaded_->match.round(number);
    errors_ = errors_->grown(match());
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
    recorder::addBookmark(match(), playhead_, client_, note.toStdString(),
                          recorder::BookmarkSide::Server);
    loaded_->readMarks();
    announce(Change::Marks);
}

void Session::enterRound(std::size_t number) {
    const bool showedAll = view_.first <= round().time.first && view_.last >= round().time.last;
    round_ = loaded_->match.round(number);
    errors_.emplace(match());
    series_.setMatch(match(), false);
    hover_.reset();
    range_.reset();
    const std::vector<recorder::ClientInfo>& clients = match().clients();
    const auto plays = [&](ClientId client) {
        return std::ranges::count(clients, client, &recorder::ClientInfo::id) > 0;
    };
    client_ = plays(client_) || clients.empty() ? client_ : clients.front().id;
    otherClient_ = plays(otherClient_) ? otherClient_ : kNoClient;
    setView(showedAll ? round().time : view_);
    announce(kEveryChange);
}

void Session::showRound(std::size_t number) {
    const Match chosen = loaded_->match.round(number);
    const recorder::Round& round = chosen.rounds().front();
    seek(round.ticks ? std::clamp(momentOfTick(chosen, round.ticks->first), round.time.first,
                                  round.time.last)
                     : round.time.first);
    setView(round.time);
}

void Session::seek(MatchTime time) {
    const MatchTime before = playhead_;
    const Match& whole = loaded_->match;
    set(playhead_, std::clamp(time, whole.range().first, whole.range().last), Change::Playhead);
    if (const std::size_t number = whole.roundAt(playhead_).number; number != round().number) {
        enterRound(number);
    }
    leftOpen.place = leftOpen.place && playhead_ == before;
    checkSubject();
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
    const TimeRange whole = round().time;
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
    leftOpen.place = false;
    checkSubject();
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

const Subject& Session::subject() const {
    static const Subject none;
    return subjectApplies_ ? subject_ : none;
}

void Session::setSubject(Subject subject) {
    subject_ = std::move(subject);
    subjectClient_ = client_;
    subjectTimes_ = {{playhead_, playhead_}};
    const auto reachTo = [&](MatchTime time) {
        TimeRange& range = subjectTimes_.front();
        range = {std::min(range.first, time), std::max(range.last, time)};
    };
    if (const auto& correction = subject_.correction) {
        reachTo(correction->time);
    } else if (subject_.finding && abs(subject_.finding->time - playhead_) < 4 * kSubjectReach) {
        reachTo(subject_.finding->time); // When the client came to feel it.
    }
    subjectApplies_ = true;
    announce(Change::Subject);
}

void Session::seekWithinSubject(MatchTime time) {
    subjectTimes_.push_back({time, time});
    seek(time);
}

void Session::checkSubject() {
    const bool applies =
        client_ == subjectClient_ && std::ranges::any_of(subjectTimes_, [&](TimeRange range) {
            return recorder::widened(range, kSubjectReach, kSubjectReach).contains(playhead_);
        });
    set(subjectApplies_, applies, Change::Subject);
}

void Session::setVerdict(std::optional<recorder::JudgedAction> verdict) {
    verdict_ = std::move(verdict);
    announce(Change::Verdict);
}

} // namespace syncscope::inspector
