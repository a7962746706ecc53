#pragma once

#include "models/log_page.hpp"
#include "models/text_table.hpp"
#include "views/panel.hpp"

class QComboBox;
class QLabel;
class QLineEdit;
class QTableView;

namespace syncscope::inspector {

/// Every side's records in order of time, over all rounds. It holds those around the playhead, or
/// around the place that the user has scrolled to.
class LogPanel : public Panel {
public:
    explicit LogPanel(Session& session);

protected:
    void refresh(Changes changes) override;
    void pause() override { reading_ = {}; }

private:
    void listChoices();
    [[nodiscard]] LogFilter wantedFilter() const;
    void read();
    void list(LogPage page);
    void showSummary();
    void showPlayhead();
    void scrolled();
    void choose(int row);

    TextTable rows_;
    QLineEdit* search_;
    QComboBox* sides_;
    QComboBox* kinds_;
    QLabel* detail_;
    QLabel* summary_;
    QTableView* table_;
    LogPage page_;
    std::optional<LogFilter> asked_;   ///< Of the page, or of the one being read.
    std::optional<LogKey> chosen_;     ///< The record that was clicked, until the playhead moves.
    MatchTime chosenAt_;               ///< Where that click put the playhead.
    std::optional<LogKey> scrolledTo_; ///< Until the playhead moves.
    std::weak_ptr<const void> loaded_; ///< Tells another match from another round of this one.
    bool arranging_ = false;           ///< The table's changes are not the user's.
    Job reading_;
};

} // namespace syncscope::inspector
