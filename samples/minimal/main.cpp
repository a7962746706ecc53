// The smallest game on netcore: a player steers a dot for two seconds over a 100 ms round trip.

#include <syncscope/netcore/client.hpp>
#include <syncscope/netcore/replay.hpp>
#include <syncscope/netcore/server.hpp>
#include <syncscope/netcore/sim/link.hpp>
#include <syncscope/schema/version.hpp>

#include <cstdio>
#include <iostream>
#include <map>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace std::chrono_literals;

struct Dot {
    double x = 10;
    double y = 10;
};

struct Steer {
    int dx = 0;
    int dy = 0;
};

Field axis(const char* name, Role role) {
    return {.name = name, .unit = "m", .max = 100, .step = 0.01, .predicted = true, .role = role};
}

struct Dots : Game {
    Kind<Dot> dot = addKind<Dot>(
        "dot", {{&Dot::x, axis("x", Role::PositionX)}, {&Dot::y, axis("y", Role::PositionY)}});
    IntentType<Steer> steer =
        setIntent<Steer>("steer", {{&Steer::dx, {.name = "dx", .min = -1, .max = 1}},
                                   {&Steer::dy, {.name = "dy", .min = -1, .max = 1}}});

    Dots() : Game("dots", 20) {
        setStep(dot, steer, [](Dot& state, const Steer& input, Step& step) {
            state.x += 5 * input.dx * step.seconds;
            state.y += 5 * input.dy * step.seconds;
        });
    }
};

void serve(const Dots& game, Server& server, std::map<EntityId, Dot>& world, Time now) {
    while (const auto news = server.nextNews()) {
        if (news->what == ServerNews::What::Connected) {
            world.try_emplace(EntityId{news->client.value});
            server.control(news->client, EntityId{news->client.value});
        }
    }
    if (now >= server.nextTickTime()) {
        for (const TakenIntent& intent : server.beginTick(now)) {
            server.step(intent, game.dot, world.at(intent.entity));
        }
        for (const auto& [id, dot] : world) {
            server.publish(game.dot, id, dot);
        }
        server.endTick(now);
    }
}

void play() {
    const Dots game;
    const Key key = randomKey();
    const Grant grant{.matchId = "demo", .client = {1}, .server = Address::loopback(4000)};
    Server server(game, {.matchId = "demo", .key = key}, Time{});
    Client client(game, {.token = makeToken(key, grant)});
    std::map<EntityId, Dot> world;
    Link up({.delay = 50ms}, 1);
    Link down({.delay = 50ms}, 2);

    for (Micros elapsed{}; elapsed <= 2s; elapsed += 10ms) {
        const Time now{elapsed};
        while (const auto delivery = up.receive(elapsed)) {
            server.receive(now, {Address::loopback(5000), delivery->bytes});
        }
        serve(game, server, world, now);
        while (const auto datagram = server.nextDatagram()) {
            down.send(elapsed, datagram->bytes);
        }

        while (const auto delivery = down.receive(elapsed)) {
            client.receive(now, {grant.server, delivery->bytes});
        }
        client.setInput(now, game.steer, {.dx = 1});
        client.update(now);
        while (const auto datagram = client.nextDatagram()) {
            up.send(elapsed, datagram->bytes);
        }
        const Scene& scene = client.frame(now);
        if (const auto own = scene.find(game.dot, scene.own); own && elapsed % 500ms == 0ms) {
            std::printf("%.1f s: the player sees x = %.2f, the server has %.2f\n",
                        toSeconds(elapsed), own->x, world.at(scene.own).x);
        }
    }
    std::printf("corrections: %d\n", static_cast<int>(client.stats().corrections));
}

int main(int argc, char** argv) {
    const std::string_view option = argc > 1 ? argv[1] : "";
    if (argc == 1) {
        play();
    } else if (option == "--replay") {
        answerReplay(Dots(), std::cin, std::cout);
    } else if (option == "--version") {
        std::printf("syncscope-minimal %s\n", version());
    } else if (option == "--help" || option == "-h") {
        std::puts("The smallest game on netcore. With --replay it answers `syncscope replay`.\n\n"
                  "Examples:\n  syncscope-minimal");
    } else {
        std::fputs("syncscope-minimal: it takes no options but --replay, --help and --version\n",
                   stderr);
        return 2;
    }
}
