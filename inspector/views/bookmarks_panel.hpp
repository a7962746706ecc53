#pragma once

#include "models/text_table.hpp"
#include "views/panel.hpp"

class QLabel;
class QLineEdit;
class QTableView;
class QToolButton;

namespace syncscope::inspector {

/// The match's bookmarks, to rename and delete, among the marks that its sides recorded.
class BookmarksPanel : public Panel {
public:
    explicit BookmarksPanel(Session& session);

protected:
    void refresh(Changes changes) override;

private:
    void choose(int row);
    void showChosen();
    /// Without a note, it deletes the chosen bookmark.
    void edit(const std::optional<QString>& note);

    std::vector<recorder::MatchMark> marks_;
    TextTable rows_;
    QTableView* table_;
    QLineEdit* note_;
    QToolButton* delete_;
    QLabel* summary_;
    std::optional<recorder::MatchMark> chosen_;
};

} // namespace syncscope::inspector
