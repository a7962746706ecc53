#pragma once

#include "client/input_history.hpp"
#include "client/interpolator.hpp"
#include "client/prediction_smoother.hpp"

namespace syncscope::netcore {

/// Runs the client's own entity ahead of the server, and reconciles it with each snapshot.
class Predictor {
public:
    Predictor(const GameModel& model, const ClientSettings& settings, const InputHistory& intents,
              const Reporter& report);

    /// kNoEntity while there is nothing to predict.
    [[nodiscard]] EntityId entity() const { return entity_; }
    [[nodiscard]] std::uint16_t kind() const { return kind_; }
    void stop() { entity_ = kNoEntity; }

    /// Predicts the log's newest tick. Returns false if there is nothing to predict.
    bool advance();

    /// Starts again from the server's state. `acked` is the last intent that the state includes.
    /// Returns the magnitude if that was a correction.
    std::optional<double> reconcile(Time now, const ViewEntity& server,
                                    std::optional<IntentSeq> acked);

    /// The newest prediction, and how it came about; nothing unless it is for `tick`.
    [[nodiscard]] std::optional<Claim> claim(Tick tick) const;
    [[nodiscard]] ConstRow present() const { return rowAt(through_); }
    /// Reports the newest prediction.
    void reportPresent(Time now) const { reportState(now, through_, false); }

    /// `input` is what the next intent would hold.
    DisplayedRow show(Time now, double clock, ConstRow input);

private:
    struct Prediction {
        bool teleported = false;
        bool changed = false; ///< By the latest replay.
    };

    [[nodiscard]] const RowType& type() const { return model_.kind(kind_); }
    [[nodiscard]] ConstRow rowAt(Tick tick) const { return ring_.row(tick).first(type().width()); }
    void store(Tick tick, Prediction prediction);
    void reportState(Time now, Tick tick, bool replay) const;

    /// Fills in the differences, and returns whether one is beyond its tolerance.
    bool compare(Tick tick, ConstRow server, Reconcile& record);
    /// From `work_` at `tick`. Returns whether a teleport is, or was, on the way.
    bool replay(Tick tick, bool anew, Reconcile& record);
    [[nodiscard]] bool teleportedSince(Tick first, Tick last) const;
    [[nodiscard]] double snapDistance() const;

    const GameModel& model_;
    const ClientSettings& settings_;
    const InputHistory& intents_;
    const Reporter& report_;

    EntityId entity_ = kNoEntity;
    std::uint16_t kind_ = 0;
    Tick since_;
    Tick basis_;          ///< Of the snapshot that the predictions start from.
    Tick through_;        ///< Of the newest prediction.
    bool onBasis_ = true; ///< False while an error is left standing.
    TickRing<Prediction> ring_;

    PredictionSmoother display_;
    std::optional<Tick> shownTeleport_; ///< Shown before its intent was made.

    std::vector<Value> work_;
    std::vector<Value> oldPresent_;
    std::vector<Difference> differences_;
};

} // namespace syncscope::netcore
