#pragma once

#include "state/initial_view.hpp"

#include <QElapsedTimer>
#include <QTimer>

namespace syncscope::inspector {

/// Brings matches into a session: opens them, follows them while they grow, and diagnoses them.
class Loader {
public:
    explicit Loader(Session& session);

    /// Opens in the background; on failure the session keeps its match.
    void open(const std::vector<std::filesystem::path>& inputs, std::function<void()> opened,
              Jobs::Failure failed);
    /// Opens these together with the session's files if they are of the same match, else alone.
    void add(const std::vector<std::filesystem::path>& inputs, std::function<void()> opened,
             Jobs::Failure failed);
    /// Takes a match that is open already.
    void adopt(LoadedMatch loaded, const StartPosition& place);

    /// Starts over. In a long match, the findings near the playhead come first.
    void diagnose();
    /// For a picture, which need not wait for the rest.
    void diagnoseOnlyNearby() { onlyNearby_ = true; }

    /// Whether a writer has added to the match in the last few seconds.
    [[nodiscard]] bool live() const;

private:
    void start(std::function<LoadedMatch()> read, std::function<void()> opened,
               Jobs::Failure failed);
    void poll();
    void advanceDiagnosis(const QString& title);
    Jobs::Failure diagnosisFailure();
    void linkSubject();

    Session& session_;
    QTimer pollTimer_;
    QElapsedTimer sinceGrown_;
    QElapsedTimer sinceDiagnosed_;
    std::shared_ptr<recorder::LiveDiagnosis> progress_; ///< One job at a time uses it.
    bool onlyNearby_ = false;
    bool diagnosisBehind_ = false;
    Job opening_;
    Job refreshing_;
    Job diagnosing_;
};

} // namespace syncscope::inspector
