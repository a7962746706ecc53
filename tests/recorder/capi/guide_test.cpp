#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/suite.hpp"

namespace {

QString sourceText(const QString& name) {
    using namespace syncscope::test;
    return QString::fromStdString(
        readFile(std::filesystem::path(sourceFolder()) / name.toStdString()));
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
