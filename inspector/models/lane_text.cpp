#include "models/lane_text.hpp"
#include "models/error_text.hpp"
#include "models/lanes.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::inspector {
namespace {

constexpr int kMostTipLines = 10;

} // namespace

QStringList describeSpan(const Session& session, TimeRange span) {
    const Match& match = session.match();
    const ClientId client = session.client();
    using recorder::Delivery;
    using recorder::Measure;
    QStringList lines;
    for (const Direction direction : {Direction::Down, Direction::Up}) {
        const auto passages = passagesOf(match, client, direction, span);
        if (!passages.empty() && isStream(match, client)) {
            lines << countText(passages.size(), "message") + ' ' + spelledOut(nameOf(direction));
        } else if (!passages.empty()) {
            const auto count = [&](Delivery delivery) {
                return std::ranges::count(passages, delivery, &recorder::Passage::delivery);
            };
            lines << QString("%1 %2: %3 late, %4 lost")
                         .arg(countText(passages.size(), "packet"), spelledOut(nameOf(direction)))
                         .arg(count(Delivery::Late))
                         .arg(count(Delivery::Lost));
        }
    }
    if (const auto depths = measured(match, client, Measure::BufferDepth, span); !depths.empty()) {
        lines << "Lowest jitter buffer depth: " +
                     amountText(std::ranges::min(depths, {}, &recorder::TimedValue::value).value,
                                "ms");
    }
    if (const auto sizes = measured(match, client, Measure::CorrectionSize, span); !sizes.empty()) {
        lines << countText(sizes.size(), "correction") + ", up to " +
                     amountText(std::ranges::max(sizes, {}, &recorder::TimedValue::value).value,
                                plainText(recorder::positionUnitOf(match.description())));
    }
    forEachEvent(match, client, span, [&](const Event& event, MatchTime) {
        if (lines.size() < kMostTipLines && event.type < match.description().events.size()) {
            const Layout& layout = match.description().events[event.type];
            lines << (event.client == kNoClient ? "Server's event " : "Event ") +
                         plainText(layout.name) + (event.late ? " (late): " : ": ") +
                         rowText(match, layout, event.values).left(80);
        }
    });
    return lines;
}

QStringList describeErrors(const Session& session, TimeRange span) {
    const Match& match = session.match();
    QStringList lines;
    for (const recorder::ErrorType type : kLaneErrors) {
        session.errors().forEach(type, {session.client(), span},
                                 [&](const recorder::EntityError& each) {
                                     if (lines.size() < kMostTipLines && each.exceeds()) {
                                         lines << QString("Tick %1, %2")
                                                      .arg(tickText(each.tick.value_or(0)),
                                                           errorSentence(match, each, 1));
                                     }
                                 });
    }
    return lines;
}

} // namespace syncscope::inspector
