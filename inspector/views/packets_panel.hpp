#pragma once

#include "models/packet_list.hpp"
#include "views/panel.hpp"

class QComboBox;
class QLabel;
class QSpinBox;
class QTableView;
class QTreeWidget;

namespace syncscope::inspector {

/// "Packets", or for a game over a stream "Messages".
QString packetsText(const Match& match);

/// The selected client's packets; the chosen one opens into what it carried and what that cost.
class PacketsPanel : public Panel {
public:
    explicit PacketsPanel(Session& session);

protected:
    void refresh(Changes changes) override;

private:
    [[nodiscard]] PacketFilter wantedFilter() const;
    void search();
    void list(std::vector<recorder::Passage> packets);
    void scrollToPlayhead();
    void open(int row);

    PacketList packets_;
    QComboBox* direction_;
    QComboBox* fates_;
    QComboBox* scope_;
    QSpinBox* leastBytes_;
    QLabel* summary_;
    QTableView* table_;
    QTreeWidget* contents_;
    std::optional<PacketFilter> filter_; ///< Of the list, or of the search under way.
    std::optional<recorder::Passage> opened_;
    Job search_;
};

} // namespace syncscope::inspector
