#pragma once

#include "programs/remote_clients.hpp"

#include <syncscope/moba/human.hpp>

#include <QMainWindow>

namespace syncscope::moba {

/// The game's window. The one client of `remotes` must be played by `human`, and both outlive it.
class Window : public QMainWindow {
public:
    Window(RemoteClients& remotes, Human& human, const Arguments& args);
    ~Window() override;

private:
    void addSwitches();
    void markThisMoment();

    RemoteClients& remotes_;
    Human& human_;
    GameClient& gameClient_;
    netcore::Switches switches_;
    bool uploadsClips_;
};

} // namespace syncscope::moba
