#pragma once

#include "state/loaded_match.hpp"
#include "state/series_store.hpp"

#include <syncscope/recorder/analysis/judged_action.hpp>
#include <syncscope/recorder/internal/error_series.hpp>

#include <QObject>

namespace syncscope::inspector {

struct LevelPicture;

enum class Change : std::uint16_t {
    Opened = 1 << 0, ///< Another match or round. All other flags come with it.
    Grown = 1 << 1,  ///< The match has more in it.
    Playhead = 1 << 2,
    Hover = 1 << 3,
    View = 1 << 4,
    Range = 1 << 5,
    Client = 1 << 6,
    Entity = 1 << 7,  ///< Or the field that is charted.
    Display = 1 << 8, ///< The time mode, the layers shown or the tolerance.
    Series = 1 << 9,
    Diagnosis = 1 << 10,
    Subject = 1 << 11,
    Marks = 1 << 12,
    Theme = 1 << 13,
    Framing = 1 << 14, ///< The arena is asked to close in on the selected entity.
    Verdict = 1 << 15,
};
using Changes = QFlags<Change>;

constexpr Changes operator|(Change a, Change b) {
    return Changes(a) | b;
}

inline constexpr Changes kEveryChange = Changes::fromInt(0xffff);

/// What the user is asking about.
struct Subject {
    std::optional<recorder::Finding> finding;
    std::optional<recorder::Correction> correction;
    std::optional<recorder::MatchMark> mark;
};

/// The one owner of what all views share: the match, the playhead, the zoom and the selection.
/// Changes are gathered, and announced once when control returns to the event loop.
class Session : public QObject {
    Q_OBJECT
public:
    Session();

    [[nodiscard]] bool isOpen() const { return loaded_.has_value(); }
    /// These need an open match.
    [[nodiscard]] const LoadedMatch& loaded() const { return *loaded_; }
    /// The round that the playhead is in, which is what the views show. loaded() has them all.
    [[nodiscard]] const Match& match() const { return *round_; }
    [[nodiscard]] const recorder::Round& round() const { return match().rounds().front(); }
    [[nodiscard]] const Scene& scene() const;
    [[nodiscard]] Tick tick() const;
    /// The round's errors. Work on another thread takes a copy.
    [[nodiscard]] const recorder::ErrorReader& errors() const { return *errors_; }
    /// Those of the selected entity in the scene.
    [[nodiscard]] std::span<const recorder::EntityError> entityErrors() const;

    void open(LoadedMatch loaded);
    void grow(LoadedMatch loaded);
    /// Throws an Error if it cannot be kept.
    void addBookmark(const QString& note);

    [[nodiscard]] MatchTime playhead() const { return playhead_; }
    /// To any moment of the whole match. The view follows if the playhead leaves it.
    void seek(MatchTime time);
    /// Goes to a round's first tick, and shows all of it.
    void showRound(std::size_t number);

    [[nodiscard]] std::optional<MatchTime> hover() const { return hover_; }
    void setHover(std::optional<MatchTime> time) { set(hover_, time, Change::Hover); }

    /// What the time axes show.
    [[nodiscard]] TimeRange view() const { return view_; }
    void setView(TimeRange view);
    /// A factor below 1 closes in.
    void zoom(double factor, MatchTime around);
    void pan(Micros by) { setView({view_.first + by, view_.last + by}); }

    [[nodiscard]] std::optional<TimeRange> range() const { return range_; }
    void setRange(std::optional<TimeRange> range) { set(range_, range, Change::Range); }

    [[nodiscard]] ClientId client() const { return client_; }
    /// A selection of the last client's own entity passes to the new client's.
    void setClient(ClientId client);
    /// The one shown beside it, or kNoClient.
    [[nodiscard]] ClientId otherClient() const { return otherClient_; }
    void setOtherClient(ClientId client) { set(otherClient_, client, Change::Client); }

    [[nodiscard]] EntityId entity() const { return entity_; }
    void setEntity(EntityId entity) { set(entity_, entity, Change::Entity); }
    /// The name of the slot to chart; empty for the entity's first.
    [[nodiscard]] const std::string& field() const { return field_; }
    void setField(const std::string& name) { set(field_, name, Change::Entity); }

