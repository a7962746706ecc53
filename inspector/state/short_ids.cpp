#include "state/short_ids.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <QRegularExpression>

namespace syncscope::inspector {

QString withShortIds(QString text) {
    constexpr qsizetype kLeastDigits = 18;
    if (std::ranges::count_if(text, [](QChar each) { return each.isDigit(); }) < kLeastDigits) {
        return text;
    }
    static const QRegularExpression kLongId(
        R"((?<![^\s(#])(?<!--entity )[0-9]{12,14}([0-9]{6})(?![\w/-]|\.\w))");
    return text.replace(kLongId, "…\\1");
}

QString exactText(std::string_view text) {
    constexpr std::size_t kLongest = 2000;
    return QString::fromStdString(recorder::printable(text.substr(0, kLongest)));
}

QString searchedFor(const QString& typed) {
    return typed.trimmed().remove(QChar(u'…'));
}

} // namespace syncscope::inspector
