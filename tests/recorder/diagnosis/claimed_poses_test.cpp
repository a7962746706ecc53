// Whether the server takes the poses that inputs claim is inferred, where nothing declares it.

#include "edited_match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using styles::Depth;
using styles::Style;

class ClaimedPosesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    static styles::Setup losingInputs(Style style, std::uint64_t seed) {
        styles::Setup setup = soundSetup(style, Depth::Values, "broadband,loss=5", seed);
        setup.netcode.resendWindow = {};
        setup.seconds = 16;
        return setup;
    }

    static QString movementIn(const Match& match) {
        const Diagnosis model = describeNetcode(match);
        return std::ranges::find(model.netcode, "movement", &NetcodeTrait::name)->value.c_str();
    }

private slots:
    void aServerThatIsAtTheClaimAfterEachLossTakesIt() {
        for (std::uint64_t seed = 1; seed <= 3; ++seed) {
            recordMatch(losingInputs(Style::Owned, seed), scratch_ / "match.syncdb");
            QCOMPARE(movementIn(Match::open(scratch_ / "match.syncdb")), "client");
        }
    }

    void aPredictionSentForCheckingIsNotTaken() {
        for (std::uint64_t seed = 1; seed <= 6; ++seed) {
            const styles::Setup setup =
                losingInputs(seed % 2 == 0 ? Style::Commands : Style::Ticked, seed);
            styles::MatchRecords records;
            playMatch(setup, records);
            const RowReader rows(sideInfoOf(setup, std::nullopt).description);
            std::map<std::pair<ClientId, IntentSeq>, EntityView> predicted;
            for (std::size_t player = 0; player + 1 < records.size(); ++player) {
                for (const Record& record : records[player + 1].records()) {
                    const auto* state = std::get_if<PredictedState>(&record);
                    if (const auto own = state != nullptr && state->intent
                                             ? rows.find(*state, styles::skiffId(player))
                                             : std::nullopt) {
                        predicted.try_emplace({state->client, *state->intent}, *own);
                    }
                }
            }
            QVERIFY(predicted.size() > 500);
            const auto claim = [&](Record& record, bool) {
                auto* input = std::get_if<Intent>(&record);
                if (input != nullptr && predicted.contains({input->client, input->sequence})) {
                    const EntityView own = predicted.at({input->client, input->sequence});
                    input->claimedEntity = own.row->id;
                    input->claimed = own.values;
                }
                return true;
            };
            QCOMPARE(movementIn(test::editedMatch(setup, records, scratch_ / "m.syncdb", claim)),
                     "server");
        }
    }
};

SYNCSCOPE_SUITE(ClaimedPosesTest)
#include "claimed_poses_test.moc"
