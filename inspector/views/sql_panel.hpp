#pragma once

#include "models/sql_result.hpp"
#include "views/panel.hpp"

class QLabel;
class QPlainTextEdit;
class QTableView;
class QToolButton;

namespace syncscope::inspector {

/// One statement over the whole match, as `syncscope query` runs it. A row leads to its place.
class SqlPanel : public Panel {
public:
    explicit SqlPanel(Session& session);

    void run(const QString& sql);

protected:
    void refresh(Changes changes) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void runOrStop();
    void list(SqlResult result, const QString& status, bool failed = false);
    void choose(int row);
    void copyRows() const;

    SqlResult result_;
    TextTable rows_;
    QPlainTextEdit* editor_;
    QToolButton* run_;
    QLabel* status_;
    QTableView* table_;
    std::optional<std::uint64_t> matchUid_; ///< Of the first side of the match that was asked.
    Job query_;
};

} // namespace syncscope::inspector
