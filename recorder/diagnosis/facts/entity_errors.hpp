#pragma once

// The three errors field by field, for showing. The rules read the same joins for their causes.

#include "diagnosis/facts/prediction_log.hpp"

#include <syncscope/recorder/internal/error_series.hpp>

namespace syncscope::recorder::diagnosis {

/// Where errors go, and whose are wanted.
struct ErrorSink {
    EntityId entity = kNoEntity; ///< Or all.
    const ErrorReader::Visitor& visit;

    [[nodiscard]] bool wants(EntityId id) const { return entity == kNoEntity || entity == id; }
};

/// Adds a slot of comparable rows, if its two values differ.
void addFieldError(const Facts& facts, EntityError& into, std::size_t slot, Value value,
                   Value expected, double allowed);

/// The ticks that begin in the window.
TickRange ticksBeginningIn(const Facts& facts);

void listReplicationErrors(const Facts& facts, const ReceivedState& view, const ErrorSink& sink);

/// For each tick of the log's window, the prediction that the client held when it could first
/// compare it. Where that is not recorded, a reconcile's own differences stand in.
void listPredictionErrors(const PredictionLog& log, const ErrorSink& sink);
/// The same for the prediction with that order, if the tick follows just its input.
void listPredictionErrors(const PredictionLog& log, std::uint64_t order, Tick tick,
                          const ErrorSink& sink);
/// For a client that has only StatePairs: those of the predictions that `wanted` takes. They are
/// dated by when they were made.
void listPairedErrors(const Facts& facts, const std::function<bool(const PredictedState&)>& wanted,
                      const ErrorSink& sink);

/// Of the window's frames, those that are so far apart; or only the one with an order.
void listPresentationErrors(const Facts& facts, Micros betweenFrames,
                            std::optional<std::uint64_t> order, const ErrorSink& sink);

} // namespace syncscope::recorder::diagnosis
