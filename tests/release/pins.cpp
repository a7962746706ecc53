#include "release/pins.hpp"

#include "support/paths.hpp"

namespace syncscope::test {

QString pinPath(const QString& name) {
    return QString::fromUtf8(sourceFolder()) + "/tests/release/0.1.0/" + name;
}

QStringList listedLines(const QString& path) {
    QStringList lines;
    for (const QString& line : QString::fromStdString(readFile(path.toStdString())).split('\n')) {
        if (!line.isEmpty() && !line.startsWith('#')) {
            lines << line.trimmed();
        }
    }
    if (lines.isEmpty()) {
        qFatal("%s is missing or empty", qPrintable(path));
    }
    return lines;
}

void copyRecordings(const Scratch& into) {
    std::filesystem::copy(pinPath("recordings").toStdString(), into.path(),
                          std::filesystem::copy_options::recursive);
}

} // namespace syncscope::test
