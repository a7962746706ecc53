#pragma once

// A match of kites whose true times are known, recorded through clocks that misbehave.

#include "fixtures.hpp"

#include <syncscope/schema/record_log.hpp>

namespace syncscope::test {

struct ClockJump {
    Micros at; ///< In true time.
    Micros by;
};

/// A time in which a side does nothing.
struct Halt {
    Micros from{};
    Micros length{};

    [[nodiscard]] bool holds(Micros time) const { return time >= from && time < from + length; }
};

struct ClockScript {
    Micros length = 40s;
    std::vector<ClockJump> serverJumps{};
    std::vector<ClockJump> clientJumps{};
    Halt serverHalt{}; ///< It does not make up the ticks that it misses.
    Halt clientHalt{};
    /// A packet's delay by its direction and when it left; nothing if it is lost.
    std::function<std::optional<Micros>(Direction, Micros)> delay = [](Direction, Micros) {
        return 30ms;
    };
    bool packets = true; ///< Without them, the sides share ticks and inputs.
    double clientPace = 1;
};

/// The server ticks at 50 Hz, and the client draws and sends at 50 Hz.
struct ClockMatch {
    struct Played {
        SideInfo info;
        std::vector<Record> records;
        std::vector<Micros> trueTimes;

        /// The index of the first record from a true time on.
        [[nodiscard]] std::size_t indexAt(Micros time) const;
        void setTime(std::size_t index, Time time);
        void write(const std::filesystem::path& file) const;
        /// The largest error of a record's time in a match, counted from that of the tenth record.
        [[nodiscard]] Micros errorIn(const recorder::Match& match,
                                     const recorder::Side& side) const;
    };

    explicit ClockMatch(const ClockScript& script);

    /// Writes server.syncdb and client.syncdb.
    [[nodiscard]] recorder::Match open(const std::filesystem::path& folder) const;

    Played server;
    Played client;
};

} // namespace syncscope::test
