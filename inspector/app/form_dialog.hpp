#pragma once

#include <QDialog>
#include <QFileDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace syncscope::inspector {

class MainWindow;

/// A dialog of labelled fields, which stays open to say what is wrong with them. It does not block,
/// and deletes itself. Each field's object name is its label.
class FormDialog : public QDialog {
public:
    /// `verb` names the button that submits it.
    FormDialog(MainWindow& window, const QString& title, const QString& verb);

    void addNote(const QString& text);
    QLineEdit* addLine(const QString& label, const QString& hint = {});
    QComboBox* addChoice(const QString& label, const QStringList& choices);
    QCheckBox* addCheck(const QString& label);
    /// With a button that browses for a file that exists. `filter` is as QFileDialog takes it.
    QLineEdit* addInput(const QString& label, const QString& hint, const QString& filter);
    /// The file to write. One that exists is replaced only if the form is submitted a second time.
    void addOutput(const QString& suggestion, const QString& filter);
    /// Without a suffix, it gets the suggestion's.
    [[nodiscard]] QString output() const;

    /// Opens it. An Error that `submit` throws is shown; otherwise it closes, unless it is busy.
    void ask(std::function<void()> submit);
    /// It cannot be submitted again until tellProblem().
    void setBusy(const QString& doing);
    void tellProblem(const QString& problem);

private:
    QLineEdit* addPath(const QString& label, const QString& filter, QFileDialog::AcceptMode mode);
    bool mayWriteOutput();

    MainWindow& window_;
    QString verb_;
    QFormLayout* form_;
    QLabel* problem_;
    QPushButton* submit_ = nullptr;
    QLineEdit* output_ = nullptr;
    QString suffix_;
    QString replacing_; ///< The file that the user has been warned of.
};

/// Throws an Error if the file is one of those that the window's match was opened from.
void refuseOpenRecording(const MainWindow& window, const QString& file);

} // namespace syncscope::inspector
