#pragma once

// How the window formats times, amounts and names.

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/analysis/scene.hpp>
#include <syncscope/schema/names.hpp>

#include <QString>

namespace syncscope::inspector {

using recorder::Alignment;
using recorder::kLayers;
using recorder::Layer;
using recorder::Match;
using recorder::MatchTime;
using recorder::Scene;
using recorder::secondsOf;
using recorder::TickRange;
using recorder::TimeRange;

/// Any number gives a time that is safe to add to and subtract from another.
MatchTime timeAt(double seconds);

/// Text from a recording, on one line and with nothing that reorders its surroundings.
QString plainText(std::string_view text);
QString positionUnit(const Match& match);
/// An identifier such as "intent_resend" as words.
QString spelledOut(std::string_view name);
QString capitalised(QString text);
/// Tool tips guess at markup, so they get escaped text.
QString toolTipText(const QString& text);

/// "12:30.250", with hours where there are any.
QString clockText(double seconds, int decimals = 3);
/// Reads "12:30", "1:02:03.5" or "750s"; nothing for anything else.
std::optional<double> parseClock(const QString& text);

/// Less is the noise of rounding, and is written as 0.
inline constexpr double kLeastAmount = 1e-10;
/// With three or more significant digits, and its unit.
QString amountText(double value, const QString& unit = {});
QString signedAmountText(double value, const QString& unit = {});
/// "812", or "812.33" for a fractional tick.
QString tickText(double tick);
/// "1 packet", "2 packets".
QString countText(std::size_t count, const QString& noun);
/// "x 1.5 m, fire true" for a row of an intent or an event.
QString rowText(const Match& match, const Layout& layout, std::span<const Value> values);

/// "Client 3 · Ada".
QString clientText(const Match& match, ClientId client);
/// Its kind and id, and its label if it has one.
QString entityText(const Match& match, const recorder::SceneEntity& entity);
/// The displayed layer is "Interpolated", except for an entity that the client predicts.
QString layerText(Layer layer, bool predictedEntity = false);

} // namespace syncscope::inspector
