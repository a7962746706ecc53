#include "release/pins.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <QDirIterator>
#include <QRegularExpression>

using namespace syncscope::test;

namespace {

/// C++ that compiles only if a line of cpp_names.txt still holds.
QString useOf(const QString& line) {
    const QStringList words = line.split(' ');
    const QString& type = words[1];
    const QStringList members = words.mid(2);
    const auto each = [](const QStringList& names, const QString& form) {
        QString code;
        for (const QString& name : names) {
            code += form.arg(name);
        }
        return code;
    };
    if (words[0] == "name") {
        return each(words.mid(1), "using syncscope::%1; ");
    }
    const QString alias = "using T = syncscope::" + type + "; ";
    if (words[0] == "enum") {
        return alias + "constexpr T all[]{" + each(members, "T::%1, ") + "};";
    }
    if (words[0] == "class") {
        return alias + "struct Derived : T {" + each(members, "using T::%1; ") + "};";
    }
    // A struct is initialised by name and by position, and both depend on the order.
    return alias + "using Named = decltype(T{" +
           each(members, ".%1 = std::declval<decltype(T::%1)>(), ") +
           "}); using Positional = decltype(T{" +
           each(members, "std::declval<decltype(T::%1)>(), ") + "});";
}

QStringList pinnedCMakeNames(const QString& kind) {
    return listedLines(pinPath("cmake.txt"))
        .filter(QRegularExpression('^' + kind))
        .at(0)
        .split(' ')
        .mid(1);
}

/// The headers that packaging/headers.txt gives a status that matches a pattern.
QStringList listedHeaders(const QString& status) {
    const QRegularExpression start("^(" + status + ") ");
    return listedLines(QString::fromUtf8(sourceFolder()) + "/packaging/headers.txt")
        .filter(start)
        .replaceInStrings(start, "");
}

} // namespace

class HeadersTest : public QObject {
    Q_OBJECT

    Scratch folder_;

    [[nodiscard]] QString path(const QString& name) const {
        return QString::fromStdString((folder_ / name.toStdString()).string());
    }

    /// The headers of ours that these installed ones include directly.
    [[nodiscard]] QStringList includedBy(const QStringList& headers) const {
        const QRegularExpression include("#include <(syncscope/.*)>");
        QStringList included;
        for (const QString& header : headers) {
            const auto text =
                QString::fromStdString(readFile(path("usr/include/" + header).toStdString()));
            for (const QRegularExpressionMatch& found : include.globalMatch(text)) {
                included << found.captured(1);
            }
        }
        return included;
    }

    static void runCMake(const QStringList& arguments) {
        const Outcome outcome = run("cmake", arguments);
        QVERIFY2(outcome.exitCode == 0,
                 qPrintable(outcome.err.left(1500) +
                            outcome.out.split('\n').filter("error").join('\n')));
    }

private slots:
    void initTestCase() {
        for (const char* component : {"development", "tools"}) {
            runCMake(
                {"--install", buildFolder(), "--prefix", path("usr"), "--component", component});
        }
    }

    void theInstalledHeadersAreThoseListed() {
        QStringList listed = listedHeaders("supported|retained|detail");
        const QDir root(path("usr/include"));
        for (QDirIterator files(root.path(), QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            const QString header = root.relativeFilePath(files.next());
            QVERIFY2(listed.removeOne(header),
                     qPrintable(header + " is installed, but is not in packaging/headers.txt"));
        }
        QVERIFY2(listed.isEmpty(), qPrintable("not installed: " + listed.join(' ')));
    }

    void aSupportedHeaderIncludesOnlySupportedOnes() {
        const QStringList supported = listedHeaders("supported");
        QVERIFY(supported.contains("syncscope/syncscope.h"));
        for (const QString& header : includedBy(supported)) {
            QVERIFY2(supported.contains(header), qPrintable(header + " is not supported"));
        }
    }

    void anInstalledHeaderIncludesOnlyInstalledOnes() {
        const QStringList listed = listedHeaders("supported|retained|detail");
        for (const QString& header : includedBy(listed)) {
            QVERIFY2(listed.contains(header), qPrintable(header + " is not installed"));
        }
    }

    void aDetailHeaderIsInstalledOnlyForAnotherAndWasNeverReleased() {
        const QStringList needed = includedBy(listedHeaders("supported|retained"));
        const QStringList released = listedLines(pinPath("cpp_names.txt"));
        for (const QString& header : listedHeaders("detail")) {
            QVERIFY2(needed.contains(header), qPrintable(header + " need not be installed"));
            QVERIFY2(!released.contains("header " + header), qPrintable(header + " was released"));
        }
    }

    void aProjectFindsEveryReleasedTargetHeaderAndName() {
        QString source = "#include <syncscope/syncscope_records.h>\n#include <utility>\n";
        int count = 0;
        for (const QString& line : listedLines(pinPath("cpp_names.txt"))) {
            source += line.startsWith("header ")
                          ? QString("#include <%1>\n").arg(line.section(' ', 1))
                          : QString("namespace use%1 { %2 }\n").arg(++count).arg(useOf(line));
        }
        folder_.write("names.cpp", source.toStdString());
        folder_.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\n"
                                        "project(Names LANGUAGES CXX)\n"
                                        "find_package(Syncscope 0.1 REQUIRED)\n"
                                        "add_library(names OBJECT names.cpp)\n"
                                        "target_link_libraries(names PRIVATE " +
                                            pinnedCMakeNames("target").join(' ').toStdString() +
                                            ")\n");
        runCMake({"-S", path("."), "-B", path("built"), "-G", "Ninja",
                  "-DCMAKE_PREFIX_PATH=" + path("usr")});
        runCMake({"--build", path("built")});
    }

    void theBuildKeepsItsOptions() {
        const QString cache = run("cmake", {"-L", "-N", buildFolder()}).out;
        for (const QString& option : pinnedCMakeNames("option")) {
            QVERIFY2(cache.contains('\n' + option + ":BOOL="), qPrintable(option));
        }
    }
};

SYNCSCOPE_SUITE(HeadersTest)
#include "headers_test.moc"
