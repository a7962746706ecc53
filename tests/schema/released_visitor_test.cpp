#include "support/suite.hpp"

#include <syncscope/schema/tap.hpp>

using namespace syncscope;

namespace {

/// A game's own tap, written when there were twenty kinds of record. It has no catch-all.
struct TapOfTwentyKinds final : Tap {
    void record(const Record& each) noexcept override { std::visit(*this, each); }

    void operator()(const Connection& /*record*/) { ++others; }
    void operator()(const Control& /*record*/) { ++others; }
    void operator()(const TickTiming& /*record*/) { ++others; }
    void operator()(const Packet& /*record*/) { ++others; }
    void operator()(const Intent& /*record*/) { ++others; }
    void operator()(const IntentApplied& /*record*/) { ++others; }
    void operator()(const Influence& /*record*/) { ++others; }
    void operator()(const Snapshot& /*record*/) { ++others; }
    void operator()(const Ack& /*record*/) { ++others; }
    void operator()(const ServerState& /*record*/) { ++others; }
    void operator()(const ReceivedState& /*record*/) { ++others; }
    void operator()(const PredictedState& /*record*/) { ++others; }
    void operator()(const Reconcile& /*record*/) { ++others; }
    void operator()(const Frame& /*record*/) { ++others; }
    void operator()(const Action& /*record*/) { ++others; }
    void operator()(const Rewind& /*record*/) { ++others; }
    void operator()(const Event& /*record*/) { ++others; }
    void operator()(const Notice& notice) { notices.push_back(notice); }
    void operator()(const Mark& /*record*/) { ++others; }
    void operator()(const Gap& /*record*/) { ++others; }

    std::vector<Notice> notices;
    int others = 0;
};

} // namespace

class ReleasedVisitorTest : public QObject {
    Q_OBJECT

private slots:
    void getsLaterKindsAsNotices() {
        TapOfTwentyKinds tap;
        tap.record(RoundStart{.time = Time(Micros(7)), .name = "docks"});
        tap.record(NameEntry{.key = 9, .text = "boss"});
        tap.record(LogLine{.client = {2}, .tick = Tick{40}, .text = "stuck"});
        tap.record(CounterSample{.name = "heap", .value = 12.5});
        tap.record(Mark{});

        QCOMPARE(tap.others, 1);
        std::string told;
        for (const Notice& notice : tap.notices) {
            told.append(notice.topic).append("=").append(notice.text).append(" ");
        }
        QCOMPARE(told, "round=docks name=boss log=stuck counter=heap ");
        QVERIFY(tap.notices[0].time == Time(Micros(7)) && tap.notices[0].client == kNoClient);
        QVERIFY(tap.notices[2].client == ClientId{2} && tap.notices[2].tick == Tick{40});
        QVERIFY(tap.notices[3].amount == 12.5);
    }
};

SYNCSCOPE_SUITE(ReleasedVisitorTest)
#include "released_visitor_test.moc"
