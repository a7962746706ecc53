#include "recorder/collect/rig.hpp"
#include "support/errors.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::recorder::collect;

// These tokens were made with PyJWT, and expire at second 2,000,000,000.
class TokenTest : public QObject {
    Q_OBJECT

    static constexpr std::chrono::seconds kExpiry{2'000'000'000};
    static constexpr std::chrono::seconds kEarlier{1'999'990'000};

    static std::string withHeader(const char* rest) {
        return std::string("eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJtYXRjaCI6Im0tMSIsI") + rest;
    }

    static std::string sound() {
        return withHeader("mNsaWVudCI6MywiZXhwIjoyMDAwMDAwMDAwLCJpYXQiOjF9."
                          "78Yx88c0gB4v6gq6uHvefhsW5nECIA78ngr25viqy0A");
    }

private slots:
    void anotherLibrarysTokenIsGoodUntilItExpires() {
        const auto player = checkToken(test::kSecret, sound(), kExpiry - std::chrono::seconds(1));
        QCOMPARE(player->matchId, "m-1");
        QCOMPARE(player->id().value, 3U);
        VERIFY_ERROR("expired", checkToken(test::kSecret, sound(), kExpiry));
    }

    void mintsWhatAnotherLibraryDoes() {
        QCOMPARE(mintToken(test::kSecret, {"m-1", "3"}, kExpiry),
                 withHeader("mNsaWVudCI6IjMiLCJleHAiOjIwMDAwMDAwMDB9.60R7ciSD2ypkwgU_4WJEJ-"
                            "cFl1Iah1dPxVdZcwdRotE"));
    }

    void theSecretIsTheFullToken() {
        QVERIFY(!checkToken(test::kSecret, test::kSecret, kEarlier));
        VERIFY_ERROR("neither", checkToken(test::kSecret, test::kSecret.substr(1), kEarlier));
        VERIFY_ERROR("neither", checkToken(test::kSecret, "", kEarlier));
    }

    void anyChangeToATokenVoidsIt() {
        for (std::size_t at = 0; at < sound().size(); ++at) {
            std::string changed = sound();
            changed[at] = changed[at] == 'B' ? 'C' : 'B';
            VERIFY_ERROR("neither", checkToken(test::kSecret, changed, kEarlier));
        }
        VERIFY_ERROR("neither",
                     checkToken(test::kSecret,
                                "eyJhbGciOiJub25lIiwidHlwIjoiSldUIn0."
                                "eyJtYXRjaCI6Im0tMSIsImNsaWVudCI6MywiZXhwIjoyMDAwMDAwMDAwfQ.",
                                kEarlier));
    }

    void aSignedTokenThatGrantsTooMuchIsRefusedWithTheCause() {
        const auto check = [](const char* rest) {
            checkToken(test::kSecret, withHeader(rest), kEarlier);
        };
        VERIFY_ERROR("'exp'", check("mNsaWVudCI6M30.-ekRC_CkdFV9poWtvEwA_NMOzFwD_OYgLqjasFpsgZQ"));
        VERIFY_ERROR("milliseconds", check("mNsaWVudCI6MywiZXhwIjoyMDAwMDAwMDAwMDAwfQ."
                                           "zhjs_NnESNCkYBUB5gIw0_Y0RtVNqSz0OOVdfTGM9d0"));
        VERIFY_ERROR("'client'",
                     check("mV4cCI6MjAwMDAwMDAwMH0.E0Cz3f60mUjAs5GCOMmihKM8RA4HS1ISY-HNK-BFWlA"));
        VERIFY_ERROR("not good yet",
                     check("mNsaWVudCI6MywiZXhwIjoyMDAwMDAwMDAwLCJuYmYiOjE5OTk5OTkwMDB9."
                           "vNu9DxdFnI8-jIhw0gmRhFxkTrDWWT1rQM86Mh-xOcE"));
    }

    void aShortSecretSignsNothing() {
        VERIFY_ERROR("16 characters", mintToken("short", {"m", "1"}, kExpiry));
    }

    void aTokenFileMayBeSavedAnyWay() {
        const test::Scratch scratch;
        QCOMPARE(readTokenFile(scratch.write("a", "\xEF\xBB\xBF word \r\n\r\n")), "word");
        QCOMPARE(readTokenFile(scratch.write("b", std::string("\xFF\xFEo\0k\0\r\0\n\0", 10))),
                 "ok");
        VERIFY_ERROR("no token", readTokenFile(scratch.write("c", "\n")));
        VERIFY_ERROR("one word", readTokenFile(scratch.write("d", "one\ntwo\n")));
    }
};

SYNCSCOPE_SUITE(TokenTest)
#include "token_test.moc"
