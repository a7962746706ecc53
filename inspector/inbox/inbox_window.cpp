#include "inbox/inbox_window.hpp"

#include "models/text_table.hpp"
#include "views/widgets.hpp"

#include <QCheckBox>
#include <QDateTime>
#include <QFileInfo>
#include <QHeaderView>
#include <QSplitter>
#include <QTabWidget>

#include <utility>

namespace syncscope::inspector {
namespace {

using recorder::DocumentTable;
using recorder::FindingGroup;
using recorder::GroupStatus;

constexpr QSize kInboxSize(1200, 760);
constexpr int kWidestInboxColumn = 420;

enum InboxTab : std::uint8_t { GroupsTab, MarksTab, QualityTab, UnreadableTab };

QTableView* inboxTable(const QString& name) {
    auto* model = new TextTable;
    QTableView* table = denseTable(name, model);
    model->setParent(table);
    table->setFocusPolicy(Qt::StrongFocus);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->horizontalHeader()->setMaximumSectionSize(kWidestInboxColumn);
    return table;
}

/// A table whose last column is text gives that column the rest of its width.
void fillInboxTable(QTableView* view, const DocumentTable& table) {
    std::vector<TextColumn> columns;
    for (const recorder::Column& column : table.columns) {
        columns.push_back({plainText(column.heading), column.align == recorder::Align::Right});
    }
    std::vector<TextRow> rows;
    for (const std::vector<std::string>& cells : table.rows) {
        const bool isAlarming = table.lookOf(rows.size()).alarming;
        TextRow& row = rows.emplace_back();
        for (const std::string& cell : cells) {
            row.push_back({.text = plainText(cell),
                           .toolTip = plainText(cell),
                           .colour = isAlarming ? theme().bad : QColor()});
        }
    }
    view->horizontalHeader()->setStretchLastSection(!columns.empty() && !columns.back().numeric);
    auto* model = static_cast<TextTable*>(view->model());
    model->setColumns(std::move(columns));
    model->setRows(std::move(rows));
}

QSplitter* oneAboveTheOther(QWidget* above, QWidget* below) {
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(above);
    splitter->addWidget(below);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({kInboxSize.height(), kInboxSize.height()});
    return splitter;
}

QString inboxSummary(const recorder::Triage& triage) {
    QStringList sentences{plainText(recorder::headlineOf(triage))};
    for (const std::string& note : triage.notes) {
        sentences << plainText(note);
    }
    return sentences.join(' ');
}

} // namespace

InboxWindow::InboxWindow(const std::vector<std::filesystem::path>& inputs, Opener open)
    : open_(std::move(open)), summary_(plainLabel("Looking for recordings…", true)),
      problem_(plainLabel({}, true)), tabs_(new QTabWidget),
      showMarked_(new QCheckBox("Show known and fixed")),
      undo_(flatButton("Undo", "Gives that group the status that it had before")),
      marked_(plainLabel({})), groups_(inboxTable("groups")), explanation_(plainLabel({}, true)),
      builds_(inboxTable("builds")), examples_(inboxTable("examples")), marks_(inboxTable("marks")),
      quality_(inboxTable("quality")), network_(inboxTable("network")),
      unreadable_(inboxTable("unreadable")), inbox_(inputs, [this] { showAll(); }) {
    setWindowTitle(QFileInfo(std::filesystem::absolute(inputs[0])).canonicalFilePath() +
                   " — Syncscope inbox");
    setWindowIcon(QIcon(":/syncscope.svg"));
    resize(kInboxSize);
    summary_->setObjectName("summary");
    summary_->setMargin(8);
    problem_->setObjectName("problem");
    problem_->setMargin(8);
    problem_->hide();
    tabs_->setObjectName("tabs");
    tabs_->setDocumentMode(true);
    tabs_->addTab(makeGroupsPage(), "Groups");
    tabs_->addTab(marks_, "Marks");
    auto* quality = new QWidget;
    QVBoxLayout* qualityColumn = columnIn(quality);
    QLabel* legend = plainLabel(plainText(std::string(recorder::kQualityLegend)), true);
    legend->setMargin(8);
    qualityColumn->addWidget(legend);
    qualityColumn->addWidget(quality_, 1);
    tabs_->addTab(oneAboveTheOther(quality, network_), "Connection quality");
    tabs_->addTab(unreadable_, "Left out");
    QVBoxLayout* column = columnIn(this);
    column->addWidget(summary_);
    column->addWidget(problem_);
    column->addWidget(tabs_, 1);

    const auto whenActivated = [this](QTableView* table, auto act) {
        connect(table, &QTableView::activated, this,
                [act](const QModelIndex& index) { act(static_cast<std::size_t>(index.row())); });
    };
    whenActivated(groups_, [this](std::size_t row) { openAt(listed_[row].examples[0].moment); });
    whenActivated(examples_,
                  [this](std::size_t row) { openAt(chosenGroup()->examples[row].moment); });
    whenActivated(marks_, [this](std::size_t row) { openAt(inbox_.marks()[row].moment); });
    connect(groups_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { showChosenGroup(); });
    connect(showMarked_, &QCheckBox::toggled, this, [this] { showGroups(); });
}

QWidget* InboxWindow::makeGroupsPage() {
    auto* list = new QWidget;
    QVBoxLayout* listColumn = columnIn(list);
    QHBoxLayout* bar = barIn(listColumn);
    const auto addButton = [&](const QString& text, const QString& toolTip, GroupStatus status) {
        QToolButton* button = flatButton(text, toolTip);
        button->setObjectName(text);
        connect(button, &QToolButton::clicked, this, [this, status] { markChosenGroup(status); });
        bar->addWidget(button);
    };
    addButton("Mark as known", "Hides it until it gets worse", GroupStatus::Known);
    addButton("Mark as fixed", "Hides it until a later build has it", GroupStatus::Fixed);
    addButton("Reopen", "Takes either mark away", GroupStatus::Open);
    connect(undo_, &QToolButton::clicked, this, [this] { undoMarking(); });
    bar->addWidget(undo_);
    undo_->hide();
    marked_->setObjectName("marked");
    marked_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    bar->addWidget(marked_, 1);
    showMarked_->setObjectName("show marked");
    bar->addWidget(showMarked_);
    listColumn->addWidget(groups_, 1);

    auto* details = new QWidget;
    QVBoxLayout* detailsColumn = columnIn(details);
    explanation_->setObjectName("explanation");
    explanation_->setMargin(8);
    detailsColumn->addWidget(explanation_);
    detailsColumn->addWidget(builds_, 2);
    examples_->setWordWrap(true);
    examples_->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    examples_->horizontalHeader()->setMaximumSectionSize(-1);
    detailsColumn->addWidget(examples_, 3);
    return oneAboveTheOther(list, details);
}

const FindingGroup* InboxWindow::chosenGroup() const {
    const QModelIndexList rows = groups_->selectionModel()->selectedRows();
    return rows.isEmpty() || rows[0].row() >= std::ssize(listed_) ? nullptr
                                                                  : &listed_[rows[0].row()];
}

/// It leaves nothing chosen, so that a second click cannot mark another group.
void InboxWindow::markChosenGroup(GroupStatus status) {
    if (chosenGroup() == nullptr) {
        return;
    }
    const FindingGroup group = *chosenGroup();
    groups_->clearSelection();
    inbox_.changeIndex(
        [group, status](recorder::TriageIndex& index) { index.setStatus(group, status); },
        [this, group, status] {
            lastMarked_ = group;
            marked_->setText(plainText(status == GroupStatus::Open
                                           ? "Reopened " + group.fingerprint + "."
                                           : "Marked " + group.fingerprint + " as " +
                                                 std::string(statusName(status)) + "."));
            undo_->show();
        });
}

void InboxWindow::undoMarking() {
    if (const std::optional<FindingGroup> last = std::exchange(lastMarked_, std::nullopt)) {
        undo_->hide();
        inbox_.changeIndex(
            [group = *last](recorder::TriageIndex& index) { index.restoreStatus(group); },
            [this, name = plainText(last->fingerprint)] {
                marked_->setText(name + " is as it was before.");
            });
    }
}

void InboxWindow::showAll() {
    const recorder::Triage& triage = inbox_.triage();
    summary_->setText(inboxSummary(triage));
    QPalette colours = palette();
    colours.setColor(QPalette::WindowText, theme().bad);
    problem_->setPalette(colours);
    problem_->setText(inbox_.problem());
    problem_->setVisible(!inbox_.problem().isEmpty());
    showGroups();
    showMarks();
    fillInboxTable(quality_, qualityTable(triage));
    fillInboxTable(network_, networkTable(triage));
    DocumentTable unreadable{{.columns = {{"Why it was left out"}}}};
    for (const std::string& message : triage.unreadable) {
        unreadable.rows.push_back({message});
    }
    fillInboxTable(unreadable_, unreadable);
    tabs_->setTabText(UnreadableTab, QString("Left out (%1)").arg(triage.unreadable.size()));
}

/// The choice stays with its group when the order changes, and never passes to another.
void InboxWindow::showGroups() {
    const std::string chosen = chosenGroup() != nullptr ? chosenGroup()->fingerprint : "";
    listed_ = inbox_.triage().groups;
    std::erase_if(listed_, [&](const FindingGroup& group) {
        return !group.needsAttention() && !showMarked_->isChecked();
    });
    fillInboxTable(groups_, recorder::groupsTable(listed_));
    tabs_->setTabText(GroupsTab, QString("Groups (%1)").arg(listed_.size()));
    const auto place = std::ranges::find(listed_, chosen, &FindingGroup::fingerprint);
    if (place != listed_.end()) {
        if (&*place != chosenGroup()) {
            groups_->selectRow(static_cast<int>(place - listed_.begin()));
        }
    } else if (!listed_.empty() && !std::exchange(hasListedGroups_, true)) {
        groups_->selectRow(0);
    } else {
        groups_->clearSelection();
    }
    showChosenGroup();
}

void InboxWindow::showChosenGroup() {
    const FindingGroup* group = chosenGroup();
    DocumentTable examples{{.columns = {{"Match"}, {"Build"}, {"Example: double-click to open"}}}};
    for (const recorder::GroupExample& each :
         group != nullptr ? std::span(group->examples) : std::span<recorder::GroupExample>()) {
        examples.rows.push_back(
            {each.moment.matchId, recorder::buildText(each.moment.build), each.summary});
    }
    fillInboxTable(examples_, examples);
    fillInboxTable(builds_, buildsTable(group != nullptr ? *group : FindingGroup()));
    explanation_->setText(group == nullptr
                              ? (listed_.empty() ? "No group needs attention." : "Choose a group.")
                              : capitalised(plainText(standingText(*group))) + ": " +
                                    plainText(group->trendText) + '\n' + plainText(group->fix));
}

void InboxWindow::showMarks() {
    DocumentTable table{{.columns = {{"When"},
                                     {"Match"},
                                     {"Build"},
                                     {"Client"},
                                     {"Tick", recorder::Align::Right},
                                     {"Found just before"},
                                     {"The player's note"}}}};
    for (const recorder::TriageMark& mark : inbox_.marks()) {
        const QString when = mark.unixTime
                                 ? QDateTime::fromMSecsSinceEpoch(mark.unixTime->count() / 1000)
                                       .toString("yyyy-MM-dd HH:mm")
                                 : "-";
        table.rows.push_back({when.toStdString(), mark.moment.matchId,
                              recorder::buildText(mark.moment.build), mark.moment.clientName,
                              std::to_string(mark.moment.tick.value),
                              mark.fingerprint.empty() ? "nothing" : mark.fingerprint, mark.text});
    }
    fillInboxTable(marks_, table);
    tabs_->setTabText(MarksTab, QString(std::ssize(table.rows) < Inbox::kMarksListed
                                            ? "Marks (%1)"
                                            : "Marks (the newest %1)")
                                    .arg(table.rows.size()));
}

void InboxWindow::openAt(const recorder::MatchMoment& moment) {
    const auto nameIfAny = [](const std::string& name) {
        return name.empty() ? std::nullopt : std::optional(name);
    };
    const StartRequest start{.tick = moment.tick,
                             .client = nameIfAny(moment.clientName),
                             .entity = nameIfAny(moment.entityName),
                             .round = std::to_string(moment.round)};
    inbox_.findFiles(moment.matchId, [this, start](std::vector<std::filesystem::path> files) {
        open_(std::move(files), start);
    });
}

} // namespace syncscope::inspector
