#include "support/suite.hpp"

#include <QFile>

namespace {

QString sourceText(const QString& name) {
    QFile file(SYNCSCOPE_SOURCES "/" + name);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

} // namespace

class GuideTest : public QObject {
    Q_OBJECT

private slots:
    void showsOnlyCodeThatIsCompiled() {
        const QRegularExpression block("```(c|cpp)\n(.*?)```",
                                       QRegularExpression::DotMatchesEverythingOption);
        int blocks = 0;
        for (const auto& found : block.globalMatch(sourceText("docs/recording.md"))) {
            const QString samples = sourceText("samples/recording/record." + found.captured(1)) +
                                    sourceText("samples/recording/room." + found.captured(1));
            QVERIFY2(samples.simplified().contains(found.captured(2).simplified()),
                     qPrintable(found.captured(2)));
            ++blocks;
        }
        QVERIFY(blocks >= 4);
    }
};

SYNCSCOPE_SUITE(GuideTest)
#include "guide_test.moc"
