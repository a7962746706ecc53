#include "release/pins.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <QDir>
#include <QLibrary>

using namespace syncscope::test;

class CInterfaceTest : public QObject {
    Q_OBJECT

    static QString sameType(const QString& expression, const QString& type) {
        return QString("__builtin_types_compatible_p(__typeof__(%1), %2)").arg(expression, type);
    }

    /// What the C compiler says against these claims about today's header; empty if all hold.
    static QString refuted(const QStringList& claims) {
        QString source = "#include <syncscope/syncscope.h>\n";
        for (const QString& claim : claims) {
            source += QString("_Static_assert(%1, \"%1\");\n").arg(claim);
        }
        const Outcome compiled = run("cc",
                                     {"-std=c11", "-fsyntax-only", "-xc", "-", "-I",
                                      QString::fromUtf8(sourceFolder()) + "/recorder/capi/include"},
                                     source.toUtf8());
        return compiled.exitCode == 0 ? QString() : "cc failed:\n" + compiled.err;
    }

private slots:
    void structsKeepTheirLayouts() {
        if (sizeof(void*) != 8) {
            QSKIP("The layouts are listed for 64-bit systems");
        }
        QStringList claims;
        QString type;
        for (const QString& line : listedLines(pinPath("c_structs.txt"))) {
            const QStringList words = line.split(' ');
            if (words[0] == "fixed" || words[0] == "growing") {
                type = words[1];
                claims << QString("sizeof(%1) %2 %3")
                              .arg(type, words[0] == "fixed" ? "==" : ">=", words[2]);
            } else {
                claims << QString("offsetof(%1, %2) == %3").arg(type, words[0], words[1])
                       << sameType(QString("((%1*)0)->%2").arg(type, words[0]),
                                   line.section(' ', 2));
            }
        }
        const QString errors = refuted(claims);
        QVERIFY2(errors.isEmpty(), qPrintable(errors));
    }

    void constantsKeepTheirValues() {
        const QString errors =
            refuted(listedLines(pinPath("c_constants.txt")).replaceInStrings(" ", " == "));
        QVERIFY2(errors.isEmpty(), qPrintable(errors));
    }

    void functionsKeepTheirTypesAndAreExported() {
        QLibrary library(QString::fromUtf8(buildFolder()) + "/lib/libsyncscope.so.1");
        QVERIFY2(library.load(), qPrintable(library.errorString()));
        QStringList claims;
        for (const QString& line : listedLines(pinPath("c_functions.txt"))) {
            const QString name = line.section(' ', 0, 0);
            QVERIFY2(library.resolve(qPrintable(name)) != nullptr, qPrintable(name));
            claims << sameType(name, line.section(' ', 1));
        }
        const QString errors = refuted(claims);
        QVERIFY2(errors.isEmpty(), qPrintable(errors));
    }

    void aClaimThatIsFalseIsRefuted() {
        QVERIFY(refuted({"sizeof(syncscope_text) == 1"}).contains("sizeof(syncscope_text) == 1"));
        QVERIFY(!refuted({sameType("((syncscope_cost*)0)->bits", "int32_t")}).isEmpty());
    }

    /// The sample moves one ship by 0.1 m on each of 500 ticks, at y = 5.
    void theReleasedSampleRecordsWithTodaysLibrary() {
        const Scratch folder;
        QDir::setCurrent(QString::fromStdString(folder.path().string()));
        const Outcome sample =
            run(QString::fromUtf8(buildFolder()) + "/tests/bin/released-c-sample", {});
        QCOMPARE(sample.err, "");
        QCOMPARE(sample.exitCode, 0);
        const QString sql = "SELECT count(*) AS n FROM server_state WHERE entity = 1 AND y = 5 "
                            "AND abs(x - 0.1 * tick) < 1e-9 AND time_us = 20000 * tick";
        const Outcome read = run("syncscope", {"query", "ships.syncdb", "--format", "csv", sql});
        QDir::setCurrent(buildFolder());
        QCOMPARE(read.out.simplified(), "n 500");
        QCOMPARE(read.exitCode, 0);
    }
};

SYNCSCOPE_SUITE(CInterfaceTest)
#include "c_interface_test.moc"
