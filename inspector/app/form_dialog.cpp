#include "app/form_dialog.hpp"
#include "app/main_window.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace syncscope::inspector {

void refuseOpenRecording(const MainWindow& window, const QString& file) {
    if (!window.session().isOpen()) {
        return;
    }
    for (const recorder::RecordingFile& each : window.session().match().files()) {
        for (const std::filesystem::path& source : recorder::sourceOf(each.path()).files) {
            if (QFileInfo(source) == QFileInfo(file)) {
                throw Error("that is one of the open recordings");
            }
        }
    }
}

FormDialog::FormDialog(MainWindow& window, const QString& title, const QString& verb)
    : QDialog(&window), window_(window), verb_(verb), form_(new QFormLayout),
      problem_(plainLabel({}, true)) {
    window.playback().pause();
    setObjectName(title);
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    problem_->setObjectName("problem");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    submit_ = buttons->addButton(verb, QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* column = new QVBoxLayout(this);
    column->addLayout(form_);
    column->addWidget(problem_, 1);
    column->addWidget(buttons);
    submit_->setDefault(true);
    setMinimumWidth(560);
}

void FormDialog::addNote(const QString& text) {
    form_->addRow(mutedLabel(text, true));
}

QLineEdit* FormDialog::addLine(const QString& label, const QString& hint) {
    auto* line = new QLineEdit;
    line->setObjectName(label);
    line->setPlaceholderText(hint);
    form_->addRow(plainLabel(label), line);
    return line;
}

QComboBox* FormDialog::addChoice(const QString& label, const QStringList& choices) {
    QComboBox* box = choiceBox(label, choices, {});
    form_->addRow(plainLabel(label), box);
    return box;
}

QCheckBox* FormDialog::addCheck(const QString& label) {
    auto* check = new QCheckBox(label);
    check->setObjectName(label);
    QPalette colours = check->palette();
    colours.setColor(QPalette::Window, theme().muted); // The style derives the box's edge from it.
    check->setPalette(colours);
    form_->addRow(plainLabel(), check);
    return check;
}

QLineEdit* FormDialog::addPath(const QString& label, const QString& filter,
                               QFileDialog::AcceptMode mode) {
    auto* line = new QLineEdit;
    line->setObjectName(label);
    auto* browse = new QPushButton("Browse…");
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [=, this] {
        auto* files = new QFileDialog(this, label, line->text(), filter + ";;All files (*)");
        files->setAttribute(Qt::WA_DeleteOnClose);
        files->setAcceptMode(mode);
        files->setOption(QFileDialog::DontConfirmOverwrite);
        connect(files, &QFileDialog::fileSelected, line, &QLineEdit::setText);
        files->open();
    });
    auto* row = new QHBoxLayout;
    row->addWidget(line, 1);
    row->addWidget(browse);
    form_->addRow(plainLabel(label), row);
    return line;
}

QLineEdit* FormDialog::addInput(const QString& label, const QString& hint, const QString& filter) {
    QLineEdit* line = addPath(label, filter, QFileDialog::AcceptOpen);
    line->setPlaceholderText(hint);
    return line;
}

void FormDialog::addOutput(const QString& suggestion, const QString& filter) {
    suffix_ = QFileInfo(suggestion).suffix();
    output_ = addPath("Save as", filter, QFileDialog::AcceptSave);
    output_->setText(suggestion);
    connect(output_, &QLineEdit::textChanged, this, [this] {
        replacing_.clear();
        submit_->setText(verb_);
    });
}

QString FormDialog::output() const {
    const QString typed = output_->text();
    const QFileInfo file(typed.startsWith("~/") ? QDir::homePath() + typed.mid(1) : typed);
    return file.absoluteFilePath() + (file.suffix().isEmpty() ? '.' + suffix_ : QString());
}

bool FormDialog::mayWriteOutput() {
    const QFileInfo file(output());
    if (output_->text().isEmpty() || QFileInfo(output_->text()).isDir()) {
        throw Error("name the file to write");
    }
    if (!file.dir().exists()) {
        throw Error("there is no folder " + file.path().toStdString());
    }
    refuseOpenRecording(window_, output());
    if (!file.exists() || std::exchange(replacing_, output()) == output()) {
        return true;
    }
    submit_->setText("Replace");
    tellProblem("That file exists. Replace it, or choose another name.");
    return false;
}

void FormDialog::ask(std::function<void()> submit) {
    connect(submit_, &QPushButton::clicked, this, [this, submit = std::move(submit)] {
        try {
            if (output_ == nullptr || mayWriteOutput()) {
                submit();
                if (submit_->isEnabled()) {
                    accept();
                }
            }
        } catch (const Error& error) {
            tellProblem(QString::fromUtf8(error.what()));
        }
    });
    if (auto* first = findChild<QLineEdit*>()) {
        first->setFocus();
    }
    open();
}

void FormDialog::setBusy(const QString& doing) {
    problem_->setText(doing);
    submit_->setEnabled(false);
}

void FormDialog::tellProblem(const QString& problem) {
    // A message that starts with a file's name must keep its case.
    const QString text = plainText(problem.toStdString());
    problem_->setText(text.section(' ', 0, 0).contains('.') ? text : capitalised(text));
    submit_->setEnabled(true);
    resize(width(), std::max(height(), layout()->totalHeightForWidth(width())));
}

} // namespace syncscope::inspector
