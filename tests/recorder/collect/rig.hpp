#pragma once

#include "fleet/collect/exchange.hpp"
#include "support/drone_match.hpp"
#include "support/patience.hpp"
#include "support/program.hpp"

#include <syncscope/schema/record_log.hpp>

#include <QJsonObject>

namespace syncscope::test {

inline const std::string kSecret = "0123456789abcdef0123456789abcdef";

/// Both sides of ten seconds of DroneMatch.
struct DroneSides {
    MemoryTap server;
    MemoryTap client;

    static const DroneSides& get();
};

/// The bytes of a finished recording of one side.
std::string recordingOf(const recorder::Piece& piece, std::span<const Record> records);

/// A match as `syncscope export` gives it.
QString exported(const std::filesystem::path& recording);

/// Relative, sorted and joined by spaces, with "#" for each name's hash, and without the lock.
QString filesIn(const std::filesystem::path& folder);

inline QString pathText(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

/// A collector in this process, without sockets.
class CollectorRig {
public:
    explicit CollectorRig(recorder::collect::Limits limits = {});

    struct Reply {
        int status = 0;
        QJsonObject json;
        QString text;
    };

    Reply ask(recorder::collect::Request request, std::string_view body = {});
    Reply post(std::string_view body, const std::string& token = kSecret);
    Reply ship(const recorder::collect::Shipment& shipment, const std::string& token = kSecret);
    void restart();

    [[nodiscard]] std::filesystem::path folder() const { return scratch / "matches"; }
    [[nodiscard]] QString files() const { return filesIn(folder()); }
    static std::string tokenOf(const std::string& client, const std::string& match = "drones-1");

    Scratch scratch;
    std::optional<recorder::collect::Collector> collector;

private:
    recorder::collect::Limits limits_;
};

/// `syncscope collect`, on loopback.
class CollectorProcess {
public:
    explicit CollectorProcess(QStringList options = {});

    void kill();
    /// On the same port as before.
    void start();

    /// The arguments of `syncscope send`.
    [[nodiscard]] QStringList send(const QStringList& more) const;
    [[nodiscard]] std::filesystem::path folder() const { return scratch / "matches"; }

    Scratch scratch;
    QString url;
    int port = 0;

private:
    QStringList options_;
    std::optional<Process> process_;
};

} // namespace syncscope::test
