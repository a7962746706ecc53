#include "packaging/workshop.hpp"
#include "support/suite.hpp"

using namespace syncscope::test;

class FetchTest : public QObject {
    Q_OBJECT
private slots:
    void aProjectBuildsTheLibrariesFromAGitUrl() {
        const Workshop shop;
        shop.run("git", {"init", "--initial-branch=main", "origin"});
        for (const char* part : {"CMakeLists.txt", "cmake", "schema", "netcore", "recorder"}) {
            shop.run("cp", {"-r", sourcePath(part), "origin"});
        }
        shop.run("git", {"-C", "origin", "add", "."});
        shop.run("git", {"-C", "origin", "-c", "user.name=test", "-c", "user.email=test@localhost",
                         "-c", "commit.gpgsign=false", "commit", "--message=Syncscope"});

        shop.buildAndPlayGame(
            {"-DSYNCSCOPE_URL=file://" + shop.path("origin"), "-DCMAKE_UNITY_BUILD=ON"});
    }
};

SYNCSCOPE_SUITE(FetchTest)
#include "fetch_test.moc"
