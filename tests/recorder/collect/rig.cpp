#include "recorder/collect/rig.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <QJsonDocument>
#include <QRegularExpression>

namespace syncscope::test {

using namespace recorder::collect;

const DroneSides& DroneSides::get() {
    static const auto sides = [] {
        auto made = std::make_unique<DroneSides>();
        DroneMatch(made->server, made->client).playUntil(640);
        return made;
    }();
    return *sides;
}

std::string recordingOf(const recorder::Piece& piece, std::span<const Record> records) {
    const Scratch scratch;
    recorder::RecordingWriter writer(scratch / "side.syncdb");
    writer.addPiece(piece);
    for (const Record& record : records) {
        writer.append(0, record);
    }
    writer.finish();
    return readFile(scratch / "side.syncdb");
}

QString exported(const std::filesystem::path& recording) {
    const Outcome done =
        run("syncscope", {"export", pathText(recording), "--format", "jsonl", "-o", "-"});
    return done.exitCode == 0 ? done.out : pathText(recording) + done.err;
}

QString filesIn(const std::filesystem::path& folder) {
    QStringList names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file() && entry.path().filename() != ".lock") {
            names << pathText(entry.path().lexically_relative(folder))
                         .replace(QRegularExpression("[0-9a-f]{16}"), "#");
        }
    }
    names.sort();
    return names.join(' ');
}

CollectorRig::CollectorRig(Limits limits) : limits_(limits) {
    // Neither the machine's disk nor its speed may matter.
    limits_.freeBytes = limits.freeBytes == Limits().freeBytes ? 0 : limits.freeBytes;
    if (limits.playerRequestRate == Limits().playerRequestRate) {
        limits_.playerRequestRate = 1e6;
    }
    restart();
}

void CollectorRig::restart() {
    collector.reset();
    collector.emplace(folder(), kSecret, limits_, [](std::string_view message) {
        qWarning("%s", std::string(message).c_str());
    });
}

CollectorRig::Reply CollectorRig::ask(Request request, std::string_view body) {
    Exchange exchange(*collector, std::move(request));
    exchange.receive(body);
    const Answer answer = exchange.finish();
    return {static_cast<int>(answer.status),
            QJsonDocument::fromJson(QByteArray::fromStdString(answer.body)).object(),
            QString::fromStdString(answer.body)};
}

CollectorRig::Reply CollectorRig::post(std::string_view body, const std::string& token) {
    return ask({"POST", "/", "Bearer " + token}, body);
}

CollectorRig::Reply CollectorRig::ship(const Shipment& shipment, const std::string& token) {
    const recorder::Bytes bytes = encodeShipment(shipment);
    return ask({"POST", "/slices", "Bearer " + token},
               {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::string CollectorRig::tokenOf(const std::string& client, const std::string& match) {
    return mintToken(kSecret, {match, client}, recorder::unixNow() + std::chrono::hours(24));
}

CollectorProcess::CollectorProcess(QStringList options) : options_(std::move(options)) {
    scratch.write("secret", kSecret + "\n");
    start();
}

void CollectorProcess::kill() {
    process_.reset();
}

void CollectorProcess::start() {
    process_.emplace("syncscope",
                     QStringList{"collect", pathText(folder()), "--port", QString::number(port),
                                 "--min-free", "0", "--token-file", pathText(scratch / "secret")} +
                         options_);
    while (!process_->outcome().out.endsWith('\n')) {
        if (process_->wait(std::chrono::milliseconds(10))) {
            qFatal("%s", qPrintable(process_->outcome().err));
        }
    }
    url = process_->outcome().out.trimmed().section(' ', -1);
    port = url.section(':', -1).toInt();
}

QStringList CollectorProcess::send(const QStringList& more) const {
    QStringList words = QStringList{"send", "--to", url} + more;
    return more.contains("--token-file") ? words
                                         : words << "--token-file" << pathText(scratch / "secret");
}

} // namespace syncscope::test
