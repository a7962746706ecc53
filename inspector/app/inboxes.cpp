#include "app/inboxes.hpp"

#include "app/dialogs.hpp"
#include "app/main_window.hpp"

namespace syncscope::inspector {

InboxWindow& showInbox(MainWindow& window, const std::vector<std::filesystem::path>& inputs) {
    const auto open = [&window](std::vector<std::filesystem::path> files,
                                const StartRequest& start) {
        window.open({.inputs = std::move(files),
                     .start = start,
                     .failed = [&window](const Loader::Failure& failure) {
                         window.tell("Not opened: " + plainText(failure.message.toStdString()));
                     }});
        window.show();
        window.raise();
        window.activateWindow();
    };
    // As the window's child it would always cover the window.
    auto* inbox = new InboxWindow(inputs, open);
    inbox->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(&window, &QObject::destroyed, inbox, [inbox] { delete inbox; });
    inbox->show();
    return *inbox;
}

void browseToInbox(MainWindow& window) {
    askForFolder(window, "Open a folder's inbox",
                 [&window](const QString& folder) { showInbox(window, pathsOf({folder})); });
}

} // namespace syncscope::inspector
