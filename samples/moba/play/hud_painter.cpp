#include "play/painting.hpp"

#include <syncscope/moba/arena.hpp>
#include <syncscope/moba/rules.hpp>

namespace syncscope::moba {
namespace {

constexpr QColor kPanel{12, 15, 20, 215};
constexpr QColor kDimInk{150, 158, 168};
constexpr double kMargin = 10;

void write(QPainter& painter, const QRectF& box, int alignment, const QString& text,
           const QColor& colour = kInk) {
    painter.setPen(colour);
    painter.drawText(box, alignment, text);
}

QString titleOf(Command command) {
    QString name = QString::fromUtf8(nameOf(command));
    name[0] = name[0].toUpper();
    return name;
}

double secondsUntil(Tick tick, const Screen& screen) {
    return static_cast<double>(tick - screen.view.tick) * kTickSeconds;
}

void paintKey(QPainter& painter, const QRectF& box, QChar key, const QString& name,
              const QString& note, bool ready) {
    painter.setPen(ready ? kGold : QColor(70, 76, 84));
    painter.setBrush(ready ? QColor(48, 52, 58) : QColor(24, 27, 32));
    painter.drawRoundedRect(box, 4, 4);
    const QRectF inside = box.adjusted(0, 3, 0, -3);
    const QColor colour = ready ? kInk : kDimInk;
    setTextSize(painter, 16, true);
    write(painter, inside, Qt::AlignHCenter | Qt::AlignTop, key, colour);
    setTextSize(painter, 11);
    write(painter, inside.adjusted(0, 6, 0, 0), Qt::AlignCenter, name, colour);
    write(painter, inside, Qt::AlignHCenter | Qt::AlignBottom, note, kDimInk);
}

QString noteOn(const Skill& skill, const Hero& hero, const Screen& screen) {
    if (hero.level < skill.level) {
        return QString("level %1").arg(skill.level);
    }
    if (const double wait = secondsUntil(hero.*skill.ready, screen); wait > 0) {
        return QString("%1 s").arg(wait, 0, 'f', 1);
    }
    return skill.mana > 0 ? QString("%1 mana").arg(skill.mana) : "free";
}

void paintHeroPanel(QPainter& painter, const QRectF& frame, const Screen& screen,
                    const Hero& hero) {
    const QRectF panel(frame.center().x() - 282, frame.bottom() - 122 - kMargin, 564, 122);
    painter.fillRect(panel, kPanel);
    QRectF key(panel.left() + 8, panel.top() + 8, 72, 58);
    for (std::size_t slot = 0; slot < kSkills.size(); ++slot, key.translate(78, 0)) {
        const Skill& skill = kSkills[slot];
        paintKey(painter, key, QLatin1Char("QWER"[slot]), titleOf(skill.command),
                 noteOn(skill, hero, screen), whyNot(hero, skill, screen.view.tick).empty());
    }
    key.translate(8, 0);
    for (std::size_t slot = 0; slot < kItems.size(); ++slot, key.translate(78, 0)) {
        const Item& item = kItems[slot];
        const int rank = hero.*item.rank;
        paintKey(painter, key, QLatin1Char("123"[slot]),
                 (titleOf(item.command) + ' ' + QString(rank, 'I')).trimmed(),
                 rank < kMaxRank ? QString("%1 gold").arg(priceOf(item, hero)) : "",
                 whyNot(hero, item).empty());
    }

    const auto gauge = [&](double top, int amount, int most, const QColor& colour) {
        const QRectF box(panel.left() + 8, panel.top() + top, 306, 18);
        paintBar(painter, box, static_cast<double>(amount) / std::max(most, 1), colour);
        write(painter, box, Qt::AlignCenter, QString("%1 / %2").arg(amount).arg(most));
    };
    setTextSize(painter, 12, true);
    gauge(74, hero.body.health, hero.body.maxHealth, {46, 140, 74});
    gauge(96, hero.mana, kMaxMana, kMana.darker(140));
    setTextSize(painter, 13);
    write(painter, panel.adjusted(328, 72, -8, -6), Qt::AlignCenter,
          QString("Player %1 · level %2 · %3 gold\nkills %4 · deaths %5")
              .arg(hero.player)
              .arg(hero.level)
              .arg(hero.gold)
              .arg(hero.kills)
              .arg(hero.deaths));
}

void paintScore(QPainter& painter, const QRectF& frame, const Screen& screen) {
    const QRectF panel(frame.center().x() - 180, kMargin, 360, 30);
    const QRectF inside = panel.adjusted(10, 0, -10, 0);
    painter.fillRect(panel, kPanel);
    setTextSize(painter, 13, true);
    for (const Team team : {Team::Blue, Team::Red}) {
        const auto index = static_cast<std::size_t>(team);
        write(painter, inside,
              Qt::AlignVCenter | (team == Team::Blue ? Qt::AlignLeft : Qt::AlignRight),
              QString("kills %1 · towers %2")
                  .arg(screen.score.kills[index])
                  .arg(screen.score.towers[index]),
              colourOf(team));
    }
    const auto seconds = static_cast<int>(screen.renderTick * kTickSeconds);
    write(painter, inside, Qt::AlignCenter,
          QString::asprintf("%d:%02d", seconds / 60, seconds % 60));
}

void paintMessages(QPainter& painter, const QRectF& frame, const Screen& screen) {
    constexpr std::size_t kMostLines = 6;
    setTextSize(painter, 13);
    double top = kMargin + 40;
    const std::span<const Screen::Message> all = screen.messages;
    for (const Screen::Message& message : all.last(std::min(all.size(), kMostLines))) {
        const QString text = QString::fromStdString(message.text);
        const double width = painter.fontMetrics().horizontalAdvance(text) + 16;
        const QRectF box(frame.right() - kMargin - width, top, width, 22);
        painter.fillRect(box, kPanel);
        write(painter, box, Qt::AlignCenter, text);
        top += 24;
    }
}

void paintMinimap(QPainter& painter, const Camera& camera, const Screen& screen) {
    constexpr double kSide = 170;
    const QRectF box(camera.frame.bottomRight() - QPointF(kSide + kMargin, kSide + kMargin),
                     QSizeF(kSide, kSide));
    const Camera map{box, {kArenaMetres / 2, kArenaMetres / 2}, kSide / kArenaMetres};
    paintGround(painter, map, screen);
    for (const Unit::Type type : {Unit::Type::Minion, Unit::Type::Tower, Unit::Type::Hero}) {
        const double size = 1.3 * (1 + static_cast<int>(type));
        painter.setPen(type == Unit::Type::Hero ? QPen(kInk) : QPen(Qt::NoPen));
        for (const Unit& unit : screen.view.units) {
            if (unit.type == type) {
                painter.setBrush(colourOf(unit.body.team));
                painter.drawEllipse(map.pixelOf(unit.body.at()), size, size);
            }
        }
    }
    painter.setBrush(Qt::NoBrush);
    painter.setPen(kDimInk);
    painter.drawRect(box);
    painter.drawRect(box & QRectF(map.pixelOf(camera.pointAt(camera.frame.topLeft())),
                                  map.pixelOf(camera.pointAt(camera.frame.bottomRight()))));
}

QString ratesOf(const std::deque<Screen::NetSample>& samples) {
    constexpr std::size_t kSamplesInWindow = 20;
    const Screen::NetSample& last = samples.back();
    const Screen::NetSample& first =
        samples[samples.size() - std::min(samples.size(), kSamplesInWindow)];
    const double milliseconds = std::max(toMillis(last.taken - first.taken), 1.0);
    const auto rate = [&](std::uint64_t bytes) {
        return static_cast<double>(bytes) / milliseconds;
    };
    return QString::asprintf("down %.1f, up %.1f kB/s · loss %.0f%%",
                             rate(last.stats.bytesReceived - first.stats.bytesReceived),
                             rate(last.stats.bytesSent - first.stats.bytesSent),
                             100 * last.stats.loss);
}

/// Ten seconds of round trip and buffer depth, with a red line at each correction.
void paintNetGraph(QPainter& painter, const Screen& screen) {
    constexpr QColor kTripColour{130, 235, 150};
    constexpr QColor kBufferColour{140, 200, 255};
    const QRectF panel(kMargin, kMargin, 236, 128);
    const QRectF plot = panel.adjusted(8, 24, -8, -40);
    painter.fillRect(panel, kPanel);
    painter.fillRect(plot, QColor(28, 32, 38));
    double topMs = 100;
    for (const Screen::NetSample& sample : screen.net) {
        while (topMs < toMillis(std::max(sample.stats.roundTrip, sample.stats.bufferDepth))) {
            topMs *= 2;
        }
    }
    QPolygonF trips;
    QPolygonF buffers;
    const double pitch = plot.width() / Screen::kSamples;
    double x = plot.right() - pitch * static_cast<double>(screen.net.size());
    for (const Screen::NetSample& sample : screen.net) {
        x += pitch;
        const auto pointOf = [&](Micros time) {
            return QPointF(x,
                           plot.bottom() - plot.height() * std::max(toMillis(time), 0.0) / topMs);
        };
        trips << pointOf(sample.stats.roundTrip);
        buffers << pointOf(sample.stats.bufferDepth);
        if (sample.corrected) {
            painter.fillRect(QRectF(x - 1, plot.top(), 2, plot.height()), kDanger);
        }
    }
    painter.setPen(kBufferColour);
    painter.drawPolyline(buffers);
    painter.setPen(kTripColour);
    painter.drawPolyline(trips);

    const netcore::ClientStats& stats = screen.net.back().stats;
    const QRectF text = panel.adjusted(8, 5, -8, -5);
    setTextSize(painter, 11);
    write(painter, plot.adjusted(2, 0, 0, 0), Qt::AlignLeft, QString("%1 ms").arg(topMs), kDimInk);
    write(painter, text, Qt::AlignLeft,
          QString::asprintf("round trip %.0f ms", toMillis(stats.roundTrip)), kTripColour);
    write(painter, text, Qt::AlignRight,
          QString::asprintf("buffer %.0f ms", toMillis(stats.bufferDepth)), kBufferColour);
    write(painter, text.adjusted(0, 0, 0, -15), Qt::AlignBottom, ratesOf(screen.net));
    write(painter, text, Qt::AlignBottom,
          QString("corrections %1 · last %2 m")
              .arg(stats.corrections)
              .arg(stats.lastCorrection, 0, 'f', 2),
          kDanger);
}

void paintBanner(QPainter& painter, const QRectF& frame, const QString& text) {
    const QRectF band(frame.left(), frame.center().y() - 130, frame.width(), 52);
    painter.fillRect(band, kPanel);
    setTextSize(painter, 20, true);
    write(painter, band, Qt::AlignCenter, text);
}

} // namespace

void paintHud(QPainter& painter, const Camera& camera, const Screen& screen,
              const QString& banner) {
    const std::optional<Hero>& self = screen.view.self;
    if (self) {
        paintHeroPanel(painter, camera.frame, screen, *self);
        paintScore(painter, camera.frame, screen);
        paintMinimap(painter, camera, screen);
    }
    if (!screen.net.empty()) {
        paintNetGraph(painter, screen);
    }
    paintMessages(painter, camera.frame, screen);
    if (!banner.isEmpty()) {
        paintBanner(painter, camera.frame, banner);
    } else if (self && self->respawnsAt > screen.view.tick) {
        paintBanner(painter, camera.frame,
                    QString("Back in %1 s").arg(std::ceil(secondsUntil(self->respawnsAt, screen))));
    }
}

} // namespace syncscope::moba
