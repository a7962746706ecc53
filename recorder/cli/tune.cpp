#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/json_members.hpp"
#include "cli/name_output.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/analysis/tuning.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::cli {
namespace {

using namespace recorder;

/// A table for people lists about this many delays, and the recommended one.
constexpr std::size_t kDelaysListed = 12;

std::string figureText(std::optional<double> figure, int decimals) {
    return figure ? fmt::format("{:.{}f}", *figure, decimals) : "";
}

void writeCurve(JsonWriter& json, const TuningCurve& curve) {
    json.member("frames", curve.frames);
    json.member("transit_ms", toMillis(curve.transit));
    json.member("recorded_starved_share", curve.recordedStarvedShare);
    json.member("recommended_ms", millisOrNull(curve.recommended));
    json.key("points").objects(curve.points, [&](const TuningPoint& point) {
        json.member("delay_ms", toMillis(point.delay));
        json.member("starved_share", point.starvedShare);
        json.member("interpolation_error", point.interpolationError);
        json.member("view_delay_ms", toMillis(point.viewDelay));
        json.member("view_skew_ms", millisOrNull(point.viewSkew));
    });
}

std::string tuningAsJson(const Names& names, const Tuning& tuning, const TuningOptions& options) {
    JsonWriter json;
    json.object([&] {
        json.member("counted_from", options.basis == DelayBasis::Transit ? "transit" : "server");
        json.member("goal_starved_share", options.goal);
        json.member("unit", tuning.unit);
        json.key("overall").object([&] { writeCurve(json, tuning.overall); });
        json.key("clients").objects(tuning.clients, [&](const TuningCurve& curve) {
            writeClient(json, "client", names, curve.client);
            writeCurve(json, curve);
        });
        json.key("notes").values(tuning.notes);
    });
    return json.text();
}

std::string tuningAsCsv(const Names& names, const Tuning& tuning) {
    Table table{{{"client"},
                 {"delay_ms"},
                 {"starved_share"},
                 {"interpolation_error"},
                 {"view_delay_ms"},
                 {"view_skew_ms"},
                 {"client_name"}}};
    const auto addCurve = [&](const TuningCurve& curve) {
        for (const TuningPoint& point : curve.points) {
            table.rows.push_back(
                {curve.client == kNoClient ? "all" : std::to_string(curve.client.value),
                 fmt::format("{}", toMillis(point.delay)), figureText(point.starvedShare, 6),
                 figureText(point.interpolationError, 6), figureText(toMillis(point.viewDelay), 1),
                 figureText(millisOrNull(point.viewSkew), 1), nameOrNothing(names, curve.client)});
        }
    };
    addCurve(tuning.overall);
    std::ranges::for_each(tuning.clients, addCurve);
    return toCsv(table);
}

std::string tuningAsText(const Names& names, const Tuning& tuning, const TuningOptions& options) {
    const TuningCurve& overall = tuning.overall;
    const std::string basis = options.basis == DelayBasis::Transit
                                  ? "on top of each client's median transit time"
                                  : "behind the server's clock";
    std::string text =
        overall.recommended
            ? fmt::format("Recommended: {:g} ms {}.\nIt is the shortest interpolation delay at "
                          "which at most {:g}% of frames are starved.\n\n",
                          toMillis(*overall.recommended), basis, 100 * options.goal)
            : fmt::format("No delay up to {:g} ms {} keeps starved frames to {:g}% or less.\n\n",
                          toMillis(options.longest), basis, 100 * options.goal);

    const std::string errorHeading = "Interpolation error " + tuning.unit;
    Table delays{{{"Delay ms", Align::Right},
                  {"Starved %", Align::Right},
                  {errorHeading, Align::Right},
                  {"View delay ms", Align::Right},
                  {"View skew ms", Align::Right},
                  {""}}};
    const std::size_t stride = std::max<std::size_t>(1, overall.points.size() / kDelaysListed);
    for (std::size_t index = 0; index < overall.points.size(); ++index) {
        const TuningPoint& point = overall.points[index];
        if (index % stride == 0 || point.delay == overall.recommended) {
            delays.rows.push_back({fmt::format("{:g}", toMillis(point.delay)),
                                   figureText(100 * point.starvedShare, 2),
                                   figureText(point.interpolationError, 4),
                                   figureText(toMillis(point.viewDelay), 0),
                                   figureText(millisOrNull(point.viewSkew), 0),
                                   point.delay == overall.recommended ? "recommended" : ""});
        }
    }

    Table clients{{{"Client", Align::Right},
                   {"Transit ms", Align::Right},
                   {"Starved % as played", Align::Right},
                   {"Its own best ms", Align::Right},
                   {"Starved % there", Align::Right},
                   {errorHeading, Align::Right}}};
    for (const TuningCurve& curve : tuning.clients) {
        const TuningPoint& best =
            *std::ranges::find(curve.points, curve.recommended.value_or(curve.points.back().delay),
                               &TuningPoint::delay);
        clients.rows.push_back(
            {names.of(curve.client), figureText(toMillis(curve.transit), 0),
             curve.recordedStarvedShare ? figureText(100 * *curve.recordedStarvedShare, 2) : "",
             fmt::format("{}{:g}", curve.recommended ? "" : "over ", toMillis(best.delay)),
             figureText(100 * best.starvedShare, 2), figureText(best.interpolationError, 4)});
    }
    text += toText(delays) + "\n" + toText(clients);
    for (const std::string& note : tuning.notes) {
        text += fmt::format("\nNote: {}\n", printable(note));
    }
    return text;
}

Micros millisAsked(const Arguments& arguments, std::string_view option, Micros otherwise) {
    constexpr double kMostMillis = 10'000;
    const double millis = arguments.number(option).value_or(toMillis(otherwise));
    if (millis < 0 || millis > kMostMillis) {
        throw UsageError(fmt::format("{} takes 0 to {} ms", option, kMostMillis));
    }
    return fromSeconds(millis / 1000);
}

Outcome runTune(const Arguments& arguments) {
    const Format format = arguments.format();
    TuningOptions options;
    options.basis =
        static_cast<DelayBasis>(arguments.choice("--from", {"transit", "server"}).value_or(0));
    options.longest = millisAsked(arguments, "--max", options.longest);
    options.step = millisAsked(arguments, "--step", options.step);
    options.goal = arguments.number("--goal").value_or(100 * options.goal) / 100;

    const Match match = arguments.round(openMatch(arguments.recordings()));
    options.clients = arguments.clients(match);
    const auto range = arguments.range(match);
    options.ticks = arguments.ticks(match);
    options.time = options.ticks ? std::nullopt : range;
    options.progress = showProgress("Replaying");
    const Tuning tuning = tune(match, options);
    print(format == Format::Json  ? tuningAsJson(match.names(), tuning, options)
          : format == Format::Csv ? tuningAsCsv(match.names(), tuning)
                                  : tuningAsText(match.names(), tuning, options));
    return outcomeOf(match);
}

} // namespace

SYNCSCOPE_COMMAND(
    tune,
    {.summary = "Replay the recorded snapshot arrivals to find the shortest interpolation delay "
                "that is enough",
     .options = {kFormatOption,
                 kClientsOption,
                 kRoundOption,
                 kTicksOption,
                 kSecondsOption,
                 {"--goal", "PERCENT",
                  "The percentage of frames that may find the jitter buffer empty (default 1)"},
                 {"--from", "BASIS",
                  "transit (the default) counts delays on top of each client's transit time; "
                  "server counts them from the server's clock"},
                 {"--max", "MS", "The longest delay to try (default 300)"},
                 {"--step", "MS", "The step between the delays to try (default 5)"}},
     .examples = "  syncscope tune match.syncdb --goal 0.5\n"
                 "  syncscope tune match.syncdb --from server --format csv",
     .run = runTune})

} // namespace syncscope::cli
