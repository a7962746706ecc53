#include "recorder/collect/rig.hpp"
#include "support/suite.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

using namespace syncscope;
using namespace syncscope::test;

namespace {

class LoopbackSocket {
public:
    explicit LoopbackSocket(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        const sockaddr_in address{
            AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
        if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
            qFatal("cannot connect");
        }
    }
    LoopbackSocket(const LoopbackSocket&) = delete;
    LoopbackSocket& operator=(const LoopbackSocket&) = delete;
    ~LoopbackSocket() { close(socket_); }

    void write(std::string_view bytes) const {
        send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    }

    /// Empty once it is closed, and nothing if it stays silent.
    [[nodiscard]] std::optional<QByteArray> read(int milliseconds = kPatienceMs) const {
        if (pollfd wanted{socket_, POLLIN}; poll(&wanted, 1, milliseconds) == 0) {
            return std::nullopt;
        }
        QByteArray bytes(4096, '\0');
        return bytes.left(std::max<ssize_t>(recv(socket_, bytes.data(), bytes.size(), 0), 0));
    }

private:
    int socket_;
};

} // namespace

// The collector as other HTTP clients meet it.
class ServiceTest : public QObject {
    Q_OBJECT

    static QString curl(const QStringList& arguments, const QByteArray& input = {}) {
        return run("curl", QStringList{"-q", "-si", "--noproxy", "*"} + arguments, input).out;
    }

    static QString bearer(const std::string& token) {
        return "Authorization: Bearer " + QString::fromStdString(token);
    }

    static std::string postHead(const std::string& token, std::uint64_t length) {
        return "POST / HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer " + token +
               "\r\nContent-Length: " + std::to_string(length) + "\r\n\r\n";
    }

private slots:
    void aBrowserPostsJsonLinesWithAPlayersToken() {
        const CollectorProcess collector;
        QVERIFY(collector.url.startsWith("http://127.0.0.1:"));
        const QString asked =
            curl({"-X", "OPTIONS", "-H", "Origin: http://game.test", collector.url});
        QVERIFY(asked.startsWith("HTTP/1.1 204"));
        QVERIFY(asked.contains("Access-Control-Allow-Origin: *"));
        QVERIFY(asked.contains("Access-Control-Allow-Headers: Authorization, Content-Type"));

        const Outcome minted =
            run("syncscope", {"token", "room 7", "--client", "ada", "--token-file",
                              pathText(collector.scratch / "secret")});
        const auto post = [&](const std::string& token) {
            return curl({"-H", bearer(token), "-H", "Content-Type: application/x-ndjson", "-H",
                         "Transfer-Encoding: chunked", "--data-binary", "@-", collector.url},
                        R"({"record":"mark","time_us":1,"text":"here"})");
        };
        QVERIFY(post(minted.out.trimmed().toStdString()).contains(R"("match":"room 7")"));
        const QString refused = post("wrong");
        QVERIFY(refused.startsWith("HTTP/1.1 401"));
        QVERIFY(refused.contains("Access-Control-Allow-Origin: *"));

        QVERIFY(curl({collector.url + "/health"}).startsWith("HTTP/1.1 200"));
        const QString metrics = curl({"-H", bearer(kSecret), collector.url + "/metrics"});
        QVERIFY(metrics.contains("\nsyncscope_collect_finished_recordings_total 1\n"));
        QVERIFY(metrics.contains("\nsyncscope_collect_received_bytes_total 43\n"));
        QVERIFY(metrics.contains("\nsyncscope_collect_requests_total{code=\"401\"} 1\n"));
    }

    void aFormIsRefusedAsSuch() {
        const CollectorProcess collector;
        const QString answer = curl({"-H", bearer(kSecret), "-F", "clip=@-", collector.url},
                                    R"({"record":"mark","time_us":1,"text":"here"})");
        QVERIFY(answer.startsWith("HTTP/1.1 422"));
        QVERIFY(answer.contains("multipart form"));
    }

    void aBodyThatIsEmptyOrWasPostedAsTextIsRefusedAsSuch() {
        const CollectorProcess collector;
        const auto post = [&](const char* option, const char* body) {
            return curl({"-H", bearer(kSecret), option, "@-", collector.url}, body);
        };
        const char* lines = "{\"record\":\"mark\",\"time_us\":1,\"text\":\"\\\"}{\"}\n"
                            "{\"record\":\"mark\",\"time_us\":2,\"text\":\"here\"}\n";
        QVERIFY(post("--data-binary", "").contains("the body is empty"));
        QVERIFY(post("-d", lines).contains("use --data-binary"));
        QVERIFY(post("-d", "SQLite format 3\x10\x01").contains("use --data-binary"));
        QVERIFY(post("--data-binary", lines).startsWith("HTTP/1.1 200"));
    }

