#include "views/findings_panel.hpp"
#include "state/navigation.hpp"
#include "views/evidence_panel.hpp"
#include "views/widgets.hpp"

#include <QLineEdit>
#include <QListWidget>
#include <QPainter>
#include <QScrollArea>
#include <QSplitter>
#include <QStyledItemDelegate>

namespace syncscope::inspector {
namespace {

using recorder::Finding;

/// The scopes from kFirstClassScope on are the classes of cause.
enum FindingScope : std::uint8_t { kAllFindings, kThisClient, kInRange, kFirstClassScope };

constexpr int kSummaryFlags = Qt::AlignLeft | Qt::AlignTop | Qt::TextWordWrap;
constexpr QMargins kFindingMargins(22, 4, 6, 5);

/// All of it for a bug or a suspect, and otherwise its first sentence.
QString listedSummary(const Finding& finding) {
    const QString summary = plainText(finding.summary);
    const qsizetype end = summary.indexOf(". ");
    return gravityOf(finding) >= Gravity::Suspect || end < 0 ? summary : summary.left(end + 1);
}

/// The cause with its count and time, above whole sentences.
class FindingDelegate : public QStyledItemDelegate {
public:
    FindingDelegate(const std::vector<Finding>& findings, QListWidget* list)
        : QStyledItemDelegate(list), findings_(findings), list_(*list) {}

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option,
                                 const QModelIndex& index) const override {
        const QRect room = QRect(0, 0, list_.viewport()->width(), 100'000) - kFindingMargins;
        const QRect text =
            option.fontMetrics.boundingRect(room, kSummaryFlags, index.data().toString());
        return {list_.viewport()->width(),
                (text + kFindingMargins).height() + option.fontMetrics.height()};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const Finding& finding = findings_[index.row()];
        const QFontMetrics& metrics = option.fontMetrics;
        const QRect inner = option.rect - kFindingMargins;
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        painter->fillRect(option.rect.left(), option.rect.bottom(), option.rect.width(), 1,
                          theme().grid);
        painter->setPen(theme().muted);
        painter->drawText(
            inner, Qt::AlignRight | Qt::AlignTop,
            (finding.occurrences > 1 ? QString::number(finding.occurrences) + "× · " : "") +
                clockText(std::floor(secondsOf(finding.time)), 0));
        painter->setPen(gravityOf(finding) >= Gravity::Suspect ||
                                option.state.testFlag(QStyle::State_Selected)
                            ? theme().text
                            : theme().muted);
        painter->drawText(inner.adjusted(0, metrics.height(), 0, 0), kSummaryFlags,
                          index.data().toString());
        QFont bold = option.font;
        bold.setBold(true);
        painter->setFont(bold);
        painter->setPen(theme().text);
        painter->drawText(inner, Qt::AlignLeft | Qt::AlignTop, plainText(causeName(finding.cause)));
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(QPen(theme().of(finding), 1.5));
        painter->setBrush(theme().of(finding));
        drawShape(*painter, shapeOf(classOf(finding)),
                  {option.rect.left() + 11.0, inner.top() + metrics.height() / 2.0}, 3.8);
        painter->restore();
    }

private:
    const std::vector<Finding>& findings_;
    const QListWidget& list_;
};

} // namespace

FindingsPanel::FindingsPanel(Session& session)
    : Panel(session, Change::Diagnosis | Change::Subject | Change::Client | Change::Range),
      scope_(choiceBox("finding scope", {"All", "This client", "In the range"},
                       "Which findings to list")),
      search_(searchField("finding search", "Filter")), status_(mutedLabel({}, true)),
      list_(new QListWidget) {
    for (std::size_t index = 0; index < recorder::kCauseClasses; ++index) {
        scope_->addItem(
            capitalised(plainText(className(static_cast<recorder::CauseClass>(index)))));
    }
    status_->setObjectName("finding status");
    status_->setContentsMargins(6, 2, 6, 3);
    list_->setObjectName("findings");
    list_->setFrameShape(QFrame::NoFrame);
    list_->setResizeMode(QListView::Adjust);
    list_->setWordWrap(true); // Only then does a new width lay the rows out anew.
    list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    list_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn); // Or the text's width would change.
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setItemDelegate(new FindingDelegate(listed_, list_));

    auto* evidence = new QScrollArea;
    evidence->setWidget(new EvidencePanel(session));
    evidence->setWidgetResizable(true);
    evidence->setFrameShape(QFrame::NoFrame);
    evidence->setFocusPolicy(Qt::NoFocus);
    evidence->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(list_);
    splitter->addWidget(evidence);
    splitter->setSizes({4200, 5800});

