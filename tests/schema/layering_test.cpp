#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/suite.hpp"

#include <QDirIterator>
#include <QRegularExpression>

namespace {

QDir sourceRoot() {
    return {QString::fromUtf8(syncscope::test::sourceFolder())};
}

/// The lines of a folder's sources that match a pattern, each after its file's name.
QStringList linesMatching(const QString& folder, const QString& pattern, int& filesRead) {
    const QRegularExpression expression(pattern);
    QStringList found;
    QDirIterator files(sourceRoot().filePath(folder), {"*.cpp", "*.hpp", "*.c", "*.h"}, QDir::Files,
                       QDirIterator::Subdirectories);
    for (; files.hasNext(); ++filesRead) {
        const QString file = files.next();
        const auto text = QString::fromStdString(syncscope::test::readFile(file.toStdString()));
        for (const QString& line : text.split('\n')) {
            if (line.contains(expression)) {
                found << file + ": " + line;
            }
        }
    }
    return found;
}

/// A part of recorder/, with the public headers that it implements.
struct RecorderPart {
    const char* name;
    const char* publicHeaders; ///< A pattern for what follows syncscope/recorder/.
    const char* uses;
};

/// Each part names all the parts that it may use, and they all come before it.
constexpr std::array kParts{
    RecorderPart{"store", "slice|recording_file|internal/database_header", ""},
    RecorderPart{"write", "recorder|flight_recorder|lead_in|recording_folder|recording_writer",
                 "store"},
    RecorderPart{"capi", "", "store write"},
    RecorderPart{"text", "text/\\w+", "store"},
    RecorderPart{"read", "match|match_names|selection|timeline|internal/imported_copy", "store"},
    RecorderPart{"analysis",
                 "analysis/(?!(cause|chain|findings|judged_action)\\.)\\w+|internal/"
                 "(bookmark_edit|entity_list|streams|rounds|pose|rotation|scene_poses)",
                 "store text read"},
    RecorderPart{"diagnosis", "analysis/(cause|chain|findings|judged_action)|internal/error_series",
                 "text read analysis"},
    RecorderPart{"report", "report/\\w+", "text read analysis diagnosis"},
    RecorderPart{"edit", "convert/(clip|recover)", "store write text read analysis"},
    RecorderPart{"query", "convert/(query|state_filter)",
                 "store text read analysis diagnosis edit"},
    RecorderPart{"jsonl", "", "store text"},
    RecorderPart{"import", "convert/import|internal/readable_inputs",
                 "store write text read analysis edit jsonl"},
    RecorderPart{"export", "convert/export", "text read analysis query jsonl"},
    RecorderPart{"verify", "convert/verify", "text read analysis query"},
    RecorderPart{"replay", "internal/repro", "text read analysis diagnosis jsonl"},
    RecorderPart{"fleet", "internal/triage",
                 "store write text read analysis diagnosis report import"},
    RecorderPart{"cli", "",
                 "store text read analysis diagnosis report edit query import export verify replay "
                 "fleet"},
};

/// Matches the inclusion of any of the recorder's headers that a part may not use.
QString forbiddenIn(const RecorderPart& part) {
    const QStringList allowed = QString(part.uses).split(' ') << part.name;
    QStringList folders;
    QStringList headers;
    for (const RecorderPart& other : kParts) {
        if (allowed.contains(other.name)) {
            headers << other.publicHeaders;
        } else {
            folders << other.name;
        }
    }
    return "#include *(\"(" + folders.join('|') + ")/|<syncscope/recorder/(?!(" +
           headers.join('|') + ")\\.hpp))";
}

} // namespace

class LayeringTest : public QObject {
    Q_OBJECT
private slots:
    void aLayerKnowsOnlyThoseBelowIt_data() {
        QTest::addColumn<QString>("folder");
        QTest::addColumn<QString>("forbidden");
        const auto including = [](const QString& what) { return "#include *[<\"](" + what + ")"; };
        const auto allBut = [](const QString& layers) {
            return "\\.\\./|syncscope/(?!" + layers + ")";
        };
        const QString qt = "|Q[A-Zt]|qcustomplot";

        QTest::newRow("schema") << "schema" << including(allBut("schema") + qt);
        QTest::newRow("netcore") << "netcore" << including(allBut("schema|netcore") + qt);
        QTest::newRow("recorder") << "recorder"
                                  << including(allBut("schema|recorder|syncscope") + qt);
        QTest::newRow("inspector") << "inspector" << including(allBut("schema|recorder|inspector"));
        for (const RecorderPart& part : kParts) {
            QTest::addRow("recorder/%s", part.name)
                << QString("recorder/") + part.name << forbiddenIn(part);
        }
        QStringList later{"model", "facts", "rules", "findings"};
        for (const char* stage : {"reading", "model", "facts", "rules"}) {
            later.removeAll(stage);
            QTest::addRow("recorder/diagnosis/%s", stage)
                << QString("recorder/diagnosis/") + stage
                << "#include *\"diagnosis/(" + later.join('|') + ")/";
        }
        QTest::newRow("the inspector uses the recorder's public headers")
            << "inspector" << "#include *\"(store|write|read|analysis|diagnosis|text)/";
        for (const char* core : {"wire", "snapshot", "server", "client", "sim", "include"}) {
            QTest::addRow("no I/O in %s", core)
                << QString("netcore/") + core
                << including("asio|thread|fstream|sys/|unistd") + "|_clock::now";
        }
        for (const char* folder :
             {"schema", "netcore", "recorder", "inspector", "samples", "tests"}) {
            // From fmt 12 on, that header lacks fmt::format.
            QTest::addRow("no fmt/core.h in %s", folder) << folder << including("fmt/core\\.h");
        }
        for (const char* general : {"schema", "netcore", "recorder", "inspector"}) {
            QTest::addRow("no one game's words in %s", general)
                << general << "(?i)\\b(hero(es)?|mana|minions?|skills?)\\b";
        }
    }

    void everyPartOfTheRecorderHasItsPlaceInTheOrder() {
        QStringList before{"bindings", "include"};
        for (const RecorderPart& part : kParts) {
            for (const QString& used : QString(part.uses).split(' ', Qt::SkipEmptyParts)) {
                QVERIFY2(before.contains(used), qPrintable(part.name + (" uses " + used)));
            }
            before << part.name;
        }
        before.sort();
        QCOMPARE(
            QDir(sourceRoot().filePath("recorder")).entryList(QDir::Dirs | QDir::NoDotAndDotDot),
            before);
    }

    void aLayerKnowsOnlyThoseBelowIt() {
        QFETCH(QString, folder);
        QFETCH(QString, forbidden);
        int filesRead = 0;
        QCOMPARE(linesMatching(folder, forbidden, filesRead).join('\n'), QString());
        QVERIFY(filesRead > 0);
    }
};

SYNCSCOPE_SUITE(LayeringTest)
#include "layering_test.moc"
