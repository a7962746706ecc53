#include "support/suite.hpp"
#include "windows/wine.hpp"

#include <QFile>
#include <QRegularExpression>

using namespace syncscope::test;

namespace {

QStringList capturesIn(const QString& text, const QString& pattern) {
    QStringList found;
    for (const auto& match : QRegularExpression(pattern).globalMatch(text)) {
        found << match.captured(1).toLower();
    }
    found.sort();
    return found;
}

QString headersOf(const QString& file) {
    return run("x86_64-w64-mingw32-objdump", {"-p", windowsBuild() + "/trial/bin/" + file}).out;
}

} // namespace

class WindowsPackageTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { SKIP_WITHOUT_WINDOWS_BUILD() }

    void theLibraryAndTheProgramImportOnlyWhatWindowsHas() {
        const QStringList system{"advapi32.dll", "bcrypt.dll", "kernel32.dll", "msvcrt.dll"};
        for (const char* const file : {"syncscope.dll", "syncscope.exe"}) {
            const QStringList imports = capturesIn(headersOf(file), "DLL Name: (\\S+)");
            QVERIFY(imports.contains("kernel32.dll"));
            for (const QString& import : imports) {
                QVERIFY2(system.contains(import), qPrintable(import));
            }
        }
    }

    void theLibraryExportsTheHeadersFunctionsAndNothingElse() {
        const auto header = QString::fromStdString(
            readFile(windowsBuild().toStdString() + "/trial/include/syncscope/syncscope.h"));
        const QStringList declared = capturesIn(header, "\nSYNCSCOPE_API [^(]*\\b(\\w+)\\(");
        QVERIFY(declared.contains("syncscope_recorder_open"));
        const QString exports = headersOf("syncscope.dll").section("[Ordinal/Name Pointer]", 1);
        QCOMPARE(capturesIn(exports.section("\n\n", 0, 0), "\\[ *\\d+\\] (\\S+)"), declared);
    }

    void theZipHasTheLicenceOfAllThatIsLinkedIn() {
        QVERIFY(QFile::exists(windowsBuild() + "/trial/LICENSE"));
        const QString licences =
            filesIn(windowsBuild().toStdString() + "/trial/licenses").join(' ');
        for (const char* const name :
             {"capnproto", "sqlite", "zstd", "fmt", "archive", "xz", "libz-", "simdjson", "toml",
              "utfcpp", "cli11", "gcc", "mingw"}) {
            QVERIFY2(licences.contains(name), name);
        }
    }
};

SYNCSCOPE_SUITE(WindowsPackageTest)
#include "package_test.moc"
