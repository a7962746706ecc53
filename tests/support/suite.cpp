#include "support/suite.hpp"

#include <QFileInfo>
#include <map>

namespace syncscope::test {
namespace {

std::map<QString, SuiteFactory>& suites() {
    static std::map<QString, SuiteFactory> all;
    return all;
}

} // namespace

bool addSuite(const char* file, SuiteFactory factory) noexcept {
    const QString name = QFileInfo(QString::fromUtf8(file)).baseName();
    return suites().emplace(name.left(name.lastIndexOf("_test")), factory).second;
}

int runSuites(int argc, char** argv) {
    // Qt Test would abort a function after 300 s, which a busy machine can take. A day is as good
    // as never, and leaves hangs to CTest.
    qputenv("QTEST_FUNCTION_TIMEOUT", "86400000");
    if (argc < 2) {
        int failures = 0;
        for (const auto& [name, factory] : suites()) {
            failures += QTest::qExec(factory().get(), argc, argv);
        }
        return failures == 0 ? 0 : 1;
    }
    const auto suite = suites().find(QString::fromUtf8(argv[1]));
    if (suite == suites().end()) {
        qCritical("There is no suite %s. Is SYNCSCOPE_SUITE missing from its file?", argv[1]);
        return 2;
    }
    return QTest::qExec(suite->second().get(), argc - 1, argv + 1);
}

} // namespace syncscope::test