    void aRefusalDoesNotWaitForTheBody() {
        const CollectorProcess collector({"--timeout", "9999"});
        const auto answerTo = [&](const std::string& request) {
            const LoopbackSocket socket(collector.port);
            socket.write(request);
            return socket.read().value_or("").left(12);
        };
        QCOMPARE(answerTo(postHead(kSecret, 257'000'000)), "HTTP/1.1 413");
        QCOMPARE(answerTo(postHead(CollectorRig::tokenOf("4"), 33'000'000)), "HTTP/1.1 413");
        QCOMPARE(answerTo(postHead("wrong", 100)), "HTTP/1.1 401");
        QCOMPARE(answerTo("GET /health HTTP/1.1\r\nA: " + std::string(40'000, 'a')),
                 "HTTP/1.1 431");
    }

    void aClientThatTricklesIsCutOff_data() {
        QTest::addColumn<QByteArray>("start");
        QTest::newRow("headers") << QByteArray("POST / HTTP/1.1\r\nA: ");
        QTest::newRow("body") << QByteArray::fromStdString(postHead(kSecret, 1'000'000));
    }

    void aClientThatTricklesIsCutOff() {
        QFETCH(QByteArray, start);
        const CollectorProcess collector({"--timeout", "1"});
        const LoopbackSocket socket(collector.port);
        socket.write(start.toStdString());
        std::optional<QByteArray> answer;
        for (int waited = 0; !answer && waited < kPatienceMs; waited += 100) {
            socket.write("a");
            answer = socket.read(100);
        }
        QCOMPARE(answer, QByteArray());
    }

    void aConnectionPastALimitIsClosedAtOnce() {
        for (const char* limit : {"--max-connections", "--max-per-address"}) {
            const CollectorProcess collector({limit, "2", "--timeout", "9999"});
            {
                const LoopbackSocket first(collector.port);
                const LoopbackSocket second(collector.port);
                QCOMPARE(LoopbackSocket(collector.port).read(), QByteArray());
            }
            QTRY_VERIFY_WITH_TIMEOUT(curl({collector.url + "/health"}).contains("200 OK"),
                                     kPatienceMs);
        }
    }

    void httpsNeedsTheSenderToTrustTheCertificate() {
        const Scratch scratch;
        const QString certificate = pathText(scratch / "cert.pem");
        const QString key = pathText(scratch / "key.pem");
        QCOMPARE(
            run("openssl", {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                            "-nodes", "-subj", "/CN=collector", "-addext",
                            "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate})
                .exitCode,
            0);
        const CollectorProcess collector({"--cert", certificate, "--key", key});
        const QString file =
            pathText(scratch.write("a.syncdb", recordingOf({DroneMatch::serverInfo()}, {})));
        const Outcome doubted = run("syncscope", collector.send({file}));
        QCOMPARE(doubted.exitCode, 1);
        QVERIFY2(doubted.err.contains("--ca-file"), qPrintable(doubted.err));
        QCOMPARE(run("syncscope", collector.send({file, "--ca-file", certificate})).exitCode, 0);
        QCOMPARE(filesIn(collector.folder()), "drones-1/server-#.syncdb");
    }

    void aCollectorThatCannotStartSaysWhy() {
        const CollectorProcess running;
        const QString secret = pathText(running.scratch / "secret");
        const QString other = pathText(running.scratch / "other");
        const auto complaint = [](const QStringList& words) {
            return run("syncscope", QStringList{"collect"} + words).err;
        };
        QVERIFY(complaint({other, "--port", "0"}).contains("--token-file"));
        QVERIFY(complaint({pathText(running.folder()), "--port", "0", "--token-file", secret})
                    .contains("another collector"));
        QVERIFY(complaint({other, "--port", QString::number(running.port), "--token-file", secret})
                    .contains("already in use"));
        QVERIFY(complaint({other, "--port", "0", "--token-file", secret, "--cert", secret, "--key",
                           secret})
                    .contains("PEM"));
    }
};

SYNCSCOPE_SUITE(ServiceTest)
#include "service_test.moc"
