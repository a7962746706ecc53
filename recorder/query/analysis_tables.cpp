#include "query/table_filler.hpp"

#include "analysis/client_records.hpp"
#include "analysis/progress_steps.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::recorder {
namespace {

/// Long enough that what is read around a span costs little beside it.
constexpr Micros kDeliveriesAtOnce = std::chrono::seconds(30);

void giveFinding(TableRow& row, std::size_t number, const Finding& finding) {
    row("number", number);
    row("cause", causeName(finding.cause));
    row("class", className(classOf(finding)));
    row("client", finding.client);
    row("entity", finding.entity);
    row("field", finding.field.empty() ? std::nullopt : std::optional(finding.field));
    row("round", finding.round);
    row("tick", finding.tick);
    row("seconds", finding.time);
    row("first_tick", finding.ticks.first);
    row("last_tick", finding.ticks.last);
    row("occurrences", finding.occurrences);
    row("corrections", finding.corrections);
    row("size", finding.size);
    row("unit", finding.unit);
    row("impact", finding.impact);
    row("summary", finding.summary);
    row("fix", finding.fix);
    row("fingerprint", finding.fingerprint);
}

void giveDelivery(TableRow& row, std::size_t round, ClientId client, const Passage& passage) {
    static constexpr std::array kOutcomes{"unknown", "arrived", "late", "lost"};
    const auto transit = passage.transit();
    row("seconds", passage.time);
    row("client", client);
    row("epoch", passage.epoch);
    row("direction", passage.direction);
    row("sequence", passage.sequence);
    row("purpose", passage.purpose);
    row("bytes", passage.bytes == 0 ? std::nullopt : std::optional(passage.bytes));
    row("snapshot_tick", passage.snapshotTick);
    row("outcome", kOutcomes[static_cast<std::size_t>(passage.delivery)]);
    row("sent_seconds", passage.sent);
    row("arrived_seconds", passage.arrived);
    row("transit_ms", transit ? std::optional(toMillis(*transit)) : std::nullopt);
    row("round", round);
}

void fillDeliveries(const Match& round, TableRow& row, const Progress& progress) {
    ClientRecords records(round, {});
    const TimeRange range = round.range();
    for (MatchTime from = range.first; from <= range.last; from += kDeliveriesAtOnce) {
        records.moveOnTo(from - kLongestTransit);
        std::vector<std::pair<ClientId, Passage>> found;
        for (const ClientInfo& client : round.clients()) {
            advance(progress, toSeconds(from - range.first) /
                                  toSeconds(range.last - range.first + Micros(1)));
            for (const Direction direction : {Direction::Down, Direction::Up}) {
                for (const Passage& passage :
                     passagesOf(records, client.id, direction,
                                {from, from + kDeliveriesAtOnce - Micros(1)})) {
                    found.emplace_back(client.id, passage);
                }
            }
        }
        std::ranges::stable_sort(found, {}, [](const auto& each) { return each.second.time; });
        for (const auto& [client, passage] : found) {
            giveDelivery(row, round.rounds().front().number, client, passage);
            row.finish();
        }
    }
}

} // namespace

std::vector<FilledTable> analysisTables(const Match& match) {
    const auto findings = [&match](TableRow& row, const Progress& progress) {
        const Diagnosis diagnosis = diagnose(match, {.progress = progress});
        std::size_t number = 0;
        for (const Finding& finding : diagnosis.findings) {
            giveFinding(row, ++number, finding);
            row.finish();
        }
    };
    const auto deliveries = [&match](TableRow& row, const Progress& progress) {
        const double share = 1 / static_cast<double>(match.rounds().size());
        double done = 0;
        for (const Round& round : match.rounds()) {
            fillDeliveries(match.round(round.number), row, stageOf(progress, done, done + share));
            done += share;
        }
    };
    return {{"findings", [](TableRow& row) { giveFinding(row, 0, {}); }, findings},
            {"deliveries", [](TableRow& row) { giveDelivery(row, 0, kNoClient, {}); }, deliveries}};
}

} // namespace syncscope::recorder
