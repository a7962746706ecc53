#pragma once

#include "support/program.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace syncscope::test {

inline QString pathText(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

/// `syncscope replay --format json`, taken apart.
struct ReplayRun : Outcome {
    ReplayRun(const QStringList& arguments, const QStringList& program)
        : Outcome(run("syncscope", QStringList{"replay", "--format", "json"} + arguments +
                                       QStringList{"--"} + program)),
          json(QJsonDocument::fromJson(out.toUtf8()).object()), server(json["server"].toObject()),
          client(json["client"].toObject()) {}

    [[nodiscard]] QString agreesWith() const { return json["agrees_with"].toString(); }

    const QJsonObject json;
    const QJsonObject server;
    const QJsonObject client;
};

} // namespace syncscope::test