    [[nodiscard]] Alignment alignment() const { return alignment_; }
    void setAlignment(Alignment alignment) { set(alignment_, alignment, Change::Display); }
    [[nodiscard]] const recorder::PerLayer<bool>& layersShown() const { return layersShown_; }
    void showLayer(Layer layer, bool shown) { set(layersShown_[layer], shown, Change::Display); }
    /// In multiples of what each field allows.
    [[nodiscard]] double tolerance() const { return tolerance_; }
    void setTolerance(double scale) { set(tolerance_, scale, Change::Display); }
    /// The picture under the map; null if there is none.
    [[nodiscard]] const std::shared_ptr<const LevelPicture>& level() const { return level_; }
    void setLevel(const std::shared_ptr<const LevelPicture>& level) {
        set(level_, level, Change::Display);
    }

    /// Null until there is one; diagnosisNote() then says why, or else how far it reaches.
    [[nodiscard]] const recorder::Diagnosis* diagnosis() const { return diagnosis_.get(); }
    [[nodiscard]] const QString& diagnosisNote() const { return diagnosisNote_; }
    void setDiagnosis(std::shared_ptr<const recorder::Diagnosis> diagnosis, const QString& note);

    /// Empty while the playhead is away from it, or another client is selected.
    [[nodiscard]] const Subject& subject() const;
    void setSubject(Subject subject);
    /// Seeks to a moment that belongs to the subject, however far from it.
    void seekWithinSubject(MatchTime time);

    /// What the user has left to the window since the match was opened.
    struct LeftOpen {
        bool place = false; ///< Until the playhead moves, or another client is selected.
        bool mode = true;   ///< The time mode.
    };
    LeftOpen leftOpen;

    /// The judged action that the arena shows in place of the playhead's scene.
    [[nodiscard]] const std::optional<recorder::JudgedAction>& verdict() const { return verdict_; }
    void setVerdict(std::optional<recorder::JudgedAction> verdict);

    [[nodiscard]] Jobs& jobs() { return jobs_; }
    [[nodiscard]] SeriesStore& series() { return series_; }
    /// Passes a job's failure on to the user.
    [[nodiscard]] Jobs::Failure failureReporter();

    void announce(Changes changes);
    /// Nothing is being read, and every change has been announced.
    [[nodiscard]] bool settled() const { return !pending_ && jobs_.idle(); }

Q_SIGNALS:
    void changed(syncscope::inspector::Changes changes);
    /// A sentence for the status bar.
    void statusMessage(const QString& message);

private:
    template <class T>
    void set(T& member, const T& value, Change change) {
        if (member != value) {
            member = value;
            announce(change);
        }
    }

    void enterRound(std::size_t number);
    void checkSubject();

    Jobs jobs_;
    SeriesStore series_;
    Changes pending_;

    std::optional<LoadedMatch> loaded_;
    std::optional<Match> round_;
    std::optional<recorder::ErrorReader> errors_;
    mutable std::optional<Scene> scene_;
    mutable std::optional<std::vector<recorder::EntityError>> entityErrors_;
    MatchTime playhead_;
    std::optional<MatchTime> hover_;
    TimeRange view_;
    std::optional<TimeRange> range_;
    ClientId client_ = kNoClient;
    ClientId otherClient_ = kNoClient;
    EntityId entity_ = kNoEntity;
    std::string field_;
    Alignment alignment_ = Alignment::SameMoment;
    recorder::PerLayer<bool> layersShown_{{true, true, true, true}};
    double tolerance_ = 1;
    std::shared_ptr<const LevelPicture> level_;
    std::shared_ptr<const recorder::Diagnosis> diagnosis_;
    QString diagnosisNote_;
    Subject subject_;
    std::vector<TimeRange> subjectTimes_;
    ClientId subjectClient_ = kNoClient;
    bool subjectApplies_ = false;
    std::optional<recorder::JudgedAction> verdict_;
};

} // namespace syncscope::inspector
