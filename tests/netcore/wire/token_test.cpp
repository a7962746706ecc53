#include "support/errors.hpp"
#include "support/suite.hpp"
#include "wire/control.hpp"

using namespace syncscope;
using namespace syncscope::netcore;

namespace {

Address v6(std::initializer_list<int> groups) {
    Address address{.family = Address::Family::V6, .port = 7};
    std::size_t at = 0;
    for (const int group : groups) {
        address.host[at++] = static_cast<std::uint8_t>(group >> 8);
        address.host[at++] = static_cast<std::uint8_t>(group);
    }
    return address;
}

} // namespace

class TokenTest : public QObject {
    Q_OBJECT
private slots:
    void survivesItsText() {
        const Grant grant{std::string(kMaxNameBytes, 'm'),
                          {7},
                          std::string(kMaxNameBytes, 'p'),
                          v6({0x2001, 0xdb8, 0, 0, 0, 0, 0, 1}),
                          1'900'000'000};
        const ConnectToken token = makeToken(randomKey(), grant);
        const ConnectToken read = parseToken("\xEF\xBB\xBF " + toText(token) + "\r\n");
        QCOMPARE(read.grant.matchId, grant.matchId);
        QCOMPARE(read.grant.playerName, grant.playerName);
        QCOMPARE(read.grant.client.value, 7U);
        QCOMPARE(read.grant.expiresUnixSeconds, 1'900'000'000);
        QVERIFY(read.grant.server == grant.server);
        QVERIFY(read.clientKey == token.clientKey && read.sealed == token.sealed);
    }

    void opensOnlyWithTheServersKey() {
        const Key key = randomKey();
        ConnectToken token = makeToken(key, {.matchId = "m", .client = {3}});
        QCOMPARE(openToken(key, token.sealed)->grant.client.value, 3U);
        QVERIFY(!openToken(randomKey(), token.sealed));
        token.sealed[30] ^= std::byte{1};
        QVERIFY(!openToken(key, token.sealed));
    }

    void namesWhatIsWrong() {
        const std::string text = toText(makeToken(randomKey(), {.matchId = "m"}));
        VERIFY_ERROR("not a connect token", parseToken("hello"));
        VERIFY_ERROR("not a connect token", parseToken(""));
        for (std::size_t length = 5; length < text.size(); ++length) {
            VERIFY_ERROR("malformed", parseToken(text.substr(0, length)));
        }
        VERIFY_ERROR("the limit is 64", makeToken({}, {.playerName = std::string(65, 'p')}));
        VERIFY_ERROR("reserved", makeToken({}, {.client = kNoClient}));
    }

    void writesAddressesInTheirUsualForm() {
        QCOMPARE(Address::loopback(4000).text(), "127.0.0.1:4000");
        QCOMPARE(v6({0, 0, 0, 0, 0, 0, 0, 1}).text(), "[::1]:7");
        QCOMPARE(v6({}).text(), "[::]:7");
        QCOMPARE(v6({0x2001, 0, 0, 1, 0, 0, 0, 0xab}).text(), "[2001:0:0:1::ab]:7");
        QCOMPARE(v6({1, 0, 2, 3, 4, 5, 6, 7}).text(), "[1:0:2:3:4:5:6:7]:7");
    }
};

SYNCSCOPE_SUITE(TokenTest)
#include "token_test.moc"
