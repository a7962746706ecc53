// What the player is shown, against the game of five styles. Some tests edit its records into those
// of a game that works or records in another way.

#include "edited_match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;
using styles::Depth;
using styles::Style;

class ScreenDiagnosisTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    static styles::Setup faulty(std::string_view name, Style style, std::uint64_t seed) {
        return faultySetup(*std::ranges::find(styles::faults(), name, &styles::Fault::name), style,
                           Depth::Full, "mobile", seed);
    }

    /// Each bug, cheat and suspect as "cause class client".
    QStringList accusations(const styles::Setup& setup, const test::Edit& edit = {}) {
        styles::MatchRecords records;
        playMatch(setup, records);
        const Match match = test::editedMatch(setup, records, scratch_ / "match.syncdb", edit);
        QStringList found;
        for (const Finding& each : diagnose(match).findings) {
            if (const CauseClass its = classOf(each);
                its == CauseClass::Bug || its == CauseClass::Cheat || each.suspect) {
                found << QString("%1 %2 %3")
                             .arg(causeName(each.cause).data(), className(its).data())
                             .arg(each.client.value);
            }
        }
        return found;
    }

    static QStringList only(const char* finding, const styles::Setup& setup) {
        return {QString("%1 %2").arg(finding).arg(styles::clientOfPlayer(setup.victim).value)};
    }

private slots:
    void callsAnUnsentChangeNoMisdecoding() {
        const auto setup = faulty("change-between-sends", Style::Unpredicted, 1);
        QCOMPARE(accusations(setup), only("change-never-repaired bug", setup));
    }

    void findsABlendThatStopsShort() {
        const auto setup = faulty("rests-short", Style::Unpredicted, 1);
        QCOMPARE(accusations(setup), only("display-off-path bug", setup));
    }

    void findsAnEventThatEachReplayShows() {
        const auto setup = faulty("splash-in-replays", Style::Ticked, 1);
        QCOMPARE(accusations(setup), only("event-doubled bug", setup));

        EventId next{2000000};
        const auto freshIds = [&](Record& record, bool) {
            if (auto* event = std::get_if<Event>(&record); event && event->id.value >= 1000000) {
                event->id = ++next;
            }
            return true;
        };
        QCOMPARE(accusations(setup, freshIds), only("event-doubled bug", setup));
    }

    void findsActionsThatTheServerPassesOver() {
        const auto setup = faulty("shots-dropped", Style::Owned, 1);
        QCOMPARE(accusations(setup), only("action-orphaned bug", setup));
    }

    void letsAServerRecordOnlyItsRefusals() {
        const auto refusalsOnly = [](Record& record, bool) {
            const auto* action = std::get_if<Action>(&record);
            return action == nullptr || action->phase != ActionPhase::Confirmed;
        };
        QCOMPARE(accusations(soundSetup(Style::Commands, Depth::Full, "wifi", 2), refusalsOnly),
                 QStringList());
    }

    void letsActionsStayOnTheClient() {
        const auto emotes = [](Record& record, bool onServer) {
            const auto* action = std::get_if<Action>(&record);
            return action == nullptr || (!onServer && (action->phase == ActionPhase::Started ||
                                                       action->phase == ActionPhase::Ended));
        };
        QCOMPARE(accusations(soundSetup(Style::Commands, Depth::Full, "wifi", 2), emotes),
                 QStringList());
    }

    void letsAnOwnedEntityRunAheadOfItsSnapshots() {
        // From tick 300 on, the player looks aside in a way that no snapshot tells of.
        constexpr std::size_t kSkiffSlots = 8;
        constexpr std::size_t kHeading = 4;
        std::vector<Value> values;
        const auto noPredictions = [&](Record& record, bool) {
            if (auto* frame = std::get_if<Frame>(&record); frame && frame->renderTick > 300) {
                values.assign(frame->values.begin(), frame->values.end());
                Value& heading = values[(frame->client.value - 1) * kSkiffSlots + kHeading];
                heading = Value::real(std::fmod(heading.asReal() + 40, 360));
                frame->values = values;
            }
            return !std::holds_alternative<PredictedState>(record);
        };
        QCOMPARE(accusations(soundSetup(Style::Owned, Depth::Full, "broadband", 3), noPredictions),
                 QStringList());
    }
};

SYNCSCOPE_SUITE(ScreenDiagnosisTest)
#include "screen_test.moc"
