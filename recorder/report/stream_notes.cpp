// What a report says of a game over TCP or WebSocket.

#include "report/details.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {

void noteStreamLimits(Report& report) {
    if (!carriesMessages(report.carrier)) {
        return;
    }
    report.limits.emplace_back(
        "The game cannot see what its messages take on the wire: TCP and IP headers (at least 40 B "
        "a segment), acks, retransmissions, TLS, or what coalescing and compression save. A packet "
        "capture shows that.");
    if (report.carrier != Carrier::WebSocketMessages) {
        return;
    }
    const auto framing = [&](Direction way) {
        return withThousands(webSocketFraming(report.clientPools[way].packetSizes, way));
    };
    report.limits.push_back(fmt::format("WebSocket framing is not in the figures. By RFC 6455 it "
                                        "adds {} B down and {} B up in all, "
                                        "if each message of play is one uncompressed frame.",
                                        framing(Direction::Down), framing(Direction::Up)));
}

void addStalls(Document& document, const Report& report) {
    DocumentTable table =
        figureTable(2, {"Client", "Way", "Stalls", "Longest, ms", "Held up, s", "Of the time"});
    for (const ClientReport& client : report.clients) {
        for (const Direction way : kDirections) {
            if (const auto& stalls = client.quality.stalls[way]) {
                table.rows.push_back(
                    {labelOf(client), std::string(nameOf(way)), withDecimals(stalls->count, 0),
                     withDecimals(stalls->longestMs, 0), withDecimals(stalls->heldSeconds, 2),
                     asPercent(stalls->heldPercent)});
            }
        }
    }
    if (!table.rows.empty()) {
        document.add(std::move(table));
        document.addParagraph(
            "A stream loses and reorders nothing: a lost segment stalls it until that is sent "
            "again. A stall is a wait of 100 ms or more beyond the usual transit, after which the "
            "messages come in a burst. A receiver that stops reading looks the same.",
            Tone::Note);
    }
}

} // namespace syncscope::recorder
