#include "release/pins.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/cause.hpp>

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>

using namespace syncscope::test;

namespace {

/// The values of a JSON text by their paths, such as ".sides[].role".
using JsonPaths = QMap<QString, QList<QJsonValue>>;

void addPaths(const QJsonValue& value, const QString& path, JsonPaths& paths) {
    paths[path] << value;
    const QJsonObject object = value.toObject();
    for (auto member = object.begin(); member != object.end(); ++member) {
        addPaths(member.value(), path + '.' + member.key(), paths);
    }
    for (const auto& element : value.toArray()) {
        addPaths(element, path + "[]", paths);
    }
}

JsonPaths pathsOf(const QString& json) {
    JsonPaths paths;
    addPaths(QJsonDocument::fromJson('[' + json.toUtf8() + ']')[0], "", paths);
    return paths;
}

bool hasType(const QList<QJsonValue>& values, const QString& type) {
    const auto fits = [&](const QJsonValue& value) {
        return type == "any" || (type == "number" && value.isDouble()) ||
               (type == "string" && value.isString()) || (type == "bool" && value.isBool());
    };
    return std::ranges::any_of(values, fits) && std::ranges::all_of(values, [&](const auto& value) {
               return value.isNull() || fits(value);
           });
}

/// The parts of a claim, in the form that the lists describe, that an output does not bear out.
QStringList unmet(const QString& claim, const QString& output) {
    const QStringList words = claim.split(' ');
    const QStringList lines = output.split(QRegularExpression("\r?\n"));
    const JsonPaths paths = pathsOf(output);
    QStringList missing = words.mid(2);
    if (words[0] == "keys") {
        const QString parent = words[1] == "." ? "." : words[1] + '.';
        missing.removeIf([&](const QString& key) {
            return hasType(paths[parent + key.section(':', 0, 0)], key.section(':', 1));
        });
        return missing;
    }
    if (words[0] == "figures") {
        const QStringList section = lines.filter(',' + words[1] + ',');
        missing.removeIf(
            [&](const QString& figure) { return !section.filter(',' + figure + ',').isEmpty(); });
        return missing;
    }
    QStringList values;
    for (const QJsonValue& value : paths[words[1]]) {
        values << value.toVariant().toString();
    }
    const bool holds =
        (words[0] == "values" && values == words.mid(2)) ||
        (words[0] == "columns" && lines[0].split(',').mid(0, words.size() - 1) == words.mid(1)) ||
        (words[0] == "line" && lines.contains(words[1]));
    return holds ? QStringList() : words.mid(1);
}

} // namespace

class OutputsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Scratch> folder_;

    /// Runs the commands of a list, and returns a line for each claim that fails.
    static QString brokenClaims(const QString& list) {
        QString broken;
        QString command;
        Outcome outcome;
        for (const QString& line : listedLines(pinPath(list))) {
            if (line.startsWith("exit ")) {
                command = line.section(' ', 2);
                const QStringList words = QProcess::splitCommand(command);
                outcome = run(words[0], words.mid(1));
                if (outcome.exitCode != line.section(' ', 1, 1).toInt()) {
                    broken += QString("\n%1: exit code %2: %3")
                                  .arg(command, QString::number(outcome.exitCode), outcome.err);
                }
            } else if (const QStringList parts = unmet(line, outcome.out); !parts.isEmpty()) {
                broken += QString("\n%1: %2 lacks %3")
                              .arg(command, line.section(' ', 0, 1), parts.join(' '));
            }
        }
        return broken;
    }

private slots:
    void init() {
        folder_ = std::make_unique<Scratch>();
        copyRecordings(*folder_);
        QDir::setCurrent(QString::fromStdString(folder_->path().string()));
    }

    void cleanup() { QDir::setCurrent(buildFolder()); }

    void releasedRecordingsOpenWhole() {
        const QString broken = brokenClaims("contents.txt");
        QVERIFY2(broken.isEmpty(), qPrintable(broken));
    }

    void theKilledRecordingIsReadFromItsWalFile() {
        QVERIFY(QFile::remove("killed.syncdb-wal"));
        QVERIFY(
            brokenClaims("contents.txt").contains("killed.syncdb --format json: values .ticks"));
    }

    void commandsKeepTheirExitCodesKeysAndColumns() {
        const QString broken = brokenClaims("outputs.txt");
        QVERIFY2(broken.isEmpty(), qPrintable(broken));
    }

    void aClaimThatIsFalseIsUnmet() {
        QCOMPARE(unmet("keys .a[] b:number c:number d:any", R"({"a":[{"b":1,"c":"2"}]})"),
                 (QStringList{"c:number", "d:any"}));
        QVERIFY(unmet("columns a b", "a,b,new\n").isEmpty());
        QVERIFY(!unmet("columns a b", "a,new,b\n").isEmpty());
        QCOMPARE(unmet("figures s f g", "x,s,f,1\nx,t,g,1\n"), QStringList{"g"});
    }

    /// The file has every kind of record, and every member that the release exported.
    void releasedJsonLinesSurviveImportAndExport() {
        QCOMPARE(run("syncscope", {"import", "records.jsonl", "-o", "a.syncdb"}).err.count("wrote"),
                 1);
        const QStringList before = listedLines("records.jsonl");
        const QStringList after =
            run("syncscope", {"export", "a.syncdb"}).out.trimmed().split('\n');
        QCOMPARE(after.size(), before.size());
        for (qsizetype line = 0; line < before.size(); ++line) {
            const JsonPaths now = pathsOf(after[line]);
            JsonPaths released = pathsOf(before[line]);
            for (const auto& [path, values] : released.asKeyValueRange()) {
                QVERIFY2(values[0].isObject() || values[0].isArray() || now[path] == values,
                         qPrintable(path + " differs in " + after[line]));
            }
        }
    }

    void causesKeepTheirNamesAndClasses() {
        using namespace syncscope::recorder;
        for (const QString& line : listedLines(pinPath("causes.txt"))) {
            const std::optional<Cause> cause = parseCause(line.section(' ', 0, 0).toStdString());
            QVERIFY2(cause, qPrintable(line));
            QCOMPARE(std::string(causeName(*cause)) + ' ' + std::string(className(classOf(*cause))),
                     line.toStdString());
        }
    }
};

SYNCSCOPE_SUITE(OutputsTest)
#include "outputs_test.moc"
