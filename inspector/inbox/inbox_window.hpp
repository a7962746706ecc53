#pragma once

#include "inbox/inbox.hpp"
#include "state/initial_view.hpp"

#include <QWidget>

class QCheckBox;
class QLabel;
class QTabWidget;
class QTableView;
class QToolButton;

namespace syncscope::inspector {

/// The groups and marks of many matches. A double click has a match opened elsewhere.
class InboxWindow : public QWidget {
public:
    using Opener = std::function<void(std::vector<std::filesystem::path>, const StartRequest&)>;

    InboxWindow(const std::vector<std::filesystem::path>& inputs, Opener open);

    [[nodiscard]] bool settled() const { return inbox_.settled(); }
    [[nodiscard]] const QString& problem() const { return inbox_.problem(); }

private:
    [[nodiscard]] QWidget* makeGroupsPage();
    [[nodiscard]] const recorder::FindingGroup* chosenGroup() const;
    void markChosenGroup(recorder::GroupStatus status);
    void undoMarking();
    void showAll();
    void showGroups();
    void showChosenGroup();
    void showMarks();
    void openAt(const recorder::MatchMoment& moment);

    Opener open_;
    std::vector<recorder::FindingGroup> listed_;
    bool hasListedGroups_ = false;
    std::optional<recorder::FindingGroup> lastMarked_; ///< As it was before.
    QLabel* summary_;
    QLabel* problem_;
    QTabWidget* tabs_;
    QCheckBox* showMarked_;
    QToolButton* undo_;
    QLabel* marked_;
    QTableView* groups_;
    QLabel* explanation_;
    QTableView* builds_;
    QTableView* examples_;
    QTableView* marks_;
    QTableView* quality_;
    QTableView* network_;
    QTableView* unreadable_;
    Inbox inbox_;
};

} // namespace syncscope::inspector
