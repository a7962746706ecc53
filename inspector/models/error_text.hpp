#pragma once

// How the window words an entity's error.

#include "state/formatting.hpp"

#include <syncscope/recorder/internal/error_series.hpp>

namespace syncscope::inspector {

/// "+0.25", "3.00°", or "differs" for a field whose values have no distance.
QString offByText(const Field& field, const recorder::FieldError& error);

/// What is beyond `scale` times rounding, such as "error 1.50 m" or "shield off by +20". Empty if
/// nothing is.
QString faultText(const Match& match, const recorder::EntityError& error, double scale);

/// The same with the entity, such as "prediction of drone 7: error 1.50 m".
QString errorSentence(const Match& match, const recorder::EntityError& error, double scale);

/// What it is held against, such as "the server's state of tick 117".
QString referenceText(const recorder::EntityError& error);

/// Why a layer's row of an entity has no error to show, as a phrase.
QString whyNotCompared(const Match& match, const Scene& scene, Layer layer,
                       const recorder::SceneEntity& entity);

} // namespace syncscope::inspector
