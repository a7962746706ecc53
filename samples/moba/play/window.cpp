#include "play/window.hpp"

#include "play/painting.hpp"

#include <syncscope/moba/arena.hpp>
#include <syncscope/moba/rules.hpp>

#include <QCheckBox>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QShortcut>
#include <QStatusBar>
#include <QToolBar>

namespace syncscope::moba {
namespace {

/// Draws the screen, and passes clicks and keys on.
class Playfield : public QWidget {
public:
    explicit Playfield(Human& human) : human_(human) {
        setMinimumSize(960, 540);
        setMouseTracking(true);
        setFocusPolicy(Qt::StrongFocus);
        setAttribute(Qt::WA_OpaquePaintEvent);
        setContextMenuPolicy(Qt::PreventContextMenu);
        setCursor(Qt::CrossCursor);
    }

    void setBanner(const QString& text) {
        banner_ = text;
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        paintArena(painter, camera(), human_.screen());
        paintHud(painter, camera(), human_.screen(), banner_);
    }

    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

    void mouseMoveEvent(QMouseEvent* event) override {
        cursor_ = event->position();
        if (event->buttons().testFlag(Qt::RightButton)) {
            human_.click(camera().pointAt(cursor_));
        }
    }

    void keyPressEvent(QKeyEvent* event) override {
        // A letter's key code is its capital, and these are in the order of Command.
        constexpr std::string_view kKeys = "QWER123";
        const auto key = std::ranges::find(kKeys, event->key());
        if (key != kKeys.end() && !event->isAutoRepeat()) {
            human_.press(static_cast<Command>(1 + (key - kKeys.begin())),
                         camera().pointAt(cursor_));
        } else if (event->key() == Qt::Key_S) {
            human_.halt();
        }
    }

private:
    [[nodiscard]] Camera camera() const {
        constexpr double kMetresHigh = 38;
        const std::optional<Hero>& self = human_.screen().view.self;
        return {rect(), self ? self->body.at() : Vec2{kArenaMetres / 2, kArenaMetres / 2},
                height() / kMetresHigh};
    }

    Human& human_;
    QPointF cursor_;
    QString banner_ = "Connecting…";
};

} // namespace

Window::Window(RemoteClients& remotes, Human& human, const Arguments& args)
    : remotes_(remotes), human_(human), gameClient_(remotes.loop().clients().front()),
      switches_(args.match.client.switches), uploadsClips_(args.record.empty()) {
    setWindowTitle(QString("Syncscope MOBA: player %1").arg(gameClient_.id().value));
    setContextMenuPolicy(Qt::NoContextMenu);
    resize(1200, 760);
    auto* field = new Playfield(human);
    setCentralWidget(field);
    field->setFocus();
    addSwitches();
    statusBar()->addWidget(new QLabel("Right-click: move or attack  ·  Q W E R: cast at the cursor"
                                      "  ·  S: stop  ·  1 2 3: buy"));

    human.onFrame = [field] { field->update(); };
    remotes.onNews = [this, field](const netcore::ClientNews& news) {
        using What = netcore::ClientNews::What;
        if (news.what == What::Connected) {
            field->setBanner("");
        } else if (news.what == What::Disconnected) {
            field->setBanner((gameClient_.hasLeft() ? "Disconnected: " : "Connecting again: ") +
                             QString::fromStdString(news.text));
        } else if (news.what == What::UploadDone) {
            human_.say("The server has your clip");
        }
    };
}

Window::~Window() {
    human_.onFrame = nullptr;
    remotes_.onNews = nullptr;
}

void Window::addSwitches() {
    QToolBar* bar = addToolBar("Netcode");
    bar->setMovable(false);
    const auto addSwitch = [&](const QString& name, Qt::Key key, bool& value) {
        auto* box = new QCheckBox(name);
        box->setChecked(value);
        box->setFocusPolicy(Qt::NoFocus);
        connect(new QShortcut(key, this), &QShortcut::activated, box, &QCheckBox::toggle);
        connect(box, &QCheckBox::toggled, this, [this, &value](bool on) {
            value = on;
            gameClient_.client().setSwitches(gameClient_.now(), switches_);
        });
        bar->addWidget(box);
    };
    addSwitch("Prediction (F1)", Qt::Key_F1, switches_.prediction);
    addSwitch("Reconciliation (F2)", Qt::Key_F2, switches_.reconciliation);

    auto* choice = new QComboBox;
    choice->addItems(
        {"No interpolation (F3)", "Linear interpolation (F3)", "Spline interpolation (F3)"});
    choice->setCurrentIndex(static_cast<int>(switches_.interpolation));
    choice->setFocusPolicy(Qt::NoFocus);
    connect(new QShortcut(Qt::Key_F3, this), &QShortcut::activated, this,
            [choice] { choice->setCurrentIndex((choice->currentIndex() + 1) % choice->count()); });
    connect(choice, &QComboBox::currentIndexChanged, this, [this](int index) {
        switches_.interpolation = static_cast<netcore::Interpolation>(index);
        gameClient_.client().setSwitches(gameClient_.now(), switches_);
    });
    bar->addWidget(choice);
    bar->addSeparator();
    bar->addAction("That looked wrong (F9)", Qt::Key_F9, this, [this] { markThisMoment(); })
        ->setAutoRepeat(false);
}

void Window::markThisMoment() {
    gameClient_.client().mark(gameClient_.now(), "that looked wrong");
    human_.say(uploadsClips_ ? "Marked; a clip will go to the server" : "Marked in the recording");
}

} // namespace syncscope::moba
