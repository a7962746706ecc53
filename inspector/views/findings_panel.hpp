#pragma once

#include "views/panel.hpp"

class QComboBox;
class QLabel;
class QLineEdit;
class QListWidget;

namespace syncscope::inspector {

/// The findings in their rank, above the evidence for the chosen one.
class FindingsPanel : public Panel {
public:
    explicit FindingsPanel(Session& session);

protected:
    void refresh(Changes changes) override;

private:
    [[nodiscard]] bool passes(const recorder::Finding& finding) const;
    void fill();
    void selectSubject();
    void choose(int row);

    QComboBox* scope_;
    QLineEdit* search_;
    QLabel* status_;
    QListWidget* list_;
    std::vector<recorder::Finding> listed_;
};

} // namespace syncscope::inspector
