#pragma once

#include "state/loader.hpp"
#include "state/player.hpp"

#include <QStatusBar>

class QLabel;
class QProgressBar;
class QToolButton;

namespace syncscope::inspector {

/// Messages, the hovered time or selected range, slow work with its progress, and the live state.
class StatusLine : public QStatusBar {
public:
    StatusLine(Session& session, const Loader& loader, const Player& player);

    /// Looks at the jobs and the loader, which announce nothing.
    void poll();

private:
    void showPlace();

    Session& session_;
    const Loader& loader_;
    const Player& player_;
    QLabel* place_;
    QLabel* work_;
    QProgressBar* progress_;
    QToolButton* cancel_;
    QLabel* about_;
};

} // namespace syncscope::inspector
