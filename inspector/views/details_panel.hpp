#pragma once

#include "models/text_table.hpp"
#include "views/panel.hpp"

class QHBoxLayout;
class QLabel;
class QTableView;
class QToolButton;

namespace syncscope::inspector {

/// The selected entity's fields across the four layers, and the client's pending intents.
class DetailsPanel : public Panel {
public:
    /// `chartField` is called when the user asks for a chart of the session's field.
    DetailsPanel(Session& session, std::function<void()> chartField);

    /// Searches in the background, and goes there.
    void goToNextDifference();

protected:
    void refresh(Changes changes) override;

private:
    void buildBar(QHBoxLayout* bar);
    void listEntities();
    void chooseField(int row);
    void showField(bool scroll);
    void showError(const recorder::EntityError& error);

    TextTable fields_;
    std::vector<std::string> slotNames_; ///< Of its rows.
    bool showingField_ = false;
    TextTable pending_;
    QToolButton* entity_ = nullptr;
    QTableView* fieldTable_;
    QLabel* empty_;
    QLabel* pendingTitle_;
    QTableView* pendingTable_;
    Job search_;
};

} // namespace syncscope::inspector
