#pragma once

#include "state/session.hpp"

#include <QWidget>

namespace syncscope::inspector {

struct SequenceStep {
    SideRole side = SideRole::Client;
    MatchTime time;
    QString title;
    QString text;
    std::optional<std::size_t> sentFrom; ///< The step whose message arrives here.
    bool alarming = false;
};

/// Steps from top to bottom on a client's rail and a server's. A click goes to a step's time.
class SequenceDiagram : public QWidget {
public:
    SequenceDiagram(Session& session, const QString& name);

    /// Times are shown from the first one's.
    void setSteps(std::vector<SequenceStep> steps);
    [[nodiscard]] const std::vector<SequenceStep>& steps() const { return steps_; }
    [[nodiscard]] QRect stepBox(std::size_t index) const { return layOut(width())[index]; }

    [[nodiscard]] int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] int railX(SideRole side) const;
    /// The box of each step's title and text.
    [[nodiscard]] std::vector<QRect> layOut(int width) const;

    Session& session_;
    std::vector<SequenceStep> steps_;
};

} // namespace syncscope::inspector
