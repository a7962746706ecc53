#include "app/start_page.hpp"
#include "state/formatting.hpp"
#include "views/widgets.hpp"

#include <QFileInfo>
#include <QFontDatabase>
#include <QPushButton>

namespace syncscope::inspector {
namespace {

QLabel* scaledLabel(const QString& text, double scale) {
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setBold(true);
    label->setFont(font);
    return label;
}

QLabel* commandLabel(const QString& command) {
    QLabel* label = plainLabel(command);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(label->font().pointSizeF());
    label->setFont(font);
    label->setBackgroundRole(QPalette::Base);
    label->setAutoFillBackground(true);
    label->setMargin(8);
    return label;
}

} // namespace

QString recentText(const QStringList& files) {
    const QFileInfo first(files.value(0));
    const QString more = files.size() > 1 ? QString(" and %1 more").arg(files.size() - 1) : "";
    return plainText((first.fileName() + more + "  —  " + first.path()).toStdString())
        .replace("&", "&&");
}

StartPage::StartPage(std::function<void()> browse, std::function<void(const QStringList&)> open)
    : open_(std::move(open)), recent_(new QVBoxLayout) {
    setObjectName("start page");
    auto* card = new QWidget;

    auto* button = new QPushButton("Open recordings…");
    connect(button, &QPushButton::clicked, this, std::move(browse));

    auto* column = new QVBoxLayout(card);
    column->setSpacing(8);
    QLabel* icon = plainLabel();
    icon->setPixmap(QIcon(":/syncscope.svg").pixmap(56));
    auto* title = new QHBoxLayout;
    title->addWidget(icon);
    title->addWidget(scaledLabel("Syncscope", 2.4), 1);
    column->addLayout(title);
    column->addWidget(mutedLabel("Drop the server's recording and a player's on this window, to "
                                 "see where they diverge and why."));
    column->addWidget(button, 0, Qt::AlignLeft);
    column->addLayout(recent_);
    column->addSpacing(14);
    column->addWidget(scaledLabel("How to get a recording", 1.2));
    column->addWidget(plainLabel("Play the sample match with bots, some of them on bad links:"));
    column->addWidget(commandLabel(
        "syncscope-moba match --seconds 120 --link wifi --link mobile --record match.syncdb"));
    column->addWidget(plainLabel("Import a packet capture or a table of positions from any game:"));
    column->addWidget(commandLabel("syncscope import --help"));
    column->addWidget(plainLabel(
        "Or link the recorder into your own game, from C or C++. The guide is docs/recording.md."));

    auto* page = new QVBoxLayout(this);
    page->addStretch(2);
    page->addWidget(card, 0, Qt::AlignHCenter);
    page->addStretch(3);
}

void StartPage::setRecent(const QList<QStringList>& recent) {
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
