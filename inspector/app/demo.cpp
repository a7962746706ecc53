#include "app/demo.hpp"
#include "app/main_window.hpp"
#include "state/external_program.hpp"

#include <QDir>
#include <QStandardPaths>
#include <QTemporaryDir>

namespace syncscope::inspector {
namespace {

/// It is played under another name, so a cancelled match never takes the place of a whole one.
QString recordDemo(const QString& game, const recorder::Progress& progress) {
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
                      "/syncscope");
    folder.mkpath(".");
    const QTemporaryDir drafts(folder.filePath("playing"));
    if (!drafts.isValid()) {
        throw Error("cannot write in " + folder.path().toStdString());
    }
    QStringList arguments{"match", "--seconds", "60", "--record", drafts.filePath("demo.syncdb")};
    for (const char* link : {"mobile", "broadband", "wifi", "broadband", "awful"}) {
        arguments << "--link" << link;
    }
    ExternalProgram(game, arguments, [&] { return progress(0); }).finish();
    const QFileInfo demo(folder.filePath("demo.syncdb"));
    std::filesystem::rename(QFileInfo(drafts.filePath("demo.syncdb")).filesystemFilePath(),
                            demo.filesystemFilePath());
    return demo.filePath();
}

} // namespace

void playDemo(MainWindow& window, const QString& game) {
    const QString path = findProgram(game);
    if (path.isEmpty()) {
        window.tell("The demo needs the sample game, " + game +
                    ", which is neither beside this program nor on the PATH. It is in the package "
                    "syncscope, and './dev build' builds it.");
        return;
    }
    window.tell({});
    window.prepare(window.session().jobs().start(
        "Bots are playing the demo match",
        [&window, path](const recorder::Progress& progress) -> Jobs::Finish {
            return [&window, file = recordDemo(path, progress)] { window.open({file}); };
        },
        [&window](const QString& message) {
            window.tell("The demo was not played: " + plainText(message.toStdString()));
        }));
}

} // namespace syncscope::inspector
