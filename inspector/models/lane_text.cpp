#include "models/lane_text.hpp"
#include "models/error_text.hpp"
#include "models/lane_records.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/internal/streams.hpp>

namespace syncscope::inspector {
namespace {

constexpr int kMostTipLines = 10;

} // namespace

QStringList describePackets(const Session& session, Direction direction, TimeRange span) {
    const auto passages = passagesOf(session.match(), session.client(), direction, span);
    if (passages.empty()) {
        return {};
    }
    if (isStream(session.match(), session.client())) {
        return {countText(passages.size(), "message") + ' ' + spelledOut(nameOf(direction))};
    }
    const auto count = [&](recorder::Delivery delivery) {
        return std::ranges::count(passages, delivery, &recorder::Passage::delivery);
    };
    return {QString("%1 %2: %3 late, %4 lost")
                .arg(countText(passages.size(), "packet"), spelledOut(nameOf(direction)))
                .arg(count(recorder::Delivery::Late))
                .arg(count(recorder::Delivery::Lost))};
}

QStringList describeBuffer(const Session& session, TimeRange span) {
    const auto depths =
        measured(session.match(), session.client(), recorder::Measure::BufferDepth, span);
    if (depths.empty()) {
        return {};
    }
    return {"Lowest jitter buffer depth: " +
            amountText(std::ranges::min(depths, {}, &recorder::TimedValue::value).value, "ms")};
}

QStringList describeCorrections(const Session& session, TimeRange span) {
    const Match& match = session.match();
    const auto sizes = measured(match, session.client(), recorder::Measure::CorrectionSize, span);
    if (sizes.empty()) {
        return {};
    }
    return {countText(sizes.size(), "correction") + ", up to " +
            amountText(std::ranges::max(sizes, {}, &recorder::TimedValue::value).value,
                       positionUnit(match))};
}

QStringList describeEvents(const Session& session, TimeRange span) {
    const Match& match = session.match();
    QStringList lines;
    forEachEvent(match, session.client(), span, [&](const Event& event, MatchTime) {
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
