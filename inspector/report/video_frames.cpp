#include "report/video_frames.hpp"
#include "views/arena_painter.hpp"
#include "views/orbit_framing.hpp"
#include "views/orbit_painter.hpp"
#include "views/pane_painting.hpp"

#include <QPainter>

namespace syncscope::inspector {
namespace {

/// The followed entity may stray this share of the span before the camera moves.
constexpr double kVideoSlack = 0.12;
constexpr int kProgressHeight = 4;

} // namespace

VideoScript::VideoScript(const Session& session, TimeRange shown)
    : loaded(session.loaded()), range(shown), client(session.client()),
      otherClient(session.otherClient()), entity(session.entity()), alignment(session.alignment()),
      layers(session.layersShown()), level(session.level()) {}

VideoFrames::VideoFrames(VideoScript script) : script_(std::move(script)) {
    session_.open(script_.loaded);
    session_.seek(script_.range.first);
    session_.setClient(script_.client);
    session_.setOtherClient(script_.otherClient);
    session_.setEntity(script_.entity);
    session_.setAlignment(script_.alignment);
    session_.setLevel(script_.level);
    for (const Layer layer : kLayers) {
        session_.showLayer(layer, script_.layers[layer]);
    }
    if (script_.widen) {
        widenCamera();
    }
    rewind();
}

void VideoFrames::rewind() {
    map_ = script_.map;
    orbit_ = script_.orbit;
}

std::vector<ArenaFrame> VideoFrames::framesAt(MatchTime time) {
    session_.seek(time);
    return arenaFrames(session_);
}

void VideoFrames::widenCamera() {
    constexpr int kSamples = 40;
    std::vector<double> reaches;
    Extent world;
    std::vector<ArenaFrame> frames;
    for (int sample = 0; sample <= kSamples; ++sample) {
        frames = framesAt(script_.range.first +
                          (script_.range.last - script_.range.first) * sample / kSamples);
        world.includeWorld(session_.match(), frames[0]);
        double reach = paceOf(frames[0]) / 6; // Any closer, the world would rush by.
        for (const Callout& callout : frames[0].callouts) {
            const double apart = distance(callout.position, frames[0].callouts.back().position);
            reach = std::isfinite(apart) ? std::max(reach, apart) : reach;
        }
        reaches.push_back(reach);
    }
    if (!script_.follow && !world.empty()) {
        const QPointF size = script_.map.flat(world.size());
        const double across =
            size.x() / std::max(1.0, 1.0 * script_.size.width() / script_.size.height());
        script_.map.centre = script_.map.flat(world.centre());
        script_.map.span =
            std::max({1.2 * across, 1.2 * size.y(), world.diagonal() > 0 ? 1e-4 : 10});
        if (script_.orbit) {
            fitOrbit(*script_.orbit, session_.match(), frames[0], world);
        }
        return;
    }
    // A respawn lies far off for a moment, and must not shrink all the rest.
    std::ranges::sort(reaches);
    const double reach = std::min(reaches.back(), 3 * reaches[kSamples * 9 / 10]);
    script_.map.span = std::max(script_.map.span, 3.5 * reach);
    if (script_.orbit) {
        script_.orbit->distance = std::max(script_.orbit->distance, 4.5 * reach);
    }
}

void VideoFrames::follow(const ArenaFrame& arenaFrame) {
    if (orbit_) {
        followOrbit(*orbit_, session_.match(), arenaFrame);
    } else if (const auto place = followedIn(arenaFrame)) {
        const QPointF followed = map_.flat(*place);
        const double strayed = QLineF(followed, map_.centre).length() / map_.span;
        if (std::isfinite(strayed) && strayed > kVideoSlack) {
            map_.centre =
                followed + (map_.centre - followed) * (strayed > 1 ? 0 : kVideoSlack / strayed);
        }
    }
}

QImage VideoFrames::at(MatchTime time) {
    const std::vector<ArenaFrame> frames = framesAt(time);
    if (script_.follow) {
        follow(frames.front());
    }
    QImage image(script_.size, QImage::Format_RGB32);
    image.fill(theme().window);
    QPainter painter(&image);
    painter.setFont(script_.font);
    const int footer = painter.fontMetrics().height() + 12 + kProgressHeight;
    const auto paintPane = [&](QSize pane, const ArenaFrame& arenaFrame) {
        if (orbit_) {
            paintOrbit(painter, pane, session_.match(), arenaFrame, *orbit_);
        } else {
            paintArena(painter, pane, session_.match(), arenaFrame, map_);
        }
    };
    paintPanes(painter, script_.size - QSize(0, footer), frames, paintPane);
    paintFooter(painter, {0, image.height() - footer, image.width(), footer});
    painter.end();
    return image;
}

void VideoFrames::paintFooter(QPainter& painter, const QRect& box) {
    const TimeRange range = script_.range;
    const double share = toSeconds(session_.playhead() - range.first) /
                         toSeconds(range.last - range.first + Micros(1));
    painter.fillRect(QRectF(0, box.top(), box.width(), kProgressHeight), theme().border);
    painter.fillRect(QRectF(0, box.top(), box.width() * share, kProgressHeight), theme().accent);

    QRectF room = QRectF(box).adjusted(10, kProgressHeight, -10, 0);
    const QString clock =
        (script_.speed != 1 ? QString::number(script_.speed) + "× speed    " : QString()) +
        clockText(secondsOf(session_.playhead())) +
        (session_.match().ticks() ? "    tick " + QString::number(session_.tick().value) : "");
    painter.setPen(theme().text);
    painter.drawText(room, Qt::AlignRight | Qt::AlignVCenter, clock);
    room.setRight(room.right() - painter.fontMetrics().horizontalAdvance(clock) - 12);

    painter.setRenderHint(QPainter::Antialiasing);
    for (const Layer layer : kLayers) {
        const QString name = layerText(layer, session_.scene().controls(session_.entity()));
        const int width = painter.fontMetrics().horizontalAdvance(name) + 30;
        if (!script_.layers[layer] || !suppliesLayer(session_.match(), session_.client(), layer) ||
            width > room.width()) {
            continue;
        }
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().layers[layer]);
        drawShape(painter, shapeOf(layer), {room.left() + 5, room.center().y()}, 4.5);
        painter.setPen(theme().text);
        painter.drawText(room.adjusted(15, 0, 0, 0), Qt::AlignVCenter, name);
        room.setLeft(room.left() + width);
    }
}

} // namespace syncscope::inspector
