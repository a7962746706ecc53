#include "report/figures.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// The rows of a breakdown under one group; the rest are summed.
constexpr std::size_t kMostRowsInGroup = 12;
constexpr std::size_t kMostFieldsOfKind = 8;

void addRateRow(Table& table, const std::string& who, Direction direction, const Traffic& traffic) {
    const std::optional<Spread>& rate = traffic.rate;
    table.rows.push_back(
        {who, wayOf(direction, traffic), asKilobytes(pick(rate, &Spread::mean)),
         asKilobytes(pick(rate, &Spread::p50)), asKilobytes(pick(rate, &Spread::p95)),
         asKilobytes(pick(rate, &Spread::p99)), asKilobytes(pick(rate, &Spread::peak)),
         rate ? withDecimals(traffic.packetsPerSecond, 1) : "-",
         withDecimals(pick(traffic.packetBytes, &Spread::mean), 0),
         withDecimals(pick(traffic.packetBytes, &Spread::peak), 0),
         rate ? withDecimals(megabytesPerHour(rate->mean), 1) : "-", withThousands(traffic.bytes)});
}

/// A line of the breakdown, with the lines that make it up.
struct Share {
    std::string name;
    std::uint64_t bytes = 0;
    std::vector<Share> inner;

    Share& add(const std::string& innerName, std::uint64_t more) {
        auto found = std::ranges::find(inner, innerName, &Share::name);
        if (found == inner.end()) {
            found = inner.insert(found, Share{innerName});
        }
        found->bytes += more;
        return *found;
    }
};

void addShareRows(Table& table, const Report& report, Direction direction, Share share,
                  std::size_t depth) {
    std::ranges::stable_sort(share.inner, std::greater(), &Share::bytes);
    const std::size_t most = depth == 2 ? kMostFieldsOfKind : kMostRowsInGroup;
    if (share.inner.size() > most + 1) {
        Share others{fmt::format("{} others", share.inner.size() - most)};
        for (const Share& each : std::span(share.inner).subspan(most)) {
            others.bytes += each.bytes;
        }
        share.inner.resize(most);
        share.inner.push_back(others);
    }
    for (const Share& each : share.inner) {
        table.rows.push_back(
            {std::string(2 * depth, ' ') + each.name, withThousands(each.bytes),
             asPercent(percentOf(static_cast<double>(each.bytes),
                                 static_cast<double>(report.server[direction].bytes))),
             withDecimals(report.rateOf(direction, each.bytes), 1)});
        const bool repeatsItself = depth == 0 && each.inner.size() == 1 &&
                                   each.inner[0].inner.empty() &&
                                   each.inner[0].name.find(' ') == std::string::npos;
        const bool isSlight = depth > 0 && 100 * each.bytes < report.server[direction].bytes;
        if (!repeatsItself && !isSlight) {
            addShareRows(table, report, direction, each, depth + 1);
        }
    }
}

Table breakdownTable(const Report& report, Direction direction) {
    Share all;
    for (const PartBytes& part : report.parts) {
        if (part.direction == direction && part.bytes > 0) {
            Share& group = all.add(std::string(groupName(part.group)), part.bytes);
            (part.kind.empty() ? group : group.add("kind " + part.kind, part.bytes))
                .add(part.name, part.bytes);
        }
    }
    Table table = figureTable(
        1, {direction == Direction::Down ? "Down" : "Up", "Bytes", "Share", "B/s per client"});
    addShareRows(table, report, direction, all, 0);
    const std::uint64_t total = report.server[direction].bytes;
    table.rows.push_back({"Total", withThousands(total), "100.0%",
                          withDecimals(report.rateOf(direction, total), 1)});
    return table;
}

} // namespace

void addRates(Document& document, const Report& report) {
    Table table = figureTable(2, {"Client", "Way", "Mean", "p50", "p95", "p99", "Peak", "Packets/s",
                                  "Mean B", "Max B", "MB/h", "Bytes"});
    for (const Direction direction : kDirections) {
        for (const ClientReport& client : report.clients) {
            if (report.matches.empty()) {
                addRateRow(table, labelOf(client), direction, client.traffic[direction]);
            }
        }
        addRateRow(table, "Per client", direction, report.perClient[direction]);
        addRateRow(table, "Server total", direction, report.server[direction]);
    }
    const bool anyBound = report.server.down.lowerBound || report.server.up.lowerBound;
    std::string note =
        "Rates are in kB/s over one-second windows; Mean B and Max B are packet sizes. "
        "\"Per client\" pools the seconds of all clients.";
    note += anyBound ? " * A lower bound: bytes received." : "";
    document.addHeading("Rates");
    document.add(std::move(table));
    document.addParagraph(note, Tone::Note);
}

void addBreakdown(Document& document, const Report& report) {
    document.addHeading("Where the bytes go");
    for (const Direction direction : kDirections) {
        if (report.server[direction].bytes > 0) {
            document.add(breakdownTable(report, direction));
        }
    }
    if (const auto& split = report.snapshots) {
        Table table = figureTable(1, {"Packets down with", "Bytes", "Share", "B/s per client"});
        addShareRows(table, report, Direction::Down,
                     {.inner = {{"a delta", split->delta},
                                {"a full snapshot", split->full},
                                {"no snapshot", split->other}}},
                     0);
        document.add(table);
    }
}

} // namespace syncscope::recorder
