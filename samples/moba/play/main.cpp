#include "play/window.hpp"
#include "programs/console.hpp"

#include <syncscope/schema/error.hpp>

#include <QApplication>
#include <QTimer>

#include <clocale>

namespace syncscope::moba {
namespace {

/// Without a display Qt would abort, with a page of advice about plugins.
void requireDisplay() {
#ifdef __linux__
    constexpr std::array kVariables{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"};
    if (std::ranges::all_of(kVariables, qEnvironmentVariableIsEmpty)) {
        throw Error("play needs a display, and DISPLAY is not set; without one, use bots");
    }
#endif
}

Exit runPlay(const Arguments& args, char** argv) {
    if (args.program != Program::Play) {
        throw UsageError("this program only plays; run syncscope-moba for its other commands");
    }
    requireDisplay();
    int qtArguments = 1;
    const QApplication application(qtArguments, argv);
    std::setlocale(LC_NUMERIC, "C");

    Human* human = nullptr;
    RemoteClients remotes(args, [&human](std::uint64_t) {
        auto player = std::make_unique<Human>();
        human = player.get();
        return player;
    });
    Window window(remotes, *human, args);
    window.show();

    // Often enough that arrival times are true to about a millisecond.
    QTimer pump;
    pump.setTimerType(Qt::PreciseTimer);
    pump.callOnTimeout([&] {
        remotes.loop().pump();
        remotes.poll();
        // After a disconnection the window stays, to show the reason.
        if (remotes.isTimeToStop()) {
            QApplication::quit();
        }
    });
    pump.start(1);
    QApplication::exec();
    window.hide();
    return remotes.finish();
}

} // namespace
} // namespace syncscope::moba

int main(int argc, char** argv) {
    using namespace syncscope::moba;
    return runProgram(argc, argv, [argv](const Arguments& args) { return runPlay(args, argv); });
}
