#include "play/painting.hpp"

#include <syncscope/moba/arena.hpp>
#include <syncscope/moba/rules.hpp>

#include <QPainterPath>

namespace syncscope::moba {
namespace {

constexpr QColor kSkyBlue{140, 225, 255};
constexpr QColor kViolet{205, 150, 255};

QColor faded(QColor colour, double opacity) {
    colour.setAlphaF(static_cast<float>(std::clamp(opacity, 0.0, 1.0)));
    return colour;
}

/// Draws in the arena's metres.
class ArenaPainter {
public:
    ArenaPainter(QPainter& painter, const Camera& camera, const Screen& screen)
        : painter_(painter), camera_(camera), screen_(screen) {}

    void ground() {
        painter_.setRenderHint(QPainter::Antialiasing, false);
        painter_.fillRect(camera_.frame, QColor(12, 15, 17));
        const QRectF arena(camera_.pixelOf({0, kArenaMetres}), camera_.pixelOf({kArenaMetres, 0}));
        painter_.save();
        painter_.setClipRect(arena & camera_.frame);
        painter_.fillRect(arena, QColor(22, 33, 29));
        for (const Unit& unit : screen_.view.units) {
            if (screen_.view.self && unit.body.team == screen_.view.self->body.team) {
                disc(unit.body.at(), isHero(unit.id) ? kHeroSight : kCreepSight, {40, 62, 48});
            }
        }
        QPainterPath lanes;
        for (int number = 0; number < Lane::kCount; ++number) {
            const Lane lane(number, Team::Blue);
            lanes.moveTo(camera_.pixelOf(lane.pointAt(0)));
            lanes.lineTo(camera_.pixelOf(lane.pointAt(lane.metres() / 2)));
            lanes.lineTo(camera_.pixelOf(lane.pointAt(lane.metres())));
        }
        painter_.strokePath(lanes, QPen(QColor(200, 180, 130, 34), pixels(10), Qt::SolidLine,
                                        Qt::RoundCap, Qt::RoundJoin));
        painter_.setRenderHint(QPainter::Antialiasing);
        for (const Team team : {Team::Blue, Team::Red}) {
            disc(baseOf(team), kFountainMetres, faded(colourOf(team), 0.18));
        }
        for (const Rock& rock : rocks()) {
            disc(rock.centre, rock.radius, {62, 68, 74});
            disc(rock.centre + Vec2{-0.1, 0.1} * rock.radius, rock.radius * 0.75, {76, 83, 90});
        }
        painter_.restore();
        painter_.setRenderHint(QPainter::Antialiasing);
    }

    void play() {
        orders();
        for (const Unit& unit : screen_.view.units) {
            if (const Unit* target = screen_.view.find(unit.body.target)) {
                line(unit.body.at(), target->body.at(), faded(colourOf(unit.body.team), 0.45),
                     unit.type == Unit::Type::Minion ? 1 : 2.5);
            }
        }
        for (const Unit& unit : screen_.view.units) {
            if (!isHero(unit.id) && shows(unit.body.at(), kTowerRange)) {
                creep(unit);
            }
        }
        for (const Hero& each : screen_.heroes) {
            hero(each);
        }
        for (const Screen::WindUp& each : screen_.windUps) {
            windUp(each);
        }
        for (const Screen::Flash& each : screen_.flashes) {
            flash(each);
        }
        for (const Screen::Floater& each : screen_.floaters) {
            floater(each);
        }
    }

private:
    [[nodiscard]] double pixels(double metres) const { return metres * camera_.pixelsPerMetre; }

    [[nodiscard]] bool shows(Vec2 centre, double radius) const {
        const double margin = pixels(radius);
        return camera_.frame.adjusted(-margin, -margin, margin, margin)
            .contains(camera_.pixelOf(centre));
    }

    [[nodiscard]] double ageShare(Time born, Micros life) const {
        return toSeconds(screen_.now - born) / toSeconds(life);
    }

    void circle(Vec2 centre, double radius, const QPen& pen, const QBrush& brush) {
        if (shows(centre, radius)) {
            painter_.setPen(pen);
            painter_.setBrush(brush);
            painter_.drawEllipse(camera_.pixelOf(centre), pixels(radius), pixels(radius));
        }
    }

    void disc(Vec2 centre, double radius, const QColor& colour) {
        circle(centre, radius, Qt::NoPen, colour);
    }

    void ring(Vec2 centre, double radius, const QColor& colour, double width) {
        circle(centre, radius, QPen(colour, width), Qt::NoBrush);
    }

    void line(Vec2 from, Vec2 to, const QColor& colour, double width) {
        painter_.setPen(QPen(colour, width, Qt::SolidLine, Qt::RoundCap));
        painter_.drawLine(camera_.pixelOf(from), camera_.pixelOf(to));
    }

    void label(QPointF centre, const QString& text, const QColor& colour) {
        painter_.setPen(colour);
        painter_.drawText(QRectF(centre - QPointF(100, 20), QSizeF(200, 40)), Qt::AlignCenter,
                          text);
    }

    /// Returns where the bar is.
    QRectF healthBar(const Body& body, double metresWide, double pixelsHigh) {
        const QRectF box(camera_.pixelOf(body.at() + Vec2{-metresWide / 2, body.radius + 0.3}) -
                             QPointF(0, 2 * pixelsHigh),
                         QSizeF(pixels(metresWide), pixelsHigh));
        paintBar(painter_, box, static_cast<double>(body.health) / std::max(body.maxHealth, 1),
                 colourOf(body.team));
        return box;
    }

