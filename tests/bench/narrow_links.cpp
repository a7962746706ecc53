// Rate control on narrow links. Client 1 of the sample game plays on the link, and the others on
// broadband. Every figure comes from the records of both ends, stamped with the true time.

#include "bench/moba_match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace syncscope::bench {
namespace {

struct PacketTrip {
    double sent = 0;
    double bytes = 0;
    std::optional<double> arrived;
};

/// What happened between the server and client 1. Times are in seconds.
struct LinkLog {
    std::array<std::map<std::int64_t, PacketTrip>, 2> trips; ///< Down and up, by sequence.
    std::vector<double> snapshots;
    std::vector<std::pair<double, bool>> frames; ///< And whether each starved.
    std::vector<std::pair<double, bool>> inputs; ///< And whether each was missing at its tick.
    std::map<EventId, double> eventsEmitted;
    std::set<EventId> eventsSent;
    std::map<EventId, int> eventsShown;
    std::vector<double> eventDelays;
    int connections = 0;
};

class LinkTap final : public Tap {
public:
    LinkTap(LinkLog& log, bool onServer, std::function<double()> now)
        : log_(log), onServer_(onServer), now_(std::move(now)) {}

    void record(const Record& record) noexcept override {
        std::visit([this](const auto& each) { note(each); }, record);
    }

private:
    static constexpr ClientId kWatched{1};

    void note(const auto& /*other*/) {}
    void note(const Packet& packet) {
        if (packet.client != kWatched || !packet.sequence) {
            return;
        }
        PacketTrip& trip =
            log_.trips[packet.direction == Direction::Down ? 0 : 1][packet.sequence->value];
        if (packet.fate == Fate::Sent) {
            trip = {now_(), static_cast<double>(packet.bytes)};
            log_.eventsSent.insert(packet.events.begin(), packet.events.end());
        } else if (!trip.arrived) {
            trip.arrived = now_();
        }
    }
    void note(const Snapshot& snapshot) {
        if (snapshot.outcome == SnapshotOutcome::Applied && snapshot.part == 0) {
            log_.snapshots.push_back(now_());
        }
    }
    void note(const Frame& frame) {
        log_.frames.emplace_back(now_(), frame.bufferDepth < Micros{});
    }
    void note(const IntentApplied& input) {
        if (input.client == kWatched && input.source != IntentSource::Late) {
            log_.inputs.emplace_back(now_(), input.source != IntentSource::Own);
        }
    }
    void note(const Event& event) {
        if (onServer_) {
            log_.eventsEmitted[event.id] = now_();
        } else {
            ++log_.eventsShown[event.id];
            log_.eventDelays.push_back(now_() - log_.eventsEmitted[event.id]);
        }
    }
    void note(const Connection& connection) {
        log_.connections += !onServer_ && connection.change == ConnectionChange::Connected ? 1 : 0;
    }