    QVBoxLayout* column = columnIn(this);
    QHBoxLayout* bar = barIn(column);
    bar->addWidget(scope_);
    bar->addWidget(search_, 1);
    column->addWidget(status_);
    column->addWidget(splitter, 1);

    connect(scope_, &QComboBox::currentIndexChanged, this, [this] { fill(); });
    connect(search_, &QLineEdit::textChanged, this, [this] { fill(); });
    connect(search_, &QLineEdit::returnPressed, list_, qOverload<>(&QWidget::setFocus));
    connect(list_, &QListWidget::itemSelectionChanged, this,
            [this] { choose(list_->currentRow()); });
    connect(list_, &QListWidget::clicked, this,
            [this](const QModelIndex& index) { choose(index.row()); });
}

bool FindingsPanel::passes(const Finding& finding) const {
    const int scope = scope_->currentIndex();
    const Match& match = session().match();
    const auto lastsIntoRange = [&] {
        const std::vector<TickRange> episodes = finding.round == session().round().number
                                                    ? std::vector{finding.ticks}
                                                    : episodesInRound(session(), finding);
        return !episodes.empty() && session()
                                        .range()
                                        .value_or(session().view())
                                        .overlaps({match.timeOfTick(episodes.front().first),
                                                   match.timeOfTick(episodes.back().last + 1)});
    };
    const bool inScope = scope == kAllFindings ||
                         (scope == kThisClient && finding.client == session().client()) ||
                         (scope == kInRange && lastsIntoRange()) ||
                         scope == kFirstClassScope + static_cast<int>(classOf(finding));
    return inScope && (plainText(causeName(finding.cause)) + ' ' + plainText(finding.summary))
                          .contains(search_->text().trimmed(), Qt::CaseInsensitive);
}

void FindingsPanel::refresh(Changes changes) {
    const int scope = scope_->currentIndex();
    if (changes.testFlag(Change::Diagnosis) ||
        (scope == kThisClient && changes.testFlag(Change::Client)) ||
        (scope == kInRange && changes.testFlag(Change::Range))) {
        fill();
    } else if (changes.testFlag(Change::Subject)) {
        selectSubject();
    }
}

void FindingsPanel::fill() {
    const QSignalBlocker quiet(list_);
    list_->clear();
    listed_.clear();
    const recorder::Diagnosis* diagnosis = session().diagnosis();
    list_->setVisible(diagnosis == nullptr || !diagnosis->findings.empty());
    if (diagnosis == nullptr) {
        status_->setText(session().diagnosisNote());
        status_->setToolTip({});
        return;
    }
    for (const Finding& finding : diagnosis->findings) {
        if (passes(finding)) {
            listed_.push_back(finding);
            auto* item = new QListWidgetItem(listedSummary(finding), list_);
            item->setToolTip(toolTipText(plainText(finding.summary)));
        }
    }
    QStringList limits;
    for (const std::string& limit : diagnosis->limits) {
        limits << plainText(limit);
    }
    QString status = diagnosis->findings.empty() ? "Nothing was found"
                                                 : countText(diagnosis->findings.size(), "finding");
    if (listed_.size() != diagnosis->findings.size()) {
        status = QString::number(listed_.size()) + " of " + status;
    }
    if (!session().diagnosisNote().isEmpty()) {
        status += ' ' + session().diagnosisNote();
    }
    if (!diagnosis->corrections.empty()) {
        status += QString("; %1 of %2 explained")
                      .arg(QString::number(diagnosis->explained()),
                           countText(diagnosis->corrections.size(), "correction"));
    }
    if (diagnosis->mispredictions > 0) {
        status +=
            "; the values show " +
            countText(diagnosis->mispredictions,
                      diagnosis->correctionsRecorded ? "more misprediction" : "misprediction");
    }
    if (!limits.isEmpty()) {
        status += ". Some checks could not run";
    }
    status_->setText(status);
    status_->setToolTip(toolTipText(limits.join('\n')));
    selectSubject();
}

void FindingsPanel::selectSubject() {
    const auto& subject = session().subject().finding;
    const auto found = std::ranges::find_if(listed_, [&](const Finding& each) {
        return subject && each.cause == subject->cause && each.client == subject->client &&
               each.ticks.first == subject->ticks.first && each.entity == subject->entity;
    });
    const QSignalBlocker quiet(list_);
    list_->setCurrentRow(found == listed_.end() ? -1 : static_cast<int>(found - listed_.begin()));
}

void FindingsPanel::choose(int row) {
    if (row >= 0 && row < std::ssize(listed_)) {
        showFinding(session(), listed_[row]);
    }
}

} // namespace syncscope::inspector
