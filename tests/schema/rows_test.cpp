#include "support/suite.hpp"

#include <syncscope/schema/names.hpp>
#include <syncscope/schema/record_log.hpp>
#include <syncscope/schema/rows.hpp>
#include <syncscope/schema/view_hash.hpp>

using namespace syncscope;

class RowsTest : public QObject {
    Q_OBJECT
private slots:
    void findsAnEntityBehindRowsOfOtherWidths() {
        const RowReader rows(
            {.kinds = {{"flag", {{.name = "held", .type = FieldType::Bool, .count = 3}}},
                       {"ball",
                        {{.name = "up", .role = Role::PositionZ},
                         {.name = "x", .type = FieldType::Integer, .role = Role::PositionX},
                         {.name = "y", .role = Role::PositionY}}}}});
        const std::array batchRows{EntityRow{.id = {5}}, EntityRow{.id = {6}, .kind = 1}};
        const std::array values{
            Value(), Value(), Value(), Value::real(12), Value::integer(-3), Value::real(4)};
        const ServerState state{.rows = batchRows, .values = values};

        QVERIFY(rows.fits(state.rows, state.values));
        QVERIFY(!rows.fits(state.rows, state.values.first(5)));
        QVERIFY(!rows.position(*rows.find(state, {5})));
        QCOMPARE(distance(*rows.position(*rows.find(state, {6})), {}), 13.0);
        QCOMPARE(rows.slotsOfKind(0)[2].name, "held_2");
    }

    // Worked out from the formula in docs/format.md with arbitrary-precision integers.
    void theViewHashIsTheDocumentedOne() {
        ViewHash hash;
        hash.add({7}, 1, std::array{Value::real(1.5), Value::integer(-2)});
        hash.add({UINT64_MAX}, 0, {});
        QCOMPARE(hash.value(), 3791445655U);
    }

    void aLogOwnsWhatItsRecordsBorrow() {
        RecordLog log;
        std::string text = "pulled back";
        log.add(Mark{.text = text});
        text.assign(text.size(), 'x');
        QVERIFY(log.all<Mark>().at(0).text == "pulled back");
    }

    void enumerationsHaveTheirStoredNames() {
        QVERIFY(nameOf(RecordKind::IntentApplied) == "intent_applied");
        QVERIFY(nameOf(Part::Upload) == "upload");
        QVERIFY(parseName<Clamp>("round_trip") == Clamp::RoundTrip);
        QVERIFY(!parseName<Clamp>("roundTrip"));
    }
};

SYNCSCOPE_SUITE(RowsTest)
#include "rows_test.moc"
