// What findings say of a server that runs two inputs in each tick.

#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

using namespace syncscope;

class SentencesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    /// Each input adds 1 to x. In tick 50 the server adds `odd` for both together.
    QString analysed(double odd, const QString& alsoSupplied) {
        QString server =
            QString(
                R"({"record":"match","role":"server","match_id":"dot","description":{"tick_rate":20},)"
                R"("supplies":["server_state","intent_applied"%1]})"
                "\n")
                .arg(alsoSupplied);
        QString client =
            R"({"record":"match","role":"client","client":1,"match_id":"dot","description":{"tick_rate":20}})"
            "\n";
        double x = 0;
        for (int tick = 1; tick <= 100; ++tick) {
            const auto line = [&](const QString& kind, const QString& members) {
                return QString(R"({"record":"%1","time_us":%2,"tick":%3,%4})"
                               "\n")
                    .arg(kind)
                    .arg(tick * 50'000)
                    .arg(tick)
                    .arg(members);
            };
            const auto rows = [](double at) {
                return QString(R"("rows":[{"id":1,"x":%1,"y":0.5}])").arg(at);
            };
            for (int part = 1; part <= 2; ++part) {
                const int input = 2 * (tick - 1) + part;
                client +=
                    line("predicted_state", QString(R"("intent":%1,)").arg(input) + rows(x + part));
                server += line("intent_applied", QString(R"("client":1,"sequence":%1)").arg(input));
            }
            const double error = tick == 50 ? odd - 2 : 0;
            x += 2 + error;
            server += line("server_state", rows(x));
            client += line("snapshot", QString(R"("last_intent":%1)").arg(2 * tick));
            client += line("reconcile",
                           QString(R"("entity":1,"acked_intent":%1,"decision":"%2","magnitude":%3)")
                               .arg(2 * tick)
                               .arg(error == 0 ? "matched" : "snapped")
                               .arg(std::abs(error)));
        }
        const auto saved = [&](const char* name, const QString& text) {
            return QString::fromStdString(scratch_.write(name, text.toStdString()).string());
        };
        return test::run("syncscope",
                         {"analyze", saved("server.jsonl", server), saved("client.jsonl", client)})
            .out.simplified();
    }

private slots:
    void aDivergenceNamesAllInputsOfItsTick() {
        const QString out = analysed(2.5, R"(,"influence")");
        QVERIFY2(out.contains("inputs 99 and 100 gave x = 100.0 on the client but 100.5"),
                 qPrintable(out));
    }

    void aValueThatStaysIsNoChange() {
        const QString out = analysed(0, "");
        QVERIFY2(out.contains("The server alone holds x at 98.0"), qPrintable(out));
    }
};

SYNCSCOPE_SUITE(SentencesTest)
#include "sentences_test.moc"
