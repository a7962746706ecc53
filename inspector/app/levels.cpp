#include "app/levels.hpp"
#include "app/form_dialog.hpp"
#include "app/main_window.hpp"

#include <QLineEdit>
#include <QSettings>
#include <QToolButton>
#include <QUrl>

namespace syncscope::inspector {

Levels::Levels(Session& session, OrbitView& orbit, QSettings* settings)
    : session_(session), orbit_(orbit), settings_(settings) {
    QObject::connect(&session, &Session::changed, &orbit, [this](Changes changes) {
        if (changes.testAnyFlags(Change::Opened | Change::Grown)) {
            recall();
        }
    });
    QObject::connect(&orbit.mirrorButton(), &QToolButton::toggled, &orbit, [this](bool mirrored) {
        if (settings_ != nullptr && session_.isOpen()) {
            settings_->setValue(mirrorKey(), mirrored);
        }
    });
}

QString Levels::mirrorKey() const {
    return "mirrored/+" +
           QUrl::toPercentEncoding(QString::fromStdString(session_.match().description().name));
}

void Levels::recall() {
    if (const QString key = levelKey(session_.match()); std::exchange(key_, key) == key) {
        return;
    }
    session_.setLevel(nullptr);
    if (settings_ == nullptr) {
        return;
    }
    orbit_.setMirrored(settings_->value(mirrorKey()).toBool());
    try {
        session_.setLevel(rememberedLevel(*settings_, session_.match()));
    } catch (const Error& error) {
        Q_EMIT session_.statusMessage("The level's picture is not shown: " +
                                      plainText(error.what()));
    }
}

void Levels::choose(const std::shared_ptr<const LevelPicture>& level) {
    if (settings_ != nullptr) {
        rememberLevel(*settings_, session_.match(), level.get());
        orbit_.setMirrored(settings_->value(mirrorKey()).toBool());
    }
    key_ = levelKey(session_.match());
    session_.setLevel(level);
}

std::shared_ptr<const LevelPicture> levelFor(const Match& match, const QString& file,
                                             const QString& bounds) {
    const auto placed =
        bounds.isEmpty() ? LevelBounds::of(match.description().map) : LevelBounds::parse(bounds);
    if (!placed) {
        throw UsageError("this game describes no boundary of its map, so the picture needs its "
                         "bounds (--level-bounds)");
    }
    return std::make_shared<LevelPicture>(file, *placed);
}

void askForLevel(MainWindow& window) {
    const Session& session = window.session();
    const MapOutline& map = session.match().description().map;
    auto* dialog = new FormDialog(window, "Picture of the level", "Show");
    QLineEdit* file = dialog->addInput("Picture", "None", "Pictures (*.png *.jpg *.jpeg *.bmp)");
    QLineEdit* bounds = dialog->addLine("Bounds", "LEFT,BOTTOM,RIGHT,TOP");
    dialog->addNote(QString("A view from above. Its bounds are the X of its left edge, the %1 of "
                            "its bottom edge, the X of its right edge and the %1 of its top edge. "
                            "It is remembered for this map.")
                        .arg(map.up == Axis::Z ? 'Y' : 'Z'));
    if (const auto edges = session.level() ? session.level()->bounds : LevelBounds::of(map)) {
        bounds->setText(edges->text());
    }
    file->setText(session.level() ? session.level()->file : QString());
    dialog->ask([&window, file, bounds] {
        window.levels().choose(
            file->text().isEmpty()
                ? nullptr
                : std::make_shared<LevelPicture>(file->text(), LevelBounds::parse(bounds->text())));
    });
}

} // namespace syncscope::inspector