    LinkLog& log_;
    bool onServer_;
    std::function<double()> now_;
};

LinkLog playOnLink(moba::MatchOptions options, const std::string& link) {
    options.links.assign(options.world.players, "broadband");
    options.links[0] = link;
    LinkLog log;
    moba::Network* network = nullptr;
    const auto now = [&network] { return network != nullptr ? toSeconds(network->now()) : 0; };
    LinkTap server(log, true, now);
    LinkTap client(log, false, now);
    const auto match = moba::setUpMatch(options, [&](const SideInfo& side) -> Tap* {
        return side.client == kNoClient ? &server : side.client.value == 1 ? &client : nullptr;
    });
    network = &match->network();
    match->run(fromSeconds(options.seconds));
    return log;
}

double kilobytesPerSecond(const LinkLog& log, std::size_t direction, double from, double to) {
    double bytes = 0;
    for (const auto& [sequence, trip] : log.trips[direction]) {
        bytes += trip.sent >= from && trip.sent < to ? trip.bytes : 0;
    }
    return bytes / 1000 / (to - from);
}

/// The longest trip down plus the longest up, of the packets sent in that time, in ms.
double longestRoundTrip(const LinkLog& log, double from, double to) {
    double sum = 0;
    for (const auto& trips : log.trips) {
        double longest = 0;
        for (const auto& [sequence, trip] : trips) {
            if (trip.sent >= from && trip.sent < to && trip.arrived) {
                longest = std::max(longest, *trip.arrived - trip.sent);
            }
        }
        sum += longest;
    }
    return 1000 * sum;
}

double medianRoundTrip(const LinkLog& log, double from, double to) {
    double sum = 0;
    for (const auto& trips : log.trips) {
        std::vector<double> delays;
        for (const auto& [sequence, trip] : trips) {
            if (trip.sent >= from && trip.sent < to && trip.arrived) {
                delays.push_back(*trip.arrived - trip.sent);
            }
        }
        sum += quantile(delays, 0.5);
    }
    return 1000 * sum;
}

double percentTrue(const std::vector<std::pair<double, bool>>& samples, double from) {
    std::vector<double> values;
    for (const auto& [time, holds] : samples) {
        if (time >= from) {
            values.push_back(holds ? 100 : 0);
        }
    }
    return mean(values);
}

/// Returns whether every event came once. Those of the last 5 s may still be on their way.
bool printLink(const std::string& name, const LinkLog& log, double seconds) {
    constexpr double kSettled = 10;
    int wrong = 0;
    for (const EventId id : log.eventsSent) {
        const int shown = log.eventsShown.contains(id) ? log.eventsShown.at(id) : 0;
        wrong += shown > 1 || (shown == 0 && log.eventsEmitted.at(id) < seconds - 5) ? 1 : 0;
    }
    const double half = (kSettled + seconds) / 2;
    fmt::print("{:<30}{:>6.2f}{:>6.2f}{:>7.1f}{:>7.0f}{:>7.0f}{:>8.0f}{:>9.1f}{:>7.1f}{:>8}{:>7}{:>"
               "8.2f}\n",
               name, kilobytesPerSecond(log, 0, kSettled, seconds),
               kilobytesPerSecond(log, 1, kSettled, seconds),
               static_cast<double>(log.snapshots.size()) / seconds,
               medianRoundTrip(log, kSettled, half), medianRoundTrip(log, half, seconds),
               longestRoundTrip(log, kSettled, seconds), percentTrue(log.frames, 0),
               percentTrue(log.inputs, kSettled), log.eventsShown.size(), wrong,
               quantile(log.eventDelays, 0.99));
    return wrong == 0 && log.connections == 1;
}

/// The longest time in which nothing arrived in one of the directions, after the first 12 s.
std::pair<double, double> longestSilence(const LinkLog& log) {
    std::pair<double, double> longest;
    for (const auto& trips : log.trips) {
        double last = 12;
        for (const auto& [sequence, trip] : trips) {
            const double arrived = trip.arrived.value_or(0);
            if (arrived - last > longest.second - longest.first) {
                longest = {last, arrived};
            }
            last = std::max(last, arrived);
        }
    }
    return longest;
}

void printOutage(const LinkLog& log) {
    const auto [start, end] = longestSilence(log);
    if (end - start < 1.9) {
        return;
    }
    constexpr double kBefore = 10;
    constexpr double kStep = 0.05;
    constexpr double kTransit = 0.025; // The link returns this long before the first arrival.
    std::array<double, 2> most{};
    for (int step = 0; step == 0 || start + 2 + step * kStep <= end; ++step) {
        const double from = end - 1 - step * kStep - kTransit;
        for (const std::size_t direction : {0, 1}) {
            most[direction] =
                std::max(most[direction], kilobytesPerSecond(log, direction, from, from + 1));
        }
    }
    // It has recovered once a whole second is within 10% of the longest round trip before.
    const double usual = longestRoundTrip(log, start - kBefore, start - 1);
    double waited = 0;
    for (; waited < 40; waited += kStep) {
        const double longest = longestRoundTrip(log, end + waited, end + waited + 1);
        if (longest > 0 && longest <= 1.1 * usual) {
            break;
        }
    }
    fmt::print(
        "    {:.1f} s outage: most in a second after its first {:.2f} down and {:.2f} up, steady "
        "{:.2f} and {:.2f}; round trip as before after {:.2f} s\n",
        end - start, most[0], most[1], kilobytesPerSecond(log, 0, start - kBefore, start),
        kilobytesPerSecond(log, 1, start - kBefore, start), waited);
}

/// A capacity trace that lets 1,500 B through at each interval, except from 30 s to `pauseEndMs`.
std::string burstLink(int intervalMs, int pauseEndMs = 0) {
    const auto file = scratchFolder() / fmt::format("bursts-{}-{}.txt", intervalMs, pauseEndMs);
    std::ofstream out(file);
    for (int time = intervalMs; time <= 600'000; time += intervalMs) {
        if (time <= 30'000 || time >= pauseEndMs) {
            out << time << '\n';
        }
    }
    return file.string() + ",rtt=50";
}

bool runNarrowLinks(const Arguments& arguments) {
    struct Case {
        std::string name;
        std::string link;
    };
    std::vector<Case> cases{
        {"6 kB/s in bursts", burstLink(250)},
        {"  pausing for 2 s", burstLink(250, 32'000)},
        {"  pausing for 8 s", burstLink(250, 38'000)},
        {"  losing all for 2 s", burstLink(250) + ",outage=30+2"},
        {"broadband, losing all for 8 s", "broadband,outage=30+8"},
        {"2 kB/s in bursts", burstLink(750)},
        {"2 kB/s", "rate=2,rtt=50"},
        {"2 kB/s, queue of 1 kB", "rate=2,queue=1,rtt=50"},
        {"mobile", "mobile"},
    };
    if (const auto trace = realData("links/lte-driving.down")) {
        cases.push_back({"LTE while driving", trace->string() + ",rtt=50"});
        cases.push_back({"  from its 60th second", trace->string() + ",rtt=50,start=60"});
    } else {
        fmt::print("There is no real capacity trace here, so LTE is skipped.\n");
    }
    if (const auto link = arguments.text("--link")) {
        cases = {{"the given link", *link}};
    }
    moba::MatchOptions options = matchOptionsOf(arguments, 80);
    options.seconds = std::max(options.seconds, 50.0);

    fmt::print("{:<30}{:>12}{:>7}{:>22}{:>9}{:>7}{:>23}\n", "", "kB/s", "snap-", "round trip, ms",
               "starved", "late", "events");
    fmt::print("{:<30}{:>6}{:>6}{:>7}{:>7}{:>7}{:>8}{:>9}{:>7}{:>8}{:>7}{:>8}\n", "", "down", "up",
               "shots", "first", "then", "most", "%", "%", "shown", "wrong", "p99, s");
    bool right = true;
    for (const Case& each : cases) {
        const LinkLog log = playOnLink(options, each.link);
        right = printLink(each.name, log, options.seconds) && right;
        printOutage(log);
    }
    fmt::print(
        "Targets: in an outage, at most the steady rate. After the 2 s pause, the round trip "
        "as before\nwithin 3 s, and under 8% of frames starved. On 6 kB/s in bursts, at most "
        "1% of input late.\nOn 2 kB/s, a round trip that does not grow, and no event wrong.\n");
    return right;
}

} // namespace

SYNCSCOPE_BENCHMARK(narrow_links, "rate control on narrow links and through outages",
                    "[--seconds N] [--seed S] [--players N] [--link LINK]", InAll::Yes,
                    runNarrowLinks)

} // namespace syncscope::bench
