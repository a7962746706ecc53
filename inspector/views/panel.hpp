#pragma once

#include "state/session.hpp"

#include <QWidget>

namespace syncscope::inspector {

/// A view of the session. While it is out of sight it does no work, and catches up when shown.
class Panel : public QWidget {
public:
    /// The session must outlive it. Every panel hears of another match or theme.
    Panel(Session& session, Changes interest, QWidget* parent = nullptr);
    ~Panel() override;

    /// A dock behind another's tab counts as visible to Qt, so its owner has to tell.
    void setCovered(bool covered);

protected:
    /// Called only with an open match.
    virtual void refresh(Changes changes) = 0;
    /// Called when it goes out of sight, to stop work that refresh() will take up again.
    virtual void pause() {}

    /// Seeks, and selects the client and the entity if they are given and the round has the client.
    void goToRow(std::optional<MatchTime> time, ClientId client, EntityId entity);

    [[nodiscard]] Session& session() const { return session_; }

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void catchUp();
    void rest();

    Session& session_;
    Changes missed_ = kEveryChange;
    bool covered_ = false;
};

} // namespace syncscope::inspector
