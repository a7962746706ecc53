// The 3D view, and the level's picture.

#include "support/program.hpp"
#include "support/suite.hpp"
#include "views/orbit_scene.hpp"
#include "window_driver.hpp"

#include <QtWidgets>
#include <numbers>

using namespace syncscope;
using namespace syncscope::inspector;
using test::DroneMatch;
using test::WindowDriver;

namespace {

constexpr EntityId kTruck{1};
constexpr EntityId kRider{2};

/// A truck of 8 by 2 by 2 stands on the origin, with its front turned from X to the second ground
/// axis. Its rider is 3 ahead of it and 2 up. Any more entities stand in rows beyond them.
void recordTruck(const std::filesystem::path& file, Axis up, double unit, std::size_t more = 0) {
    const std::vector<Field> fields{
        {.name = "x", .role = Role::PositionX},
        {.name = "y", .role = Role::PositionY},
        {.name = "z", .role = Role::PositionZ},
        {.name = "turn", .count = 4, .role = Role::Orientation},
        {.name = "on", .type = FieldType::Entity, .role = Role::Parent}};
    const Description game{
        .name = "haulage",
        .kinds = {{"truck", fields, {ShapeType::Box, 0, 2 * unit, 8 * unit, 2 * unit, unit}},
                  {"rider",
                   fields,
                   {ShapeType::Capsule, 0.3 * unit, 1.8 * unit, 0, 0, 0.9 * unit}}},
        .map = {.up = up}};
    std::vector<EntityRow> rows;
    std::vector<Value> values;
    const auto add = [&](std::uint16_t kind, Position at, double sine, EntityId parent) {
        rows.push_back({.id = EntityId{rows.size() + 1}, .kind = kind});
        for (const double number :
             {at.x * unit, at.y * unit, at.z * unit, 0.0, up == Axis::Y ? -sine : 0,
              up == Axis::Z ? sine : 0, std::sqrt(1 - sine * sine)}) {
            values.push_back(Value::real(number));
        }
        values.push_back(Value::entity(parent));
    };
    add(0, {}, std::sqrt(0.5), kNoEntity);
    add(1, worldPoint(up, {3, 0}, 2), 0, kTruck);
    for (std::size_t index = 0; index < more; ++index) {
        const std::size_t row = index / 60;
        add(1, worldPoint(up, QPointF(double(index % 60) - 30, double(row) + 8), 0), 0, kNoEntity);
    }
    recorder::Recorder recorder(file, {.queue = {.waitWhenFull = true}});
    Tap& tap = recorder.addSide({.matchId = "haul",
                                 .description = game,
                                 .supplies = RecordSet::of({RecordKind::ServerState})});
    for (std::int64_t tick = 0; tick < 4; ++tick) {
        tap.record(ServerState{.time = Time(Micros(50'000 * tick)),
                               .tick = Tick{tick},
                               .rows = rows,
                               .values = values});
    }
}

/// Red at the top left, green at the top right, blue at the bottom left and black in the rest.
QString saveQuarters(const std::filesystem::path& file) {
    QImage image(64, 64, QImage::Format_RGB32);
    image.fill(Qt::black);
    QPainter painter(&image);
    painter.fillRect(0, 0, 32, 32, Qt::red);
    painter.fillRect(32, 0, 32, 32, Qt::green);
    painter.fillRect(0, 32, 32, 32, Qt::blue);
    painter.end();
    const QString name = QString::fromStdString(file.string());
    return image.save(name) ? name : QString();
}

/// The primary colour that stands out in a pixel, if one does.
QString tintAt(QWidget& widget, QPointF pixel) {
    const QColor colour = widget.grab().toImage().pixelColor(pixel.toPoint());
    const std::array levels{colour.red(), colour.green(), colour.blue()};
    const auto strongest = std::ranges::max_element(levels);
    return *strongest - std::ranges::min(levels) < 60
               ? "none"
               : std::array{"red", "green", "blue"}[strongest - levels.begin()];
}

Perspective viewOf(const OrbitView& orbit, Axis up) {
    return {orbit.camera(), up, orbit.size()};
}

} // namespace

class OrbitTest : public QObject {
    Q_OBJECT
    test::DroneFiles files_{false};

private slots:
    void fromAboveItShowsWhatTheMapDoes() {
        OrbitCamera camera{.distance = 10, .azimuth = 0, .elevation = std::numbers::pi / 2};
        for (const auto& [up, north] :
             {std::pair(Axis::Z, Position{0, 1, 0}), {Axis::Y, {0, 0, 1}}}) {
            camera.mirrored = false;
            const Perspective view(camera, up, {400, 200});
            // The field of view is 40 degrees: 100 pixels are 10 * tan(20) = 3.64 units.
            QVERIFY(QLineF(*view.pixelOf({3.64, 0, 0}), {300, 100}).length() < 0.5);
            QVERIFY(QLineF(*view.pixelOf(north * 3.64), {200, 0}).length() < 0.5);
            camera.mirrored = true;
            const Perspective mirror(camera, up, {400, 200});
            QVERIFY(QLineF(*mirror.pixelOf(north * 3.64), {200, 200}).length() < 0.5);
        }
    }

    void whatIsBehindTheCameraOrNoNumberIsCutAway() {
        const Perspective view({.distance = 10, .azimuth = 0, .elevation = 0}, Axis::Z, {400, 200});
        QVERIFY(!view.pixelOf({0, -11, 0}));
        QVERIFY(!view.pixelOf({qQNaN(), 0, 0}) && !view.sees({0, qInf(), 0}, 1));
        QVERIFY(!view.line({0, -20, 0}, {5, -12, 0}));
        // A line on the floor that passes under the camera leaves the pane at the bottom.
        const QLineF line = view.line({0, 0, -1}, {0, -1000, -1}).value();
        QVERIFY(line.y1() < 200 && line.y2() > 200 && line.y2() < 250);
    }

    void aBodyIsTurnedAndCarriesItsRider_data() {
        QTest::addColumn<bool>("yUp");
        QTest::addColumn<double>("unit");
        QTest::newRow("Z up, centimetres") << false << 100.0;
        QTest::newRow("Y up, metres") << true << 1.0;
        QTest::newRow("Z up, kilometres") << false << 0.001;
    }

    void aBodyIsTurnedAndCarriesItsRider() {
        QFETCH(bool, yUp);
        QFETCH(double, unit);
        const Axis up = yUp ? Axis::Y : Axis::Z;
        const test::Scratch folder;
        recordTruck(folder / "truck.syncdb", up, unit);
        WindowDriver ui;
        ui.drop({folder.path()});
        ui.session.setEntity(kTruck);
        ui.press(Qt::Key_V);
        OrbitView& orbit = ui.window.arena().orbit();
        QVERIFY(orbit.isVisible() && !ui.window.arena().pane(0)->isVisible());
        QCOMPARE(orbit.camera().ground, 0.0);
        ui.wheel(orbit, {10, 10}, 3);
        const auto pixel = [&](QPointF flat, double height) {
            return viewOf(orbit, up).pixelOf(worldPoint(up, flat, height) * unit).value();
        };
        QVERIFY(QLineF(*orbit.markerOf(Layer::Server, kRider), pixel({0, 3}, 2)).length() < 0.01);
        QVERIFY(pixel({0, 3}, 2).y() < pixel({0, 3}, 0).y() - 15);

        ui.click(orbit, pixel({0, 3}, 3.2).toPoint());
        QCOMPARE(ui.session.entity(), kRider);
        ui.click(orbit, pixel({3.8, 0}, 0.2).toPoint()); // Where an unturned truck would end.
        QCOMPARE(ui.session.entity(), kRider);
        const QPoint tail = pixel({0, -3.6}, 1).toPoint();
        QVERIFY(orbit.grab().toImage().pixelColor(tail) != theme().canvas);
        ui.click(orbit, tail);
        QCOMPARE(ui.session.entity(), kTruck);
    }

    void inACrowdEveryEntityCanBePickedAndFewHaveBodies() {
        const test::Scratch folder;
        recordTruck(folder / "crowd.syncdb", Axis::Z, 1, 3000);
        WindowDriver ui;
        ui.drop({folder.path()});
        ui.press(Qt::Key_V);
        OrbitView& orbit = ui.window.arena().orbit();
        const std::vector<ArenaFrame> frames = arenaFrames(ui.session);
        const auto sighted = sightedEntities(ui.session.match(), frames[0], viewOf(orbit, Axis::Z));
        QVERIFY(sighted.size() > 2500);
        QCOMPARE(std::ranges::count_if(sighted, [](const auto& each) { return !!each.pose; }), 150);
        const QPointF marker = orbit.markerOf(Layer::Server, EntityId{1533}).value();
        QCOMPARE(
            entitySeenAt(marker, ui.session.match(), frames[0], viewOf(orbit, Axis::Z))->row.id,
            EntityId{1533});
    }

    void itFollowsTheEntityUntilItIsPanned() {
        WindowDriver ui;
        ui.drop({files_.folder.path()});
        ui.click("3D");
        OrbitView& orbit = ui.window.arena().orbit();
        const auto marker = [&](Layer layer) { return orbit.markerOf(layer, DroneMatch::kOwn); };
        for (const Layer layer : {Layer::Predicted, Layer::Displayed}) {
            QVERIFY(QLineF(*marker(Layer::Server), *marker(layer)).length() > 10);
            QCOMPARE(orbit.grab().toImage().pixelColor(marker(layer)->toPoint()),
                     theme().layers[layer]);
        }
        ui.drag(orbit, {50, 50}, {150, 80});
        ui.goTo("600");
        QVERIFY(std::abs(orbit.camera().target.x - 600.0 / 8) < 1.5);
        QVERIFY(orbit.rect().contains(marker(Layer::Server)->toPoint()));
        ui.press(Qt::Key_1);
        QVERIFY(!marker(Layer::Server));

        const QPointF before = *marker(Layer::Displayed);
        ui.drag(orbit, {50, 50}, {90, 50}, Qt::ShiftModifier);
        QVERIFY(std::abs(marker(Layer::Displayed)->x() - before.x() - 40) < 5);
        ui.goTo("100");
        QVERIFY(orbit.camera().target.x > 70);
        ui.trigger("Copy command for this view");
        QVERIFY(QApplication::clipboard()->text().contains(" --view 3d"));
    }

    void aLevelsPictureLiesWithinItsBoundsAndIsRemembered() {
        const test::Scratch folder;
        QSettings settings(QString::fromStdString((folder / "settings.ini").string()),
                           QSettings::IniFormat);
        {
            WindowDriver ui(&settings);
            ui.drop({files_.server});
            ui.trigger("Picture of the level…");
            QCOMPARE(ui.find<QLineEdit>("Bounds").text(), "-10,-20,90,20");
            ui.answer(QString::fromStdString(folder.write("notes.png", "hello").string()));
            QVERIFY(ui.text("problem").contains("notes.png: cannot read it"));
            ui.find<QLineEdit>("Bounds").setText("0,-16,80,16");
            ui.answer(saveQuarters(folder / "level.png"));
        }
        recordTruck(folder / "truck.syncdb", Axis::Z, 1);
        WindowDriver ui(&settings);
        ui.drop({folder / "truck.syncdb"});
        QVERIFY(!ui.session.level());
        ui.drop({files_.server});
        ui.click("Map");
        ArenaView& pane = *ui.window.arena().pane(0);
        const std::vector<std::pair<QPointF, QString>> tints{
            {{22, 7}, "red"}, {{62, 7}, "green"}, {{22, -9}, "blue"}, {{85, 7}, "none"}};
        for (const auto& [point, tint] : tints) {
            QCOMPARE(tintAt(pane, ui.window.arena().camera().pixelOf(point, pane.size())), tint);
        }
        ui.press(Qt::Key_V);
        ui.click("Map in 3D");
        OrbitView& orbit = ui.window.arena().orbit();
        for (const auto& [point, tint] : tints) {
            const Perspective view = viewOf(orbit, Axis::Y);
            QCOMPARE(tintAt(orbit, view.pixelOf(view.onGround(point)).value()), tint);
        }
    }

    void aScreenshotShowsTheLevelIn3D() {
        const test::Scratch folder;
        const QString shot = QString::fromStdString((folder / "shot.png").string());
        QStringList words{"open",          QString::fromStdString(files_.folder.path().string()),
                          "--view",        "3d",
                          "--level",       saveQuarters(folder / "level.png"),
                          "--screenshot",  shot,
                          "--level-bounds"};
        const test::Outcome wrong = test::run("syncscope", words + QStringList{"1,2,1,4"});
        QCOMPARE(wrong.exitCode, 2);
        QVERIFY(wrong.err.contains("LEFT,BOTTOM,RIGHT,TOP"));
        // The drone is over the picture's top right quarter.
        QCOMPARE(test::run("syncscope", words << "-900,-900,500,500").err, "");
        const QColor ground = QImage(shot).pixelColor(700, 480);
        QVERIFY(ground.green() > ground.red() + 60);
    }
};

SYNCSCOPE_SUITE(OrbitTest)
#include "orbit_test.moc"
