// `git bisect run` with the manual's script, over a history of the C sample's rules.

#include "recorder/replay/replay_run.hpp"
#include "support/suite.hpp"

#include <QFileInfo>

using syncscope::test::pathText;
using syncscope::test::programPath;
using syncscope::test::run;
using syncscope::test::Scratch;

class BisectTest : public QObject {
    Q_OBJECT
    Scratch scratch_;
    const QString repository_ = pathText(scratch_ / "game");

    static QString source(std::string_view name) {
        return QString::fromStdString(syncscope::test::readFile(syncscope::test::sourceFile(name)));
    }

    void write(std::string_view name, const QString& text) const {
        scratch_.write(name, text.toStdString());
    }

    [[nodiscard]] syncscope::test::Outcome git(const QStringList& words) const {
        const QString path =
            QFileInfo(programPath("syncscope")).path() + ":" + qEnvironmentVariable("PATH");
        return run("env", QStringList{"PATH=" + path, "GIT_CONFIG_GLOBAL=/dev/null", "LC_ALL=C",
                                      "git", "-C", repository_, "-c", "user.name=test", "-c",
                                      "user.email=test@example.invalid"} +
                              words);
    }

    void commit(const QString& subject, const QString& rules) const {
        write("game/c_game/game.c", rules + "/* " + subject + " */\n");
        QCOMPARE(git({"add", "c_game", "main.c", "CMakeLists.txt"}).exitCode, 0);
        QCOMPARE(git({"commit", "-m", subject}).exitCode, 0);
    }

private slots:
    void findsTheCommitThatChangedARule() {
        QCOMPARE(run("syncscope-c-game",
                     {"--record", pathText(scratch_ / "good.syncdb"), "--seconds", "5"})
                     .exitCode,
                 0);
        const QString script =
            source("docs/replay.md").section("```sh\n#!", 1).section("```", 0, 0);
        std::filesystem::permissions(scratch_.write("replay-step.sh", "#!" + script.toStdString()),
                                     std::filesystem::perms::owner_all);

        std::filesystem::create_directories(scratch_ / "game/c_game");
        write("game/c_game/game.h", source("samples/c_game/game.h"));
        write("game/main.c", source("samples/c_game/replay/main.c"));
        write("game/CMakeLists.txt",
              QString("cmake_minimum_required(VERSION 3.25)\nproject(game C)\n"
                      "add_executable(game main.c c_game/game.c)\n"
                      "target_compile_options(game PRIVATE -ffp-contract=off)\n"
                      "target_compile_definitions(game PRIVATE SYNCSCOPE_VERSION=\"0\")\n"
                      "target_include_directories(game PRIVATE . \"%1\")\n"
                      "target_link_libraries(game PRIVATE jansson m)\n")
                  .arg(pathText(syncscope::test::sourceFile("recorder/capi/include"))));
        QCOMPARE(git({"init"}).exitCode, 0);
        const QString sound = source("samples/c_game/game.c");
        const QString changed = QString(sound).replace(".drag = 2,", ".drag = 2.1,");
        QVERIFY(changed != sound);
        commit("Start", sound);
        commit("Tidy", sound);
        commit("Crash", QString(sound).replace("double* v = drone->v;", "double* volatile v = 0;"));
        commit("Break the build", sound + "oops");
        commit("Mend it", sound);
        commit("Tune the feel", changed);
        commit("Tidy again", changed);
        QCOMPARE(
            run("cmake", {"-GNinja", "-S", repository_, "-B", repository_ + "/build"}).exitCode, 0);

        QCOMPARE(git({"bisect", "start", "HEAD", "HEAD~6"}).exitCode, 0);
        const auto search = git({"bisect", "run", "../replay-step.sh"});
        QVERIFY2(search.exitCode == 0, qPrintable(search.out + search.err));
        QCOMPARE(git({"log", "-1", "--format=%s", "refs/bisect/bad"}).out, "Tune the feel\n");
        QVERIFY2(git({"bisect", "log"}).out.contains("# skip:"), qPrintable(search.out));
    }
};

SYNCSCOPE_SUITE(BisectTest)
#include "bisect_test.moc"
