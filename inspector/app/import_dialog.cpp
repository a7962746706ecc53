#include "app/import_dialog.hpp"
#include "app/form_dialog.hpp"
#include "app/main_window.hpp"

#include <syncscope/recorder/internal/readable_inputs.hpp>

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QRegularExpression>

namespace syncscope::inspector {
namespace {

using recorder::ImportOptions;

/// Beside the input if that is possible, under a name that is free.
QString importedName(const QFileInfo& input) {
    const QDir folder(QFileInfo(input.absolutePath()).isWritable() ? input.absolutePath()
                                                                   : QDir::homePath());
    QString name = input.baseName() + ".syncdb";
    for (int number = 2; folder.exists(name); ++number) {
        name = input.baseName() + '-' + QString::number(number) + ".syncdb";
    }
    return folder.filePath(name);
}

QStringList listedWords(const QLineEdit& line) {
    QStringList words;
    for (const QString& word : line.text().split(',', Qt::SkipEmptyParts)) {
        words << word.trimmed();
    }
    return words;
}

std::string typedText(const QLineEdit& line) {
    return line.text().trimmed().toStdString();
}

/// Each label names its flag of `syncscope import`, as the importer's messages do.
class ImportDialog : public FormDialog {
public:
    ImportDialog(MainWindow& window, const QStringList& files, bool joining)
        : FormDialog(window, "Import", "Import"), window_(window), inputs_(pathsOf(files)) {
        QStringList names;
        for (const QString& file : files) {
            names << plainText(QFileInfo(file).fileName().toStdString());
        }
        addNote(names.join(", "));
        std::ranges::any_of(inputs_, recorder::isCapture) ? addCaptureFields()
                                                          : addTableFields(joining);
        addOutput(importedName(QFileInfo(files.value(0))), "Recordings (*.syncdb)");
        ask([this] { start(); });
    }

    /// Goes to the field that the problem names, and fills in a port that it suggests.
    void explain(const QString& problem) {
        tellProblem(problem);
        const QString flag = QRegularExpression(" (--[a-z-]+)").match(problem).captured(1);
        auto* field = findChildren<QWidget*>(QRegularExpression("\\(" + flag + "\\)$")).value(0);
        if (field != nullptr) {
            field->setFocus();
        }
        const auto port = QRegularExpression("likeliest server port is (\\d+)").match(problem);
        if (port_ != nullptr && port_->text().isEmpty() && port.hasMatch()) {
            port_->setText(port.captured(1));
        }
    }

private:
    void addCaptureFields() {
        port_ = addLine("Server's port (--port)", "Leave it empty for a suggestion");
        const QLineEdit* address =
            addLine("Server's address (--server)", "Only if clients use that port too");
        const QCheckBox* allPeers = addCheck("Count passers-by as clients (--all-peers)");
        readFields_ = [=, this](ImportOptions& options) {
            if (!typedText(*port_).empty()) {
                options.serverPort = port_->text().trimmed().toUShort();
                if (options.serverPort == 0) {
                    throw Error("the port must be from 1 to 65535");
                }
            }
            options.serverAddress = typedText(*address);
            options.allPeers = allPeers->isChecked();
        };
    }

