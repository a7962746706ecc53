#pragma once

#include "views/arena_view.hpp"
#include "views/orbit_view.hpp"

class QComboBox;
class QHBoxLayout;
class QLabel;
class QToolButton;

namespace syncscope::inspector {

/// The arena's panes under their legend, whose entries switch the layers.
class ArenaPanel : public Panel {
public:
    explicit ArenaPanel(Session& session);

    [[nodiscard]] ArenaView* pane(std::size_t index) const { return panes_[index]; }
    [[nodiscard]] const ArenaCamera& camera() const { return camera_; }
    [[nodiscard]] bool following() const;
    /// While it is on, it takes the place of the panes.
    [[nodiscard]] OrbitView& orbit() const { return *orbit_; }

    /// Shows the whole map.
    void fit();
    /// Closes in until the selected entity's positions lie clearly apart, and follows it.
    void frameSelection();
    /// At the pointer.
    void zoom(double factor);
    /// By a share of the pane, to the right.
    void pan(double share);

protected:
    void refresh(Changes changes) override;

private:
    /// Returns the controls that only the flat panes have.
    QWidget* buildBar(QHBoxLayout* bar);
    void offerPlanes();
    void showFrames();
    void keepInSight();
    void cameraMoved(bool panned);
    [[nodiscard]] std::optional<QRectF> calloutBounds() const;
    [[nodiscard]] std::optional<QRectF> worldBounds() const;

    ArenaCamera camera_;
    /// The span that frameSelection() chose, until the user moves the camera.
    std::optional<double> framedSpan_;
    Alignment alignment_ = Alignment::SameMoment; ///< As last shown.
    std::array<ArenaView*, 3> panes_{};
    recorder::PerLayer<QToolButton*> legend_;
    QToolButton* follow_ = nullptr;
    QComboBox* plane_ = nullptr;
    OrbitView* orbit_ = nullptr;
    QWidget* verdictBar_ = nullptr;
    QLabel* verdictText_ = nullptr;
};

} // namespace syncscope::inspector
