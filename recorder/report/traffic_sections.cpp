#include "report/figures.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// The rows of a breakdown under one group; the rest are summed.
constexpr std::size_t kMostRowsInGroup = 12;
constexpr std::size_t kMostFieldsOfKind = 8;

std::vector<std::string> rateCells(const std::string& who, Direction direction,
                                   const Traffic& traffic) {
    const std::optional<Spread>& rate = traffic.rate;
    return {who,
            wayOf(direction, traffic),
            asKilobytes(pick(rate, &Spread::mean)),
            asKilobytes(pick(rate, &Spread::p50)),
            asKilobytes(pick(rate, &Spread::p95)),
            asKilobytes(pick(rate, &Spread::p99)),
            asKilobytes(pick(rate, &Spread::peak)),
            rate ? withDecimals(traffic.packetsPerSecond, 1) : "-",
            withDecimals(pick(traffic.packetBytes, &Spread::mean), 0),
            withDecimals(pick(traffic.packetBytes, &Spread::peak), 0),
            rate ? withDecimals(megabytesPerHour(rate->mean), 1) : "-",
            withThousands(traffic.bytes)};
}

DocumentTable rateTable(const Report& report, Direction direction) {
    DocumentTable table = figureTable(2, {"Client", "Way", "Mean kB/s", "p50", "p95", "p99", "Peak",
                                          "Packets/s", "Mean B", "Max B", "MB/h", "Bytes"});
    if (report.matches.empty()) {
        for (const ClientReport& client : report.clients) {
            table.rows.push_back(rateCells(labelOf(client), direction, client.traffic[direction]));
        }
    }
    table.addRow(rateCells("Per client", direction, report.perClient[direction]), {.strong = true});
    table.rows.back().back().clear(); // The pool's bytes are the total, and no one client's.
    table.addRow(rateCells("Server total", direction, report.server[direction]), {.strong = true});
    return table;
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

void addShareRows(DocumentTable& table, const Report& report, Direction direction, Share share,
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
        const auto percent = percentOf(static_cast<double>(each.bytes),
                                       static_cast<double>(report.server[direction].bytes));
        table.addRow(
            {std::string(2 * depth, ' ') + each.name, withThousands(each.bytes),
             withDecimals(report.rateOf(direction, each.bytes), 1), asPercent(percent)},
            {.strong = depth == 0 && !each.inner.empty(), .bar = percent.value_or(0) / 100});
        const bool repeatsItself = depth == 0 && each.inner.size() == 1 &&
                                   each.inner[0].inner.empty() &&
                                   each.inner[0].name.find(' ') == std::string::npos;
        const bool isSlight = depth > 0 && 100 * each.bytes < report.server[direction].bytes;
        if (!repeatsItself && !isSlight) {
            addShareRows(table, report, direction, each, depth + 1);
        }
    }
}

DocumentTable breakdownTable(const Report& report, Direction direction) {
    Share all;
    for (const PartBytes& part : report.parts) {
        if (part.direction == direction && part.bytes > 0) {
            Share& group = all.add(std::string(groupName(part.group)), part.bytes);
            (part.kind.empty() ? group : group.add("kind " + part.kind, part.bytes))
                .add(part.name, part.bytes);
        }
    }
    DocumentTable table = figureTable(
        1, {direction == Direction::Down ? "Down" : "Up", "Bytes", "B/s per client", "Share"});
    addShareRows(table, report, direction, all, 0);
    const std::uint64_t total = report.server[direction].bytes;
    table.addRow(
        {"Total", withThousands(total), withDecimals(report.rateOf(direction, total), 1), "100.0%"},
        {.strong = true});
    return table;
}

} // namespace

void addRates(Document& document, const Report& report) {
    const bool anyBound = report.server.down.lowerBound || report.server.up.lowerBound;
    std::string note =
        "Rates are in kB/s over one-second windows; Mean B and Max B are packet sizes. "
        "\"Per client\" pools the seconds of all clients.";
    note += anyBound ? " * A lower bound: bytes received." : "";
    document.addHeading("Rates");
    for (const Direction direction : kDirections) {
        document.add(rateTable(report, direction));
    }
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
        DocumentTable table =
            figureTable(1, {"Packets down with", "Bytes", "B/s per client", "Share"});
        addShareRows(table, report, Direction::Down,
                     {.inner = {{"a delta", split->delta},
                                {"a full snapshot", split->full},
                                {"no snapshot", split->other}}},
                     0);
        document.add(table);
    }
}

} // namespace syncscope::recorder
