#include "app/start_page.hpp"
#include "state/formatting.hpp"
#include "views/widgets.hpp"

#include <QAction>
#include <QFileInfo>
#include <QPushButton>

namespace syncscope::inspector {
namespace {

QLabel* scaledLabel(const QString& text, double scale) {
    QLabel* label = boldLabel(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    return label;
}

struct StartWay {
    const char* action;
    const char* explanation;
};

constexpr std::array kStartWays{
    StartWay{"Open…", "The recordings of one match. You can also drop them on this window."},
    StartWay{"Open or watch a folder…", "Its newest match, and each one that is recorded there."},
    StartWay{"Open a folder's inbox…", "The bugs of many matches, grouped by cause and build."},
    StartWay{"Import…", "A JSON Lines log, a table of positions or a packet capture."},
    StartWay{"Play the demo", "Bots play the sample game, some of them on bad links."}};

QGridLayout* startButtons(const QWidget& window) {
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(14);
    for (int row = 0; const StartWay& way : kStartWays) {
        auto* button = new QPushButton(way.action);
        button->setObjectName(way.action);
        button->setMinimumHeight(button->fontMetrics().height() + 16);
        QObject::connect(button, &QPushButton::clicked, window.findChild<QAction*>(way.action),
                         &QAction::trigger);
        grid->addWidget(button, row, 0);
        grid->addWidget(mutedLabel(way.explanation), row++, 1);
    }
    grid->setColumnStretch(1, 1);
    return grid;
}

} // namespace

QString recentText(const QStringList& files) {
    const QFileInfo first(files.value(0));
    const QString more = files.size() > 1 ? QString(" and %1 more").arg(files.size() - 1) : "";
    return plainText((first.fileName() + more + "  —  " + first.path()).toStdString())
        .replace("&", "&&");
}

StartPage::StartPage(const QWidget& window, std::function<void(const QStringList&)> open)
    : open_(std::move(open)), recent_(new QVBoxLayout), recentTitle_(scaledLabel("Recent", 1.1)),
      activity_(plainLabel({}, true)) {
    setObjectName("start page");
    activity_->setObjectName("activity");
    activity_->setForegroundRole(QPalette::Link);
    activity_->setMinimumHeight(2 * fontMetrics().height() + 8);
    recentTitle_->hide();
    auto* card = new QWidget;
    auto* column = new QVBoxLayout(card);
    column->setSpacing(8);
    QLabel* icon = plainLabel();
    icon->setPixmap(QIcon(":/syncscope.svg").pixmap(56));
    auto* title = new QHBoxLayout;
    title->addWidget(icon);
    title->addWidget(scaledLabel("Syncscope", 2.4), 1);
    column->addLayout(title);
    column->addWidget(plainLabel("See where a server and its clients diverge, and why."));
    column->addSpacing(10);
    column->addLayout(startButtons(window));
    column->addWidget(activity_);
    column->addWidget(recentTitle_);
    column->addLayout(recent_);
    column->addSpacing(14);
    column->addWidget(
        mutedLabel("To record your own game, start with quickstart.md in the manual."));

    auto* page = new QVBoxLayout(this);
    page->addStretch(2);
    page->addWidget(card, 0, Qt::AlignHCenter);
    page->addStretch(3);
}

void StartPage::setActivity(const QString& text) {
    activity_->setText(text);
}

void StartPage::setRecent(const QList<QStringList>& recent) {
    recentTitle_->setVisible(!recent.isEmpty());
    while (QLayoutItem* item = recent_->takeAt(0)) {
        item->widget()->deleteLater();
        delete item;
    }
    recent_->setSpacing(0);
    for (const QStringList& files : recent) {
        QToolButton* button = flatButton(recentText(files), toolTipText(files.join('\n')));
        connect(button, &QToolButton::clicked, this, [this, files] { open_(files); });
        recent_->addWidget(button, 0, Qt::AlignLeft);
    }
}

} // namespace syncscope::inspector
