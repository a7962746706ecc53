#include "packaging/workshop.hpp"
#include "support/suite.hpp"

#include <QDirIterator>
#include <QRegularExpression>

using namespace syncscope::test;

/// The tests share one build folder, so that the writer is compiled only once.
class FetchTest : public QObject {
    Q_OBJECT

    Workshop shop_;

    [[nodiscard]] QStringList fetching() const {
        return {"-DSYNCSCOPE_URL=file://" + shop_.path("origin")};
    }

    /// Those of Syncscope's targets of which any source has been compiled.
    [[nodiscard]] QStringList compiledTargets() const {
        const QRegularExpression folder("/syncscope_(\\w+)\\.dir/");
        QStringList targets;
        for (QDirIterator objects(shop_.path("built/_deps"), {"*.o"}, QDir::Files,
                                  QDirIterator::Subdirectories);
             objects.hasNext();) {
            targets << folder.match(objects.next()).captured(1);
        }
        targets.removeDuplicates();
        targets.sort();
        return targets;
    }

private slots:
    void initTestCase() {
        shop_.run("git", {"init", "--initial-branch=main", "origin"});
        for (const char* part : {"CMakeLists.txt", "cmake", "schema", "netcore", "recorder"}) {
            shop_.run("cp", {"-r", sourcePath(part), "origin"});
        }
        shop_.run("git", {"-C", "origin", "add", "."});
        shop_.run("git", {"-C", "origin", "-c", "user.name=test", "-c", "user.email=test@localhost",
                          "-c", "commit.gpgsign=false", "commit", "--message=Syncscope"});
    }

    void aGameThatOnlyRecordsNeedsOnlyFourLibraries() {
        QStringList settings = fetching() << "-DONLY_RECORD=ON";
        for (const char* absent :
             {"archive", "pcap", "simdjson", "sodium", "tomlplusplus", "utfcpp", "z"}) {
            settings << QString("-DSYNCSCOPE_%1_HEADERS=OFF").arg(absent);
        }
        shop_.configureGame(settings);
        shop_.run("cmake", {"--build", "built", "--parallel", "2"});
        QCOMPARE(compiledTargets().join(' '), "c schema standard_headers store write");

        // The other libraries are still on this machine, so the compiler could have found them.
        const QString included = shop_.run("ninja", {"-C", "built", "-t", "deps"});
        QVERIFY(included.contains("/sqlite3.h"));
        const QRegularExpression others("/(archive|pcap|simdjson|sodium|toml|utf8|zlib)\\.h");
        QCOMPARE(others.match(included).captured(), "");

        for (const char* program : {"built/write", "built/write-c"}) {
            QFile::remove(shop_.path("ships.syncdb"));
            shop_.run(shop_.path(program));
            QCOMPARE(shop_.ticksOf("ships.syncdb"), 500);
        }
    }

    void aProjectBuildsTheLibrariesFromAGitUrl() {
        shop_.buildAndPlayGame(fetching() << "-DONLY_RECORD=OFF" << "-USYNCSCOPE_*_HEADERS");
    }
};

SYNCSCOPE_SUITE(FetchTest)
#include "fetch_test.moc"
