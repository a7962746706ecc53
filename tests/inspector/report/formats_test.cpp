#include "recorder/report/traffic_script.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <QRegularExpression>

using namespace syncscope::test;

class ReportFormatsTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    QByteArray drawn(std::string_view name) {
        const auto match = writeBoats(scratch_ / "m.syncdb",
                                      {.label = "<i>v1", .name = "<script>alert(1)</script>"});
        const Outcome outcome =
            run("syncscope", {"report", match.c_str(), "-o", (scratch_ / name).c_str()});
        return outcome.exitCode == 0 ? QByteArray::fromStdString(readFile(scratch_ / name))
                                     : outcome.err.toUtf8();
    }

private slots:
    void htmlStandsAloneAndKeepsNamesAsText() {
        const QString html = drawn("report.html");
        QVERIFY2(html.contains("0.50 kB/s (p99 0.50) down"), qPrintable(html.left(300)));
        QCOMPARE(html.count("<svg"), 2);
        QVERIFY(html.contains("&lt;script&gt;alert(1)"));
        QVERIFY(!html.contains(
            QRegularExpression("<script|<i>|<img|<image|<link|href=|src=|url\\((?!#)")));
    }

    void pdfHasPagesOfTextAndVectors() {
        const QByteArray pdf = drawn("report.pdf");
        QVERIFY2(pdf.startsWith("%PDF-"), pdf.left(300).constData());
        QVERIFY(pdf.count("/Type /Page\n") >= 2);
        QVERIFY(pdf.contains("/FontFile2"));
        QVERIFY(!pdf.contains("/Subtype /Image"));
    }
};

SYNCSCOPE_SUITE(ReportFormatsTest)
#include "formats_test.moc"
