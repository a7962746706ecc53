#pragma once

#include <syncscope/recorder/match.hpp>

#include <QImage>
#include <QTransform>

class QSettings;

namespace syncscope::inspector {

/// Where a picture's edges lie on the two ground axes. `left` may exceed `right`, and `bottom`
/// may exceed `top`, for a picture that runs against an axis.
struct LevelBounds {
    double left = 0;
    double bottom = 0;
    double right = 0;
    double top = 0;

    /// "LEFT,BOTTOM,RIGHT,TOP". Throws a UsageError.
    static LevelBounds parse(const QString& text);
    /// Around the map's boundary, if it has one.
    static std::optional<LevelBounds> of(const MapOutline& map);

    [[nodiscard]] QString text() const;
};

/// A picture of the level from above, which lies on the ground.
struct LevelPicture {
    /// Throws an Error if the file is no picture, or is too large.
    LevelPicture(const QString& imageFile, LevelBounds placed);

    /// From the image's pixels to the two ground axes.
    [[nodiscard]] QTransform toGround() const;

    QString file;
    LevelBounds bounds;
    QImage image;
};

/// Keeps the picture for a round's game and map. Null forgets it.
void rememberLevel(QSettings& settings, const recorder::Match& round, const LevelPicture* level);
/// Null if there is none. Throws an Error if its file can no longer be read.
std::shared_ptr<const LevelPicture> rememberedLevel(const QSettings& settings,
                                                    const recorder::Match& round);
/// Equal for the rounds, of any match, that are played on one map of one game.
QString levelKey(const recorder::Match& round);

} // namespace syncscope::inspector
