#pragma once

#include "views/panel.hpp"
#include "views/sequence_diagram.hpp"

class QLabel;
class QToolButton;

namespace syncscope::inspector {

/// Why the session's subject happened: its cause, its intent's chain, the records that prove it,
/// and what usually fixes it. At a mark, and without a subject, it links to the findings there.
class EvidencePanel : public Panel {
public:
    explicit EvidencePanel(Session& session);

protected:
    void refresh(Changes changes) override;

private:
    void showLinks();
    void showWords(const Subject& subject);
    void showChain(const Subject& subject);

    QLabel* title_;
    QLabel* ticks_;
    QToolButton* start_;
    QLabel* summary_;
    QLabel* linksTitle_;
    std::vector<QToolButton*> links_;
    std::vector<const recorder::Finding*> linked_; ///< Only to notice a change.
    QToolButton* error_;
    QToolButton* verdict_;
    QLabel* chainTitle_;
    SequenceDiagram* chain_;
    QLabel* chainNotes_;
    QLabel* recordsTitle_;
    SequenceDiagram* records_;
    QLabel* fixTitle_;
    QLabel* fix_;
};

} // namespace syncscope::inspector
