#include "support/suite.hpp"

#ifdef QT_WIDGETS_LIB
#include <QApplication>
using Application = QApplication;
#else
#include <QCoreApplication>
using Application = QCoreApplication;
#endif

int main(int argc, char** argv) {
    const Application application(argc, argv);
    return syncscope::test::runSuites(argc, argv);
}
