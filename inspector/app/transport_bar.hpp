#pragma once

#include "state/playback.hpp"
#include "views/panel.hpp"

class QComboBox;
class QLabel;
class QToolButton;

namespace syncscope::inspector {

/// The bar above the views: play and step, the time, the client and the time mode.
class TransportBar : public Panel {
public:
    /// Its buttons trigger the actions of those names that `window` has.
    TransportBar(Session& session, Playback& playback, QWidget* window);

    void showPlayback();

protected:
    void refresh(Changes changes) override;

private:
    void listClients();
    void listRounds();
    void drawIcons();

    Playback& playback_;
    std::vector<QToolButton*> buttons_;
    QComboBox* speed_;
    QComboBox* round_;
    QLabel* clock_;
    QComboBox* client_;
    QComboBox* other_;
    QLabel* beside_ = nullptr;
    QToolButton* sameMoment_;
    QToolButton* sameTick_;
    QStringList listed_;
};

} // namespace syncscope::inspector
