#pragma once

#include "state/loader.hpp"

#include <set>

namespace syncscope::inspector {

/// Shows the newest match in a folder, adds its sides as they arrive, and goes on to a later match
/// once the one that is shown has stopped growing.
class FolderWatch {
public:
    using Files = std::vector<std::filesystem::path>;

    /// It calls `open` with the files of each match to show.
    FolderWatch(Session& session, Loader& loader, std::function<void(const Files&)> open);

    void start(const QString& folder);
    void stop();

    /// Empty unless it is watching.
    [[nodiscard]] const QString& folder() const { return folder_; }
    /// Why there is nothing to show yet; empty once there is.
    [[nodiscard]] const QString& waitingText() const { return waiting_; }

private:
    struct Listing {
        std::map<std::filesystem::path, std::string> matchOf; ///< For each readable file.
        Files newestFirst;
        QString problem;
    };

    static Listing list(const QString& folder, const Listing& before);
    void poll();
    void act();
    [[nodiscard]] Files filesOf(const std::string& matchId) const;

    Session& session_;
    Loader& loader_;
    std::function<void(const Files&)> open_;
    QString folder_;
    QString waiting_;
    Listing listing_;
    std::set<std::string> passed_; ///< The matches that were there when the last was opened.
    std::string shown_;
    Files shownFiles_;
    int retriesLeft_ = 0; ///< A recording that has only just begun may not open.
    QTimer timer_;
    Job job_;
};

} // namespace syncscope::inspector
