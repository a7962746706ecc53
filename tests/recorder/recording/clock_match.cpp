#include "clock_match.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <map>

namespace syncscope::test {
namespace {

using Agenda = std::multimap<Micros, Record>;

void stampAgenda(const Agenda& agenda, Micros offset, double pace,
                 const std::vector<ClockJump>& jumps, ClockMatch::Played& side) {
    side.info.description.tickRate = 50;
    for (const auto& [when, record] : agenda) {
        Time time(offset + fromSeconds(toSeconds(when) * pace));
        for (const ClockJump& jump : jumps) {
            time += when >= jump.at ? jump.by : 0s;
        }
        side.records.push_back(record);
        side.trueTimes.push_back(when);
        side.setTime(side.records.size() - 1, time);
    }
}

} // namespace

ClockMatch::ClockMatch(const ClockScript& script)
    : server{kiteServer(), {}, {}}, client{kiteClient(1), {}, {}} {
    const ClientId id{1};
    Agenda onServer{{0s, Connection{.client = id}}};
    Agenda onClient{{0s, Connection{.client = id}}};
    const auto send = [&](Direction direction, Micros now, std::int64_t number, Record content) {
        const bool down = direction == Direction::Down;
        Packet packet{.client = id, .direction = direction, .sequence = PacketSeq{number}};
        const auto report = [&](Agenda& agenda, Micros when) {
            if (script.packets) {
                agenda.emplace(when, packet);
            }
            agenda.emplace(when, content);
        };
        report(down ? onServer : onClient, now);
        packet.fate = Fate::Accepted;
        const Halt& halt = down ? script.clientHalt : script.serverHalt;
        if (const auto delay = script.delay(direction, now)) {
            report(down ? onClient : onServer,
                   halt.holds(now + *delay) ? halt.from + halt.length : now + *delay);
        }
    };
    std::int64_t tick = 0;
    std::int64_t input = 0;
    for (Micros now = 0s; now < script.length; now += 20ms) {
        if (!script.serverHalt.holds(now)) {
            onServer.emplace(now, TickTiming{.tick = {++tick}});
            send(Direction::Down, now, tick, Snapshot{.client = id, .tick = {tick}});
        }
        if (!script.clientHalt.holds(now + 7ms)) {
            onClient.emplace(now + 7ms, Frame{.client = id});
            ++input;
            send(Direction::Up, now + 7ms, input, Intent{.client = id, .sequence = {input}});
        }
    }
    stampAgenda(onServer, 1000s, 1, script.serverJumps, server);
    stampAgenda(onClient, 3h + 300ms, script.clientPace, script.clientJumps, client);
}

std::size_t ClockMatch::Played::indexAt(Micros time) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(trueTimes, time) - trueTimes.begin());
}

void ClockMatch::Played::setTime(std::size_t index, Time time) {
    std::visit([&](auto& each) { each.time = time; }, records.at(index));
}

void ClockMatch::Played::write(const std::filesystem::path& file) const {
    recorder::RecordingWriter writer(file);
    writer.addPiece({.info = info});
    for (const Record& record : records) {
        writer.append(0, record);
    }
    writer.finish();
}

Micros ClockMatch::Played::errorIn(const recorder::Match& match, const recorder::Side& side) const {
    std::vector<Micros> errors;
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        const RecordLog log = match.read(side.id, slice);
        for (const Record& record : log.records()) {
            errors.push_back(timeOf(record).time_since_epoch() - trueTimes.at(orderOf(record)));
        }
    }
    const auto [least, most] = std::ranges::minmax(errors);
    return std::max(most - errors.at(10), errors.at(10) - least);
}

recorder::Match ClockMatch::open(const std::filesystem::path& folder) const {
    server.write(folder / "server.syncdb");
    client.write(folder / "client.syncdb");
    return recorder::Match::open(folder);
}

} // namespace syncscope::test
