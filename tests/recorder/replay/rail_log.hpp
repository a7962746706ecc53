#pragma once

// A cart on a rail, as the JSON Lines of a server that logs the least that can be replayed.

#include "support/files.hpp"

#include <QStringList>
#include <functional>

namespace syncscope::test {

struct RailLog {
    int ticks = 200;
    bool suppliesEffects = true;
    bool saysControl = true;
    int decimals = 12;
    /// Where a tick takes the cart.
    std::function<double(double x, int push, int tick)> step = [](double x, int push, int) {
        return x + 0.25 * push;
    };

    [[nodiscard]] QString write(const Scratch& folder) const {
        QString log = QString(R"({"record":"match","role":"server","match_id":"rail","supplies":)"
                              R"(["server_state","intent","intent_applied","control"%1],)"
                              R"("description":{"tick_rate":20}})"
                              "\n")
                          .arg(suppliesEffects ? R"(,"influence")" : "");
        log +=
            saysControl
                ? R"({"record":"control","time_us":0,"client":"ada","from_tick":0,"entities":["ada"]})"
                  "\n"
                : "";
        double x = 3;
        for (int tick = 1; tick <= ticks; ++tick) {
            const int push = tick / 20 % 2 == 0 ? 1 : -1;
            x = step(x, push, tick);
            log +=
                QString(
                    R"({"record":"intent","time_us":%1,"client":"ada","sequence":%2,"values":{"push":%3}})"
                    "\n"
                    R"({"record":"intent_applied","time_us":%1,"client":"ada","tick":%2,"sequence":%2})"
                    "\n"
                    R"({"record":"server_state","time_us":%1,"tick":%2,"rows":[{"id":"ada","x":%4,"y":0.5}]})"
                    "\n")
                    .arg(tick * 50'000)
                    .arg(tick)
                    .arg(push)
                    .arg(x, 0, 'f', decimals);
        }
        return QString::fromStdString(folder.write("rail.jsonl", log.toStdString()).string());
    }
};

/// The cart's step function, given what it adds to x for a push of 1.
inline QStringList railStep(const QString& move) {
    return {"jq", "-c", "--unbuffered",
            "{id, state: {x: (.state.x + " + move + " * .inputs[0].values.push)}}"};
}

} // namespace syncscope::test
