#include "app/dialogs.hpp"
#include "app/main_window.hpp"
#include "state/name_search.hpp"
#include "state/navigation.hpp"
#include "views/widgets.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QMenuBar>

namespace syncscope::inspector {
namespace {

QDialog* newDialog(MainWindow& window, const QString& title) {
    auto* dialog = new QDialog(&window);
    dialog->setObjectName(title);
    dialog->setWindowTitle(title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

/// `accept` returns what is wrong with the answer, which keeps the dialog open, or else nothing.
void askForLine(MainWindow& window, const QString& title, const QString& prompt,
                std::function<QString(const QString&)> accept) {
    window.playback().pause();
    QDialog* dialog = newDialog(window, title);
    auto* line = new QLineEdit;
    QLabel* problem = plainLabel({}, true);
    problem->setObjectName("problem");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* column = new QVBoxLayout(dialog);
    column->addWidget(plainLabel(prompt));
    column->addWidget(line);
    column->addWidget(problem);
    column->addWidget(buttons);
    dialog->setMinimumWidth(400);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, accept = std::move(accept)] {
        problem->setText(accept(line->text()));
        if (problem->text().isEmpty()) {
            dialog->accept();
        }
    });
    dialog->open();
}

void addKeysHeading(QFormLayout* form, const QString& text) {
    QLabel* label = boldLabel(text);
    label->setContentsMargins(0, form->rowCount() > 0 ? 10 : 0, 0, 0);
    form->addRow(label);
}

} // namespace

void askWhereToGo(MainWindow& window) {
    Session& session = window.session();
    const Match& match = session.match();
    const auto ticks = match.ticks();
    const QString prompt =
        (ticks
             ? QString("A tick from %1 to %2, or a").arg(ticks->first.value).arg(ticks->last.value)
             : "A") +
        " time up to " + clockText(std::floor(secondsOf(match.whole().range().last)), 0) + ':';
    askForLine(window, "Go to", prompt, [&session](const QString& place) {
        return goTo(session, place)
                   ? QString()
                   : "That is not a tick or a time in this match. Write a time as 12:30 or 750s.";
    });
}

void askForEntity(MainWindow& window) {
    Session& session = window.session();
    askForLine(window, "Find", "The name, number or label of an entity, or a client's name:",
               [&session](const QString& text) {
                   return selectByName(session, text.trimmed())
                              ? QString()
                              : "No client, and no entity at the playhead, goes by that.";
               });
}

void askForBookmark(MainWindow& window) {
    Session& session = window.session();
    askForLine(window, "Bookmark", "A note for " + clockText(secondsOf(session.playhead())) + ':',
               [&session](const QString& note) {
                   try {
                       session.addBookmark(note);
                   } catch (const Error& error) {
                       return capitalised(plainText(error.what()));
                   }
                   return QString();
               });
}

void askForFolder(MainWindow& window, const QString& title,
                  std::function<void(const QString&)> chosen) {
    auto* dialog = new QFileDialog(&window, title, window.lastFolder());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    QObject::connect(dialog, &QFileDialog::fileSelected, &window, std::move(chosen));
    dialog->open();
}

void showKeys(MainWindow& window) {
    QDialog* dialog = newDialog(window, "Keys");
    auto* row = new QHBoxLayout(dialog);
    row->setSpacing(28);
    QFormLayout* form = nullptr;
    constexpr int kRowsInColumn = 16;
    for (const QAction* title : window.menuBar()->actions()) {
        bool headed = false;
        for (const QAction* action : title->menu()->actions()) {
            if (action->shortcut().isEmpty()) {
                continue;
            }
            if (!std::exchange(headed, true)) {
                if (form == nullptr || form->rowCount() > kRowsInColumn) {
                    row->addLayout(form = new QFormLayout);
                    form->setVerticalSpacing(3);
                    form->setHorizontalSpacing(14);
                }
                addKeysHeading(form, title->text().remove('&'));
            }
            form->addRow(mutedLabel(action->shortcut().toString(QKeySequence::NativeText)),
                         plainLabel(action->text().remove("…")));
        }
    }
    addKeysHeading(form, "Mouse");
    for (const auto& [gesture, effect] :
         {std::pair("Wheel", "Zoom at the pointer"),
          {"Drag", "Pan. On the ruler, scrub; on a chart, select a range"},
          {"Shift+drag", "Select a range"},
          {"Drag in 3D", "Orbit"},
          {"Right drag", "Pan"},
          {"Click", "Seek, or pick an entity"}}) {
        form->addRow(mutedLabel(gesture), plainLabel(effect));
    }
    dialog->show();
}

void showAbout(MainWindow& window) {
    QDialog* dialog = newDialog(window, "About Syncscope");
    (new QVBoxLayout(dialog))
        ->addWidget(
            plainLabel("Syncscope inspector " SYNCSCOPE_VERSION "\n\n"
                       "Built with Qt and QCustomPlot. It is free software under the GNU General\n"
                       "Public License, version 3 or later, and comes with no warranty."));
    dialog->show();
}

} // namespace syncscope::inspector
