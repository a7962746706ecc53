#include "state/level_picture.hpp"

#include <syncscope/schema/error.hpp>

#include <QFileInfo>
#include <QImageReader>
#include <QLocale>
#include <QPolygonF>
#include <QSettings>
#include <QUrl>

namespace syncscope::inspector {
namespace {

/// A larger picture is scaled down to this, which bounds its memory to 64 MB.
constexpr int kLargestLevelSide = 4096;
/// Qt refuses an image that takes more than this many MB to decode.
constexpr int kLevelDecodingLimit = 512;

} // namespace

LevelBounds LevelBounds::parse(const QString& text) {
    const QStringList parts = text.split(',');
    std::array<double, 4> edges{};
    bool valid = parts.size() == 4;
    for (qsizetype index = 0; valid && index < 4; ++index) {
        edges[index] = parts[index].toDouble(&valid);
        valid = valid && std::abs(edges[index]) < 1e12;
    }
    if (!valid || edges[0] == edges[2] || edges[1] == edges[3]) {
        throw UsageError("a level's bounds are four numbers that span an area, "
                         "LEFT,BOTTOM,RIGHT,TOP, such as -50,-30,50,30");
    }
    return {edges[0], edges[1], edges[2], edges[3]};
}

std::optional<LevelBounds> LevelBounds::of(const MapOutline& map) {
    QPolygonF outline;
    for (const MapPoint& point : map.boundary) {
        outline << QPointF(point.x, point.y);
    }
    const QRectF box = outline.boundingRect();
    return box.isEmpty()
               ? std::nullopt
               : std::optional(LevelBounds{box.left(), box.top(), box.right(), box.bottom()});
}

QString LevelBounds::text() const {
    QStringList edges;
    for (const double edge : {left, bottom, right, top}) {
        edges << QString::number(edge, 'f', QLocale::FloatingPointShortest);
    }
    return edges.join(',');
}

LevelPicture::LevelPicture(const QString& imageFile, LevelBounds placed)
    : file(QFileInfo(imageFile).absoluteFilePath()), bounds(placed) {
    QImageReader::setAllocationLimit(kLevelDecodingLimit);
    QImageReader reader(file);
    reader.setDecideFormatFromContent(true);
    reader.setAutoTransform(true);
    const QSize size = reader.size();
    if (qint64(size.width()) * size.height() * 4 > qint64(kLevelDecodingLimit) << 20) {
        throw Error(
            (imageFile + ": a level's picture may have at most 134 million pixels").toStdString());
    }
    if (std::max(size.width(), size.height()) > kLargestLevelSide) {
        reader.setScaledSize(size.scaled(kLargestLevelSide, kLargestLevelSide, Qt::KeepAspectRatio)
                                 .expandedTo({1, 1}));
    }
    image = reader.read().convertToFormat(QImage::Format_ARGB32_Premultiplied);
    if (image.isNull()) {
        throw Error((imageFile + ": cannot read it as a PNG, JPEG or BMP picture: " +
                     reader.errorString().toLower())
                        .toStdString());
    }
    image.setDevicePixelRatio(1); // A name such as "map@2x.png" sets another.
}

QTransform LevelPicture::toGround() const {
    return QTransform::fromScale((bounds.right - bounds.left) / image.width(),
                                 (bounds.bottom - bounds.top) / image.height()) *
           QTransform::fromTranslate(bounds.left, bounds.top);
}

QString levelKey(const recorder::Match& round) {
    const std::string& name = round.rounds().front().name;
    const auto outline = LevelBounds::of(round.description().map);
    const QString map = !name.empty() ? QString::fromStdString(name)
                        : outline     ? outline->text()
                                      : QString();
    return "levels/" + QUrl::toPercentEncoding(QString::fromStdString(round.description().name)) +
           '+' + QUrl::toPercentEncoding(map);
}

void rememberLevel(QSettings& settings, const recorder::Match& round, const LevelPicture* level) {
    if (level == nullptr) {
        settings.remove(levelKey(round));
    } else {
        settings.setValue(levelKey(round), QStringList{level->file, level->bounds.text()});
    }
}

std::shared_ptr<const LevelPicture> rememberedLevel(const QSettings& settings,
                                                    const recorder::Match& round) {
    const QStringList kept = settings.value(levelKey(round)).toStringList();
    return kept.size() == 2 ? std::make_shared<LevelPicture>(kept[0], LevelBounds::parse(kept[1]))
                            : nullptr;
}

} // namespace syncscope::inspector
