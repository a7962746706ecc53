#pragma once

#include "programs/guests.hpp"

#include <syncscope/moba/human.hpp>

#include <QMainWindow>

namespace syncscope::moba {

/// The game's window. The one seat of `guests` must be played by `human`, and both outlive it.
class Window : public QMainWindow {
public:
    Window(Guests& guests, Human& human, const Arguments& args);
    ~Window() override;

private:
    void addSwitches();
    void markThisMoment();

    Guests& guests_;
    Human& human_;
    Seat& seat_;
    netcore::Switches switches_;
    bool uploadsClips_;
};

} // namespace syncscope::moba
