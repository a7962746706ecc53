#pragma once

#include "state/loader.hpp"
#include "state/playback.hpp"

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;
class QToolButton;

namespace syncscope::inspector {

/// Messages, the hovered time or selected range, slow work with its progress, and the live state.
class StatusLine : public QWidget {
public:
    StatusLine(Session& session, const Loader& loader, const Playback& playback);

    /// Looks at the jobs and the loader, which announce nothing.
    void poll();

    /// A recent message, or else the hovered time or the selected range.
    [[nodiscard]] QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] QRect textBox() const;

    Session& session_;
    const Loader& loader_;
    const Playback& playback_;
    QString message_;
    QTimer messageTimer_;
    QLabel* work_;
    QProgressBar* progress_;
    QToolButton* cancel_;
    QLabel* about_;
};

} // namespace syncscope::inspector
