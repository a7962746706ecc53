#pragma once

#include "models/entity_rows.hpp"
#include "views/panel.hpp"

class QComboBox;
class QLabel;
class QLineEdit;
class QTableView;

namespace syncscope::inspector {

/// The entities at the playhead or of the whole round, with their lifetime, error and bytes.
class EntitiesPanel : public Panel {
public:
    explicit EntitiesPanel(Session& session);

protected:
    void refresh(Changes changes) override;
    void pause() override;

private:
    void readLives();
    void list();
    void sortBy(int column);

    EntityRows entities_;
    EntityRows::Choice choice_;
    TextTable rows_;
    QComboBox* scope_;
    QLabel* summary_;
    QTableView* table_;
    bool stale_ = true; ///< The round has records that the lives lack.
    std::size_t files_ = 0;
    Job reading_;
};

} // namespace syncscope::inspector