    void orders() {
        const Input& input = screen_.orders;
        if (const Unit* target = screen_.view.find(input.target)) {
            ring(target->body.at(), target->body.radius + 0.3, kGold, 1.5);
        } else if (input.walking && screen_.view.self &&
                   !within(screen_.view.self->body.at(), input.goal, 0.3)) {
            ring(input.goal, 0.35, {130, 235, 150}, 2);
        }
    }

    void creep(const Unit& unit) {
        const Body& body = unit.body;
        const QColor colour = colourOf(body.team);
        if (unit.type == Unit::Type::Tower) {
            ring(body.at(), kTowerRange, faded(colour, 0.3), 1);
            circle(body.at(), body.radius, QPen(colour, 3), colour.darker(300));
            disc(body.at(), body.radius / 2.5, colour);
            healthBar(body, 3.4, 5);
        } else {
            disc(body.at(), body.radius, colour.darker(125));
            if (body.health < body.maxHealth) {
                healthBar(body, 1.1, 2);
            }
        }
    }

    void hero(const Hero& shown) {
        const Body& body = shown.body;
        setTextSize(painter_, 13, true);
        if (!body.alive()) {
            label(camera_.pixelOf(body.at()), QString("× %1").arg(shown.player),
                  faded(colourOf(body.team), 0.7));
            return;
        }
        const bool isOwn = screen_.view.self && screen_.view.self->player == shown.player;
        const double radians = body.facing * std::numbers::pi / 180;
        const Vec2 ahead{std::cos(radians), std::sin(radians)};
        const QColor rim = isOwn ? kGold : kInk;
        line(body.at(), body.at() + ahead * (body.radius + 0.3), rim, 4);
        circle(body.at(), body.radius, QPen(rim, 2), colourOf(body.team));
        label(camera_.pixelOf(body.at()), QString::number(shown.player), Qt::black);
        const QRectF bar = healthBar(body, 2.4, 6);
        if (screen_.view.self && screen_.view.self->body.team == body.team) {
            paintBar(painter_, QRectF(bar.left(), bar.bottom() + 1, bar.width(), 3),
                     static_cast<double>(shown.mana) / kMaxMana, kMana);
        }

        // The player's own hero is shown in the present, and all else a little in the past.
        const double tick =
            isOwn ? static_cast<double>(screen_.view.tick.value) : screen_.renderTick;
        const auto lasts = [tick](Tick ends) { return tick < static_cast<double>(ends.value); };
        constexpr std::array kBuffColours{kGold, kViolet, kSkyBlue};
        for (std::size_t buff = 0; buff < kBuffEnds.size(); ++buff) {
            if (lasts(shown.*kBuffEnds[buff])) {
                ring(body.at(), body.radius + 0.25 + 0.15 * static_cast<double>(buff),
                     kBuffColours[buff], 2);
            }
        }
        if (!isOwn && lasts(shown.windUpEnds)) {
            disc(body.at(), body.radius + 0.8, faded(kGold, 0.3));
        }
    }

    void windUp(const Screen::WindUp& action) {
        if (!screen_.view.self) {
            return;
        }
        const Vec2 here = screen_.view.self->body.at();
        const Input& input = action.input;
        if (input.command == Command::Bolt) {
            line(here, here + direction(input.aim - here) * kBolt.range, faded(kSkyBlue, 0.35), 2);
        } else if (input.command == Command::Shockwave) {
            disc(here, 1.6, faded(kViolet, 0.35));
        } else if (input.command == Command::Smite) {
            const double done = std::min(1.0, ageShare(action.born, fromSeconds(kWindUpSeconds)));
            disc(here, kHeroRadius + 0.8, faded(kGold, 0.3));
            if (const Unit* target = screen_.view.find(input.target)) {
                ring(target->body.at(), 3 - 2 * done, kGold, 3);
            }
        }
    }

    void flash(const Screen::Flash& each) {
        const double age = ageShare(each.born, Screen::kFlashLife);
        const Cast& cast = each.cast;
        if (cast.skill == Command::Bolt) {
            line(cast.from, cast.to,
                 faded(cast.hit ? kSkyBlue : kInk, (cast.hit ? 1 : 0.5) * (1 - age)),
                 pixels(2 * kBoltHalfWidth));
        } else if (cast.skill == Command::Shockwave) {
            ring(cast.from, kShockwave.range * std::min(1.0, 0.4 + 2 * age),
                 faded(kViolet, 1 - age), 6);
        } else {
            line(cast.from, cast.to, faded(kGold, 1 - age), 4);
            disc(cast.to, 1.8, faded(kGold, 0.7 * (1 - age)));
        }
    }

    void floater(const Screen::Floater& each) {
        using Tone = Screen::Floater::Tone;
        constexpr std::array kToneColours{kGold, kDanger, kInk, kViolet};
        const double age = ageShare(each.born, Screen::kFloaterLife);
        const bool concernsPlayer = each.tone == Tone::Dealt || each.tone == Tone::Taken;
        setTextSize(painter_, (concernsPlayer ? 18 : 13) + (each.large ? 6 : 0), true);
        const QPointF place = camera_.pixelOf(each.at + Vec2{0, 2.4 + 2.5 * age});
        const QString text = QString::fromStdString(each.text);
        label(place + QPointF(1, 1), text, faded(Qt::black, 3 - 3 * age));
        label(place, text, faded(kToneColours[static_cast<std::size_t>(each.tone)], 3 - 3 * age));
    }

    QPainter& painter_;
    const Camera& camera_;
    const Screen& screen_;
};

} // namespace

void paintGround(QPainter& painter, const Camera& camera, const Screen& screen) {
    ArenaPainter(painter, camera, screen).ground();
}

void paintArena(QPainter& painter, const Camera& camera, const Screen& screen) {
    ArenaPainter arena(painter, camera, screen);
    arena.ground();
    arena.play();
}

} // namespace syncscope::moba
