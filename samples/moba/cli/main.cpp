#include "cli/commands.hpp"
#include "programs/remote_clients.hpp"
#include "programs/system.hpp"

#include <syncscope/moba/bot.hpp>
#include <syncscope/moba/game.hpp>
#include <syncscope/netcore/replay.hpp>
#include <syncscope/schema/error.hpp>

#include <iostream>

namespace syncscope::moba {
namespace {

Exit runBots(const Arguments& args) {
    RemoteClients remotes(args, makeBot);
    while (!remotes.isTimeToStop() && !remotes.loop().isOver()) {
        remotes.loop().run(kPollInterval);
        remotes.poll();
    }
    return remotes.finish();
}

/// The window is a program of its own, so that this one runs on a server without Qt.
[[noreturn]] void handOverToWindow(char** argv) {
    becomeProgram("syncscope-moba-play", argv);
    throw Error("syncscope-moba-play is neither beside this program nor on the PATH; build with Qt "
                "to have it");
}

} // namespace
} // namespace syncscope::moba

int main(int argc, char** argv) {
    using namespace syncscope::moba;
    return runProgram(argc, argv, [argv](const Arguments& args) {
        switch (args.program) {
        case Program::Match:
            return runMatch(args);
        case Program::Server:
            return runServer(args);
        case Program::Bots:
            return runBots(args);
        case Program::Replay:
            std::ios::sync_with_stdio(false);
            syncscope::netcore::answerReplay(game(), std::cin, std::cout);
            return Exit::Done;
        case Program::Play:
            break;
        }
        handOverToWindow(argv);
    });
}
