#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

Payload clipOf(std::size_t size) {
    Payload clip(size);
    Random random(size);
    std::ranges::generate(clip, [&random] { return static_cast<std::byte>(random.next()); });
    return clip;
}

std::vector<Payload> uploadsIn(const Rig& rig) {
    std::vector<Payload> uploads;
    for (const ServerNews& news : rig.news) {
        if (news.what == ServerNews::What::Uploaded) {
            uploads.push_back(news.bytes);
        }
    }
    return uploads;
}

} // namespace

class UploadTest : public QObject {
    Q_OBJECT
private slots:
    void clipsArriveWholeAndInOrderOverABadLink() {
        Rig rig;
        Player& player = joinSettled(rig);
        const LinkModel bad{.delay = 80ms, .loss = 0.25, .reorder = 0.1, .duplicate = 0.1};
        player.setLink({bad, bad});
        const std::vector clips{clipOf(60'001), clipOf(0), clipOf(2000)};
        for (const Payload& clip : clips) {
            QVERIFY(player.client->upload(clip));
        }
        rig.run(15s);
        QVERIFY(uploadsIn(rig) == clips);
        QCOMPARE(textsOf(player.news, ClientNews::What::UploadDone), "\n\n\n");
    }

    void anUploadKeepsToItsRateAndIsAccountedApart() {
        Rig rig({.server = {.settings = {.session = {.uploadBytesPerSecond = 10'000}}}});
        Player& player = joinSettled(rig);
        player.log->clear();
        player.client->upload(clipOf(100'000));
        rig.run(5s);
        double wireBytes = 0;
        double uploadBytes = 0;
        for (const Packet& packet : player.log->all<Packet>()) {
            wireBytes += packet.purpose == Purpose::Upload ? packet.bytes : 0;
            for (const Cost& cost : packet.costs) {
                QVERIFY(cost.part != Part::Upload || packet.purpose == Purpose::Upload);
                uploadBytes += cost.part == Part::Upload ? cost.bits / 8 : 0;
            }
        }
        QVERIFY(wireBytes > 48'000 && wireBytes < 52'500);
        QVERIFY(uploadBytes > wireBytes * 0.94);
    }

    void anUploadGivesWayToPlayOnANarrowLink() {
        // 15 kB/s, which is less than half of what the upload may take.
        auto narrow = std::make_shared<CapacityTrace>();
        narrow->moments = {100ms};
        Rig rig;
        Player& player = rig.join({{{.delay = 20ms, .capacityTrace = narrow}, {.delay = 20ms}}});
        rig.run(3s);
        player.client->upload(clipOf(60'000));
        Micros worst{};
        player.afterFrame = [&](const Scene&) {
            worst = std::max(worst, player.client->stats().roundTrip);
        };
        rig.run(20s);
        QCOMPARE(uploadsIn(rig).size(), 1U);
        QVERIFY2(worst < 300ms, qPrintable(QString::number(toMillis(worst))));
    }

    void refusesMoreThanTheCap() {
        Rig rig({.server = {.settings = {.session = {.maxUploadBytes = 5000}}}});
        const Player& player = joinSettled(rig);
        QVERIFY(!player.client->upload(clipOf(5001)));
        QVERIFY(player.client->upload(clipOf(5000)));
        QVERIFY(!player.client->upload(clipOf(1)));
        rig.run(1s);
        QCOMPARE(uploadsIn(rig).size(), 1U);
    }

    void anUploadStartsAgainAfterAReconnect() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.client->upload(clipOf(50'000));
        rig.run(500ms);
        player.client->reconnect(rig.timeOf(player));
        rig.run(5s);
        QVERIFY(uploadsIn(rig) == std::vector<Payload>{clipOf(50'000)});
    }

    void marksCrossInBothDirections() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.client->mark(rig.timeOf(player), "that looked wrong");
        blackOut(rig, player, 300ms);
        rig.run(1s);
        rig.server->requestMark(rig.serverTime(), player.id(), "send your side");
        rig.run(1s);
        QCOMPARE(textsOf(rig.news, ServerNews::What::Marked), "that looked wrong\n");
        QCOMPARE(textsOf(player.news, ClientNews::What::MarkRequested), "send your side\n");
        const auto here = player.log->all<Mark>();
        const auto there = rig.log.all<Mark>();
        QVERIFY(here.size() == 2 && there.size() == 2);
        for (const std::size_t mark : {0, 1}) {
            QVERIFY(here[mark].tick == there[mark].tick && here[mark].source == there[mark].source);
        }
    }
};

SYNCSCOPE_SUITE(UploadTest)
#include "upload_test.moc"
