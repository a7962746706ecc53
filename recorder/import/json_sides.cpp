#include "import/json_sides.hpp"

#include "import/importers.hpp"
#include "jsonl/line_kinds.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/namer.hpp>

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace syncscope::recorder {
namespace {

/// A whole number if the measurement is that near to one, and else four digits.
double roundedTickRate(double rate) {
    const double scale = std::pow(10, 3 - std::floor(std::log10(rate)));
    return std::abs(rate - std::round(rate)) <= 0.005 * rate ? std::round(rate)
                                                             : std::round(rate * scale) / scale;
}

std::vector<std::string> namesInSet(RecordSet kinds) {
    std::vector<std::string> names;
    for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
        if (kinds.has(static_cast<RecordKind>(kind))) {
            names.push_back(namesOf(RecordKind())[kind]);
        }
    }
    return names;
}

class SideSettler {
public:
    SideSettler(std::deque<LoggedSide>& sides, const ImportOptions& options)
        : sides_(sides), options_(options) {}

    std::vector<std::string> settle(const GameSurvey& game) {
        const std::string matchId = commonMatchId();
        const std::optional<double> knownRate = givenTickRate();
        for (LoggedSide& side : sides_) {
            side.json.info = side.match.piece.info;
            SideInfo& info = side.json.info;
            info.matchId = info.matchId.empty() ? matchId : info.matchId;
            info.buildLabel = info.buildLabel.empty() ? options_.buildLabel : info.buildLabel;
            settleRole(side);
            settleClient(side);
            settleTicks(side);
            settleTimeUnit(side, knownRate);
            settleSupplies(side);
        }
        const double rate = knownRate ? *knownRate : measuredTickRate();
        for (LoggedSide& side : sides_) {
            describe(side, game, rate);
        }
        // Sides share their description, and so what is said of it.
        std::set<std::string> said;
        std::erase_if(notes_, [&](const std::string& note) { return !said.insert(note).second; });
        return notes_;
    }

private:
    [[noreturn]] static void fail(const LoggedSide& side, std::string_view cause) {
        throw Error(fmt::format("{}, line {}: {}", side.input, side.line, cause));
    }

    void note(const LoggedSide& side, std::string_view assumption) {
        notes_.push_back(fmt::format(
            "{}{}: {}", side.input,
            side.label.empty() ? "" : fmt::format(", side {}", excerpt(side.label)), assumption));
    }

    std::string commonMatchId() {
        for (const LoggedSide& side : sides_) {
            const std::string& id = side.match.piece.info.matchId;
            if (!id.empty() && !options_.matchId.empty() && id != options_.matchId) {
                throw UsageError(
                    fmt::format("{} has the match id '{}', and --match-id gives another",
                                side.input, excerpt(id)));
            }
            if (!id.empty()) {
                return id;
            }
        }
        if (!options_.matchId.empty()) {
            return options_.matchId;
        }
        if (!options_.matchId.empty()) {
            return options_.matchId;
        }
        notes_.emplace_back("made up a match id; to join this with other recordings, give each the "
                            "same --match-id");
        return newMatchId(sides_.front().stem);
    }

    void settleRole(LoggedSide& side) {
        if (side.match.hasRole) {
            return;
        }
        const auto atServer = side.survey.recordOnlyAt(SideRole::Server);
        const auto atClient = side.survey.recordOnlyAt(SideRole::Client);
        if (atServer && atClient) {
            fail(side, fmt::format(R"(it has both a server's {} and a client's {}; add )"
                                   R"("side":"server" or "side":"client1" to each line)",
                                   nameOf(*atServer), nameOf(*atClient)));
        }
        const auto byLabel = side.match.client || (!atServer && !options_.client.empty())
                                 ? SideRole::Client
                                 : roleOfLabel(side.label);
        const auto role = atServer ? SideRole::Server : atClient ? SideRole::Client : byLabel;
        if (!role && sides_.size() > 1) {
            fail(side, R"(nothing says whose records these are; put {"record":"match",)"
                       R"("role":"server"} or {"record":"match","role":"client"} before them)");
        }
        side.json.info.role = role.value_or(SideRole::Server);
        if (side.json.info.role == SideRole::Client) {
            return;
        }
        if (!byLabel && (!role || side.hasUnnamedState)) {
            if (std::exchange(hasAssumedServer_, true)) {
                fail(side, R"(a second side does not say whose state it has; add "record":)"
                           R"("predicted_state", "received_state" or "frame" to a client's lines)");
            }
            note(side, R"(assumed that this is the server's log; a client's starts with )"
                       R"({"record":"match","role":"client"})");
        }
    }

    void settleClient(LoggedSide& side) {
        SideInfo& info = side.json.info;
        if (info.role != SideRole::Client || side.match.client || side.match.isExported) {
            return;
        }
        const std::vector<std::string>& clients = side.survey.clients();
        if (clients.size() > 1) {
            fail(side, fmt::format("one side has records of the clients '{}' and '{}'; give each "
                                   "client's lines a 'side' of their own",
                                   excerpt(clients[0]), excerpt(clients[1])));
        }
        side.json.learnsClient = true;
        side.match.client = !clients.empty()           ? clients.front()
                            : !options_.client.empty() ? options_.client
                            : side.label.empty()       ? side.stem
                                                       : side.label;
        info.client = {
            static_cast<std::uint32_t>(keyOfName(NameSubject::Client, *side.match.client))};
        if (clients.empty() && options_.client.empty()) {
            note(side, fmt::format("called the client '{}'; if the server has an id for it, give "
                                   "that in 'client'",
                                   excerpt(*side.match.client)));
        }
    }

    void settleTicks(LoggedSide& side) {
        if (!side.match.hasTickSource && !side.match.isExported && side.survey.lacksTicks()) {
            side.json.info.tickSource = TickSource::None;
            note(side, "no record has a tick, so ticks will be worked out from times and values");
        }
    }

    void settleTimeUnit(LoggedSide& side, std::optional<double> rate) {
        const auto count = side.survey.firstCount();
        if (!count) {
            return;
        }
        const auto pace = side.survey.pace();
        const bool countsServerTicks =
            pace && pace->isOfTicks && side.json.info.tickSource == TickSource::Server;
        const auto unit = inferTimeUnit(pace ? std::optional(pace->timePerStep) : std::nullopt,
                                        countsServerTicks ? rate : std::nullopt, *count);
        const std::string member = excerpt(side.survey.countMember());
        if (!unit) {
            fail(side, fmt::format("the unit of '{}' is not clear; rename it to time_s, time_ms or "
                                   "time_us, or say which it is with --map time_ms={}",
                                   member, member));
        }
        side.timeUnit = *unit;
        note(side, fmt::format("assumed that '{}' is in {}; time_s, time_ms and time_us leave no "
                               "doubt",
                               member, timeUnitName(*unit)));
    }

    void settleSupplies(LoggedSide& side) {
        if (side.match.hasSupplies) {
            return;
        }
        const RecordSet supplies = side.survey.supplies(sides_.size() == 1);
        side.json.info.supplies = supplies;
        const auto others = namesInSet({side.survey.seen().bits & ~supplies.bits});
        if (supplies != RecordSet()) {
            note(side, fmt::format("assumed that every record of these kinds is logged: {}",
                                   joined(namesInSet(supplies))));
        }
        if (!others.empty()) {
            note(side, fmt::format("nothing will be concluded from a missing {} record; if every "
                                   "one is logged, list the kind in the match line's 'supplies'",
                                   joined(others, " or ")));
        }
    }

    [[nodiscard]] std::optional<double> givenTickRate() const {
        const auto side = std::ranges::find_if(sides_, [](const LoggedSide& each) {
            return each.match.hasTickRate || each.match.isExported;
        });
        if (side == sides_.end()) {
            return options_.tickRate;
        }
        const double rate = side->match.piece.info.description.tickRate;
        if (options_.tickRate && *options_.tickRate != rate) {
            throw UsageError(
                fmt::format("{} has the tick rate {}; leave out --tick-rate", side->input, rate));
        }
        return rate;
    }

    /// The server's ticks are the best measure, and a client's frames the worst.
    double measuredTickRate() {
        const LoggedSide* best = nullptr;
        int bestRank = -1;
        for (const LoggedSide& side : sides_) {
            const auto pace = side.survey.pace();
            const bool ofServerTicks =
                pace && pace->isOfTicks && side.json.info.tickSource == TickSource::Server;
            const int rank =
                (ofServerTicks ? 2 : 0) + (side.json.info.role == SideRole::Server ? 1 : 0);
            if (pace && rank > bestRank) {
                best = &side;
                bestRank = rank;
            }
        }
        if (best == nullptr) {
            return defaultTickRate();
        }
        const double rate =
            roundedTickRate(1e6 / (best->survey.pace()->timePerStep * best->timeUnit));
        if (!(rate > 0 && rate <= kMaxTickRate)) {
            fail(*best, fmt::format("its times give {} ticks a second; check their unit, or give "
                                    "--tick-rate",
                                    rate));
        }
        notes_.push_back(fmt::format("assumed {} ticks a second, from the times of {}; --tick-rate "
                                     "sets it",
                                     rate, best->input));
        return rate;
    }

    double defaultTickRate() {
        const double rate = Description().tickRate;
        for (const LoggedSide& side : sides_) {
            if (!side.survey.empty() && !side.survey.hasTimes()) {
                fail(side, "its records have no time; add time_us, time_ms or time_s, or give "
                           "--tick-rate if they have ticks");
            }
            if ((side.survey.seen().bits & kStateKinds.bits) != 0) {
                notes_.push_back(fmt::format("assumed {} ticks a second, as the log is too short "
                                             "to tell; --tick-rate sets it",
                                             rate));
            }
        }
        return rate;
    }

    void describe(LoggedSide& side, const GameSurvey& survey, double rate) {
        const auto described = std::ranges::find_if(
            sides_, [](const LoggedSide& each) { return each.match.hasDescription; });
        Description& game = side.json.info.description;
        if (!side.match.hasDescription && described != sides_.end()) {
            game = described->match.piece.info.description;
        }
        game.tickRate = side.match.hasTickRate ? game.tickRate : rate;
        if (side.match.isExported) {
            return;
        }
        survey.complete(side.json, {options_.unit, options_.yawInRadians}, notes_);
        if (game.map.up != Axis::Z || std::ranges::count(side.json.inferred, &game.kinds) == 0) {
            return;
        }
        game.map.up = options_.up;
        if (game.name.empty() && !game.kinds.empty()) {
            game.name = sides_.front().stem;
        }
        if (options_.up == Axis::Z && std::ranges::any_of(game.kinds, [&](const Layout& kind) {
                return kind.findSlot(Role::PositionZ).has_value();
            })) {
            notes_.emplace_back("assumed that z points up; if y does, give --up y");
        }
    }

    std::deque<LoggedSide>& sides_;
    const ImportOptions& options_;
    std::vector<std::string> notes_;
    bool hasAssumedServer_ = false;
};

} // namespace

std::optional<SideRole> roleOfLabel(std::string_view label) {
    const std::string word = lowerCase(label);
    return word == "server"             ? SideRole::Server
           : word.starts_with("client") ? std::optional(SideRole::Client)
                                        : std::nullopt;
}

std::vector<std::string> settleSides(std::deque<LoggedSide>& sides, const GameSurvey& game,
                                     const ImportOptions& options) {
    return SideSettler(sides, options).settle(game);
}

} // namespace syncscope::recorder
