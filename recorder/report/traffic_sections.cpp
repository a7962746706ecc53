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
                                          packetNoun(report.carrier, true) + "s/s", "Mean B",
                                          "Max B", "MB/h", "All bytes"});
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
    PartBytes sum; ///< Under the line's name.
    std::vector<Share> inner;

    Share& add(const std::string& name, const PartBytes& more) {
        auto found = std::ranges::find(inner, name,
                                       [](const Share& each) -> auto& { return each.sum.name; });
        if (found == inner.end()) {
            found = inner.insert(found, Share{{.direction = more.direction, .name = name}});
        }
        addBytes(found->sum, more);
        return *found;
    }
};

std::vector<std::string> shareCells(const Report& report, const PartBytes& sum, std::size_t depth) {
    return {std::string(2 * depth, ' ') + sum.name, withThousands(sum.bytes),
            withDecimals(report.partRate(sum), 1), asPercent(report.partShare(sum))};
}

void addShareRows(DocumentTable& table, const Report& report, Share share, std::size_t depth) {
    std::ranges::stable_sort(share.inner, std::greater(),
                             [](const Share& each) { return weightOf(each.sum); });
    const std::size_t most = depth == 2 ? kMostFieldsOfKind : kMostRowsInGroup;
    if (share.inner.size() > most + 1) {
        Share others{{.direction = share.sum.direction,
                      .name = fmt::format("{} others", share.inner.size() - most)}};
        for (const Share& each : std::span(share.inner).subspan(most)) {
            addBytes(others.sum, each.sum);
        }
        share.inner.resize(most);
        share.inner.push_back(others);
    }
    for (const Share& each : share.inner) {
        const double percent = report.partShare(each.sum).value_or(0);
        table.addRow(shareCells(report, each.sum, depth),
                     {.strong = depth == 0 && !each.inner.empty(), .bar = percent / 100});
        const bool repeatsItself = depth == 0 && each.inner.size() == 1 &&
                                   each.inner[0].inner.empty() &&
                                   each.inner[0].sum.name.find(' ') == std::string::npos;
        const bool isSlight = depth > 0 && percent < 1;
        if (!repeatsItself && !isSlight) {
            addShareRows(table, report, each, depth + 1);
        }
    }
}

DocumentTable breakdownTable(const Report& report, Direction direction) {
    Share all{{.direction = direction, .name = "Total"}};
    for (const PartBytes& part : report.parts) {
        if (part.direction == direction && part.bytes > 0) {
            addBytes(all.sum, part);
            Share& group = all.add(std::string(groupName(part.group, report.carrier)), part);
            (part.kind.empty() ? group : group.add("kind " + part.kind, part)).add(part.name, part);
        }
    }
    DocumentTable table = figureTable(
        1, {direction == Direction::Down ? "Down" : "Up", "All bytes", "B/s per client", "Share"});
    addShareRows(table, report, all, 0);
    table.addRow(shareCells(report, all.sum, 0), {.strong = true});
    return table;
}

} // namespace

void addRates(Document& document, const Report& report) {
    const bool anyBound = report.server.down.lowerBound || report.server.up.lowerBound;
    std::string note = "Rates are in kB/s over one-second windows; Mean B and Max B are " +
                       packetNoun(report.carrier) +
                       " sizes. "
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
    if (report.snapshots && report.wholeSnapshots) {
        Share all;
        for (const auto& [name, kind] : {std::pair("a delta", &SnapshotBytes::delta),
                                         {"a full snapshot", &SnapshotBytes::full},
                                         {"no snapshot", &SnapshotBytes::other}}) {
            all.add(name,
                    {.bytes = *report.snapshots.*kind, .wholeBytes = *report.wholeSnapshots.*kind});
        }
        DocumentTable table = figureTable(1, {packetNoun(report.carrier, true) + "s down with",
                                              "All bytes", "B/s per client", "Share"});
        addShareRows(table, report, all, 0);
        document.add(table);
    }
}

} // namespace syncscope::recorder
