#pragma once

#include "state/initial_view.hpp"

#include <QElapsedTimer>
#include <QTimer>

namespace syncscope::inspector {

std::vector<std::filesystem::path> pathsOf(const QStringList& files);

/// Brings matches into a session: opens them, follows them while they grow, and diagnoses them.
class Loader {
public:
    explicit Loader(Session& session);

    struct Failure {
        QString message;
        std::exception_ptr error; ///< Null if the user cancelled.
        QStringList toImport;     ///< The logs, tables and captures, if importing them failed.
        QStringList recordings;   ///< The other inputs, then.
    };

    struct Request {
        std::vector<std::filesystem::path> inputs;
        /// Opens them together with the session's files if they are of the same match.
        bool joining = false;
        StartRequest start;
        std::function<void()> opened;
        std::function<void(const Failure&)> failed;
    };

    /// Opens in the background; on failure the session keeps its match.
    void open(Request request);
    [[nodiscard]] bool opening() const { return opening_.running(); }
    /// Adds recordings of the session's match, and leaves the view as it is.
    void extend(const std::vector<std::filesystem::path>& recordings);
    /// Takes a match that is open already.
    void adopt(LoadedMatch loaded, const StartPosition& place);

    /// Starts over. In a long match, the findings near the playhead come first.
    void diagnose();
    /// For a picture, which need not wait for the rest.
    void diagnoseOnlyNearby() { onlyNearby_ = true; }

    /// Whether a writer has added to the match in the last few seconds.
    [[nodiscard]] bool live() const;

private:
    [[nodiscard]] std::vector<std::filesystem::path> withOpenFiles(const Request& request) const;
    Jobs::Finish growTo(Match match);
    void poll();
    void advanceDiagnosis(const QString& title);
    Jobs::Failure diagnosisFailure();
    void linkSubject();

    Session& session_;
    QTimer pollTimer_;
    QElapsedTimer sinceGrown_;
    QElapsedTimer sinceDiagnosed_;
    std::shared_ptr<recorder::LiveDiagnosis> progress_; ///< One job at a time uses it.
    unsigned polls_ = 0;
    bool onlyNearby_ = false;
    bool diagnosisBehind_ = false;
    Job opening_;
    Job refreshing_;
    Job diagnosing_;
};

} // namespace syncscope::inspector