    void addTableFields(bool joining) {
        QLineEdit* rate = addLine("Ticks a second (--tick-rate)", "From the time column");
        const QComboBox* layer =
            addChoice("Layer (--layer)",
                      {"As the file says", "Server", "Received", "Predicted", "Displayed"});
        const QLineEdit* client = addLine("Client (--client)", "Whose layer it is, if a client's");
        const QLineEdit* unit = addLine("Unit of positions (--unit)", "Such as m or cm");
        const QComboBox* up = addChoice("Up axis (--up)", {"Z", "Y"});
        const QComboBox* yaw = addChoice("Yaw (--yaw)", {"As the file says", "Degrees", "Radians"});
        const QLineEdit* renames = addLine("Rename columns (--map)", "Such as tick=frame,x=pos_x");
        const QLineEdit* texts = addLine("Columns of text (--text)", "Such as name,skin");
        const QComboBox* mark =
            addChoice("Decimal mark (--decimal)", {"As the file says", "Point", "Comma"});
        const QLineEdit* encoding =
            addLine("Encoding (--encoding)", "UTF-8 or UTF-16; or else such as windows-1252");
        if (const Session& session = window_.session(); session.isOpen()) {
            join_ = addCheck("Add to the open match");
            join_->setChecked(joining);
            if (joining && session.match().ticks()) {
                rate->setText(QString::number(session.match().description().tickRate, 'g', 17));
            }
        }
        readFields_ = [=](ImportOptions& options) {
            if (!typedText(*rate).empty()) {
                options.tickRate = rate->text().replace(',', '.').toDouble();
                if (!(*options.tickRate > 0 && *options.tickRate <= kMaxTickRate)) {
                    throw Error("the ticks a second must be above 0 and at most " +
                                QString::number(kMaxTickRate).toStdString());
                }
            }
            options.layer = std::array<std::optional<RecordKind>, 5>{
                std::nullopt, RecordKind::ServerState, RecordKind::ReceivedState,
                RecordKind::PredictedState, RecordKind::Frame}[layer->currentIndex()];
            options.client = typedText(*client);
            options.unit = typedText(*unit);
            options.up = up->currentIndex() == 0 ? Axis::Z : Axis::Y;
            if (yaw->currentIndex() > 0) {
                options.yawInRadians = yaw->currentIndex() == 2;
            }
            for (const QString& pair : listedWords(*renames)) {
                const QString ours = pair.section('=', 0, 0).trimmed();
                const QString theirs = pair.section('=', 1).trimmed();
                if (ours.isEmpty() || theirs.isEmpty()) {
                    throw Error("rename a column as OURS=THEIRS, such as x=pos_x");
                }
                options.renames[theirs.toStdString()] = ours.toStdString();
            }
            for (const QString& column : listedWords(*texts)) {
                options.textColumns.push_back(column.toStdString());
            }
            if (mark->currentIndex() > 0) {
                options.decimalMark = mark->currentIndex() == 1 ? '.' : ',';
            }
            options.encoding = typedText(*encoding);
        };
    }

    void start() {
        const QFileInfo file(output());
        if (file.suffix() != "syncdb") {
            throw Error("a recording's name must end in .syncdb");
        }
        const bool joining = join_ != nullptr && join_->isChecked();
        ImportOptions options{.overwrite = true,
                              .matchId = joining ? window_.session().match().id() : ""};
        readFields_(options);
        setBusy("Importing…");
        const auto import = [this, inputs = inputs_, path = file.filesystemFilePath(), options,
                             joining](const recorder::Progress& progress) -> Jobs::Finish {
            ImportOptions watched = options;
            watched.progress = progress;
            return [this, joining, imported = recorder::importRecording(inputs, path, watched)] {
                showImported(imported, joining);
            };
        };
        job_ = window_.session().jobs().start("Importing", import,
                                              [this](const QString& problem) { explain(problem); });
    }

    void showImported(const recorder::Imported& imported, bool joining) {
        window_.open({output()}, joining, [&window = window_, imported] {
            QStringList notes;
            for (const std::string& note : imported.notes) {
                notes << plainText(note) + '.';
            }
            window.tell(notes.join('\n'));
            Q_EMIT window.session().statusMessage("Imported " + plainText(imported.summary));
        });
        accept();
    }

    MainWindow& window_;
    std::vector<std::filesystem::path> inputs_;
    std::function<void(ImportOptions&)> readFields_; ///< Throws an Error.
    QLineEdit* port_ = nullptr;
    QCheckBox* join_ = nullptr;
    Job job_;
};

} // namespace

void askToImport(MainWindow& window) {
    auto* dialog =
        new QFileDialog(&window, "Import logs, tables or a capture", window.lastFolder(),
                        "Logs, tables and captures (*.jsonl *.json *.log *.csv *.tsv *.txt *.pcap "
                        "*.pcapng *.cap *.gz *.zst *.xz);;All files (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    QObject::connect(
        dialog, &QFileDialog::filesSelected, &window,
        [&window](const QStringList& files) {
            // A capture fails to open for want of its port, and the failure suggests one.
            recorder::isCapture(QFileInfo(files.value(0)).filesystemFilePath())
                ? window.open(files)
                : askHowToImport(window, files, {}, false);
        },
        Qt::QueuedConnection);
    dialog->open();
}

void askHowToImport(MainWindow& window, const QStringList& files, const QString& problem,
                    bool joining) {
    (new ImportDialog(window, files, joining))->explain(problem);
}

} // namespace syncscope::inspector
