#include "views/entities_panel.hpp"
#include "state/short_ids.hpp"
#include "views/widgets.hpp"

#include <QHeaderView>

namespace syncscope::inspector {
namespace {

std::vector<TextColumn> entityListColumns(EntityRows::Column sortedBy) {
    std::vector<TextColumn> columns{{"Entity"}, {"Lifetime"}, {"Error", true}, {"≈ B/s", true}};
    columns[sortedBy].colour = theme().text;
    return columns;
}

} // namespace

EntitiesPanel::EntitiesPanel(Session& session)
    : Panel(session,
            Change::Grown | Change::Playhead | Change::Client | Change::Entity | Change::Display),
      entities_(session), scope_(choiceBox("entity scope", {"At the playhead", "All"},
                                           "Which of the round's entities are listed")),
      summary_(footLabel("entity summary")), table_(denseTable("entities", &rows_)) {
    QLineEdit* search = searchField("entity search", "Kind, name or id");
    rows_.setColumns(entityListColumns(choice_.sortBy));
    fitColumns(*table_, {"", "00:00–00:00", "0.000 m", "00000"});
    table_->setTextElideMode(Qt::ElideMiddle);
    table_->horizontalHeader()->setSectionsClickable(true);
    table_->horizontalHeader()->setToolTip("Click a heading to sort");
    QVBoxLayout* column = columnIn(this);
    QHBoxLayout* bar = barIn(column);
    bar->addWidget(search, 1);
    bar->addWidget(scope_);
    column->addWidget(table_, 1);
    column->addWidget(summary_);
    setFocusProxy(search);

    connect(search, &QLineEdit::textChanged, this, [this](const QString& text) {
        choice_.text = searchedFor(text);
        list();
    });
    connect(scope_, &QComboBox::currentIndexChanged, this, [this](int index) {
        choice_.wholeRound = index == 1;
        list();
    });
    connect(table_->horizontalHeader(), &QHeaderView::sectionClicked, this,
            [this](int section) { sortBy(section); });
    onRowChosen(*table_, [this](int row) {
        goToRow(entities_.startAt(row), kNoClient, entities_.entityAt(row));
    });
}

void EntitiesPanel::sortBy(int column) {
    choice_.reversed = column == choice_.sortBy && !choice_.reversed;
    choice_.sortBy = static_cast<EntityRows::Column>(column);
    list();
}

void EntitiesPanel::refresh(Changes changes) {
    const auto& lives = entities_.lives();
    // Without the server's state they are the selected client's. A live match may yet get it.
    const bool ofServer = lives && lives->layer() == Layer::Server;
    const bool otherLayer =
        lives && !ofServer && changes.testFlag(Change::Grown) &&
        recorder::EntityLives(session().match(), session().client()).layer() != lives->layer();
    const std::size_t files = session().match().files().size();
    if (std::exchange(files_, files) != files || changes.testFlag(Change::Opened) || otherLayer ||
        (changes.testFlag(Change::Client) && !ofServer)) {
        pause();
        stale_ = true;
        entities_.setLives(nullptr);
    }
    stale_ |= changes.testFlag(Change::Grown);
    readLives();
    list();
    if (const int row = table_->currentIndex().row();
        row >= 0 && changes.testFlag(Change::Entity)) {
        bringIntoView(*table_, row);
    }
}

void EntitiesPanel::pause() {
    stale_ |= reading_.running();
    reading_ = {};
}

void EntitiesPanel::readLives() {
    if (reading_.running() || !std::exchange(stale_, false)) {
        return;
    }
    reading_ = session().jobs().start(
        {},
        [this, match = session().match(), client = session().client(),
         known = entities_.lives()](const recorder::Progress& progress) {
            auto lives = known ? std::make_shared<recorder::EntityLives>(*known)
                               : std::make_shared<recorder::EntityLives>(match, client);
            lives->update(match, progress);
            return [this, lives, number = match.rounds().front().number, id = match.id()] {
                // The session may have moved on, and not yet have said so.
                if (number == session().round().number && id == session().match().id()) {
                    entities_.setLives(lives);
                    readLives();
                    list();
                }
            };
        },
        session().failureReporter());
}

void EntitiesPanel::list() {
    if (!session().isOpen()) {
        return;
    }
    markRow(*table_, -1);
    rows_.setColumns(entityListColumns(choice_.sortBy));
    entities_.update(choice_);
    rows_.setRows(entities_.count(), [this](int row, int column) {
        return row < entities_.count() ? entities_.cell(row, column) : TextCell();
    });
    markRow(*table_, entities_.rowOf(session().entity()));

    const auto& lives = entities_.lives();
    QString summary = QString::number(entities_.count()) +
                      (entities_.count() == 1 ? " entity" : " entities") +
                      (choice_.wholeRound && lives ? " in all" : " at the playhead");
    if (session().match().description().kinds.empty()) {
        summary = "Not recorded: this recording has no entities";
    } else if (!lives) {
        summary += ". Reading their lifetimes…";
    } else if (lives->all().size() == recorder::kMostEntityLives) {
        summary += ". Only the first " + countText(lives->all().size(), "lifetime") + " are known.";
    } else if (lives->layer().value_or(Layer::Server) != Layer::Server) {
        summary += ". Lifetimes are as this client saw them.";
    }
    summary_->setText(summary);
}

} // namespace syncscope::inspector
