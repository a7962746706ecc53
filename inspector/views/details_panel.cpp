#include "views/details_panel.hpp"
#include "models/entity_table.hpp"
#include "models/error_text.hpp"
#include "state/navigation.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QStyledItemDelegate>

namespace syncscope::inspector {
namespace {

constexpr std::size_t kMostEntitiesOfKind = 500;

/// Whether a snapshot or a reconcile near a moment says which intent was acked.
bool tellsAcks(const Match& match, recorder::SideId own, MatchTime time) {
    constexpr Micros kReach = std::chrono::seconds(10);
    const auto inSnapshot = [](const Snapshot& each) { return each.lastIntent.has_value(); };
    const auto inReconcile = [](const Reconcile& each) { return each.ackedIntent.has_value(); };
    const TimeRange before{time - kReach, time};
    const TimeRange after{time, time + kReach};
    return match.last<Snapshot>(own, before, inSnapshot) ||
           match.last<Reconcile>(own, before, inReconcile) ||
           match.first<Snapshot>(own, after, inSnapshot) ||
           match.first<Reconcile>(own, after, inReconcile);
}

/// Paints a TextTable's cell. A difference gets a tint and a bar.
class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const QRect inner = option.rect.adjusted(5, 0, -4, 0);
        const QFontMetrics& metrics = option.fontMetrics;
        const QString text = index.data().toString();
        const int room = inner.width() - metrics.horizontalAdvance(text);
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        if (!index.data(TextTable::kDifferenceRole).toString().isEmpty()) {
            const QRect box = option.rect.adjusted(1, 1, 0, 0);
            painter->fillRect(box, withAlpha(theme().bad, 0.22));
            painter->fillRect(box.left(), box.top(), 2, box.height(), theme().bad);
        }
        painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
        painter->drawText(inner, index.data(Qt::TextAlignmentRole).toInt() | Qt::TextDontClip,
                          room >= -4 ? text
                                     : metrics.elidedText(text, Qt::ElideRight, inner.width()));
    }
};

} // namespace

DetailsPanel::DetailsPanel(Session& session, std::function<void()> chartField)
    : Panel(session, Change::Grown | Change::Playhead | Change::Client | Change::Entity |
                         Change::Display | Change::Framing),
      fieldTable_(denseTable("fields", &fields_)), empty_(mutedLabel({}, true)),
      pendingTitle_(mutedLabel()), pendingTable_(denseTable("pending", &pending_)) {
    setObjectName("details");
    QVBoxLayout* column = columnIn(this);
    buildBar(barIn(column));

    auto* upper = new QWidget;
    columnIn(upper)->addWidget(fieldTable_);
    upper->layout()->addWidget(empty_);
    empty_->setAlignment(Qt::AlignCenter);
    empty_->setMargin(12);
    upper->setBackgroundRole(QPalette::Base);
    upper->setAutoFillBackground(true);
    auto* lower = new QWidget;
    columnIn(lower)->addWidget(pendingTitle_);
    lower->layout()->addWidget(pendingTable_);
    pendingTitle_->setContentsMargins(6, 0, 0, 2);
    pendingTitle_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(upper);
    splitter->addWidget(lower);
    splitter->setSizes({7200, 2800});
    column->addWidget(splitter, 1);

    pending_.setColumns(pendingColumns());
    pendingTable_->setSelectionMode(QAbstractItemView::NoSelection);
    for (int section = 0; section < 3; ++section) {
        pendingTable_->horizontalHeader()->setSectionResizeMode(section, QHeaderView::Fixed);
        pendingTable_->setColumnWidth(section, fontMetrics().horizontalAdvance("#000000") + 8);
    }
    for (QTableView* table : {fieldTable_, pendingTable_}) {
        table->setItemDelegate(new CellDelegate(table));
    }
    connect(fieldTable_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) { chooseField(index.row()); });
    connect(fieldTable_, &QTableView::doubleClicked, this, std::move(chartField));
}

void DetailsPanel::buildBar(QHBoxLayout* bar) {
    entity_ = flatButton("entity", "Choose an entity");
    entity_->setMenu(new QMenu(entity_));
    entity_->setPopupMode(QToolButton::InstantPopup);
    entity_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    entity_->setMinimumWidth(80);
    entity_->setAutoRaise(false);
    connect(entity_->menu(), &QMenu::aboutToShow, this, [this] { listEntities(); });

    auto* tolerance = new QDoubleSpinBox;
    tolerance->setObjectName("tolerance");
    tolerance->setRange(0, 9999);
    tolerance->setDecimals(1);
    tolerance->setValue(session().tolerance());
    tolerance->setSuffix("×");
    tolerance->setFocusPolicy(Qt::ClickFocus);
    tolerance->setToolTip(toolTipText(
        "A value is highlighted when its error is more than this multiple of what "
        "rounding and its field's tolerance account for. At 1 it is as in the diagnosis."));
    connect(tolerance, &QDoubleSpinBox::valueChanged, this,
            [this](double scale) { session().setTolerance(scale); });
    connect(tolerance, &QDoubleSpinBox::editingFinished, tolerance, &QWidget::clearFocus);

    QToolButton* next = flatButton(
        "Next ≠", "Go to where this entity's next error begins; if it has none, any entity's (N)");
    connect(next, &QToolButton::clicked, this, [this] { goToNextDifference(); });

    bar->addWidget(entity_, 1);
    bar->addWidget(mutedLabel("Tolerance"));
    bar->addWidget(tolerance);
    bar->addWidget(next);
}

void DetailsPanel::listEntities() {
    QMenu* menu = entity_->menu();
    menu->clear();
    qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    const Match& match = session().match();
    std::map<std::uint16_t, std::map<EntityId, QString>> byKind;
    for (const recorder::SceneLayer& layer : session().scene().layers.items) {
        for (const recorder::SceneEntity& entity : layer.entities) {
            if (byKind[entity.row.kind].size() < kMostEntitiesOfKind) {
                byKind[entity.row.kind].emplace(entity.row.id, entityText(match, entity));
            }
        }
    }
    for (auto& [kind, entities] : byKind) {
        QMenu* submenu =
            menu->addMenu(plainText(match.description().kinds[kind].name).replace("&", "&&"));
        for (auto& [id, text] : entities) {
            submenu->addAction(text.replace("&", "&&"), this, [this, chosen = id] {
                session().setEntity(chosen);
                session().announce(Change::Framing);
            });
        }
    }
}

void DetailsPanel::chooseField(int row) {
    if (!showingField_ && fieldTable_->hasFocus() && row >= 0 && row < std::ssize(slotNames_) &&
        !slotNames_[row].empty()) {
        session().setField(slotNames_[row]);
    }
}

/// Rows come and go with errors, so the selection follows the field's name.
void DetailsPanel::showField(bool scroll) {
    const auto found = std::ranges::find(slotNames_, session().field());
    if (session().field().empty() || found == slotNames_.end()) {
        markRow(*fieldTable_, -1);
        return;
    }
    const auto row = static_cast<int>(found - slotNames_.begin());
    markRow(*fieldTable_, row);
    if (scroll) {
        fieldTable_->scrollTo(fields_.index(std::min(row + 2, fields_.rowCount() - 1), 0));
        fieldTable_->scrollTo(fields_.index(row, 0));
    }
}

void DetailsPanel::refresh(Changes changes) {
    const Match& match = session().match();
    const recorder::SceneEntity* entity = session().scene().find(session().entity());
    const bool chosen = session().entity() != kNoEntity;
    const QString name =
        chosen ? "entity " + plainText(match.names().of(session().entity())) : "No entity";
    entity_->setText(
        QString(entity != nullptr ? entityText(match, *entity) : name).replace("&", "&&"));
    fields_.setColumns(entityColumns(session()));
    DetailRows table = detailRows(session());
    {
        // The current row moves when rows go, which is not the user's choice.
        const QScopedValueRollback quiet(showingField_, true);
        fields_.setRows(std::move(table.rows));
    }
    slotNames_ = std::move(table.slotNames);
    showField(changes.testFlag(Change::Framing));
    fieldTable_->setVisible(entity != nullptr);
    empty_->setVisible(entity == nullptr);
    empty_->setText(match.description().kinds.empty()
                        ? "Not recorded: this recording has no entities."
                    : chosen ? "No layer has " + name + " at this time."
                             : "Click an entity in the arena, or choose one above.");

    const auto own = match.sideOf(session().client(), session().playhead());
    const bool recorded = own && recorder::covers(match.side(*own), session().playhead()) &&
                          match.side(*own).info.supplies.has(RecordKind::Intent);
    const bool known = recorded && tellsAcks(match, *own, session().playhead());
    pending_.setRows(known ? pendingRows(session()) : std::vector<TextRow>());
    pendingTitle_->setText(!recorded ? "Pending inputs: not recorded here"
                           : !known  ? "Pending inputs: acks not recorded here"
                           : pending_.rowCount() == 0
                               ? "Pending inputs: none"
                               : "Pending inputs: not yet acknowledged by a snapshot");
}

void DetailsPanel::goToNextDifference() {
    const recorder::ErrorQuery query{
        session().client(),
        {session().playhead() + Micros(1), session().round().time.last},
        session().entity()};
    search_ = session().jobs().start(
        "Looking for an error",
        [this, errors = session().errors(), query, scale = session().tolerance(),
         place = std::pair(session().match().id(), session().round().number)](
            const recorder::Progress& progress) {
            auto error = errors.firstNew(query, scale, progress);
            if (!error && query.entity != kNoEntity) {
                error = errors.firstNew({query.client, query.range}, scale, progress);
            }
            return [this, error, place] {
                if (!error) {
                    Q_EMIT session().statusMessage(
                        "No later error of this client goes beyond the tolerance");
                } else if (std::pair(session().match().id(), session().round().number) == place) {
                    showError(*error);
                }
            };
        },
        session().failureReporter());
}

void DetailsPanel::showError(const recorder::EntityError& error) {
    const Match& match = session().match();
    // The others are dated by a frame, or by a prediction that has no tick of its own.
    const bool ofTick =
        error.type != recorder::ErrorType::Presentation &&
        match.timeOfTick(recorder::wholeTickAt(match, error.time + Micros(1))) == error.time;
    const MatchTime time =
        ofTick ? momentOfTick(match, recorder::wholeTickAt(match, error.time + Micros(1)))
               : error.time;
    session().setAlignment(ofTick ? Alignment::SameTick : Alignment::SameMoment);
    session().seek(time);
    session().setEntity(error.entity);
    frameError(session());
    Q_EMIT session().statusMessage("At " + clockText(secondsOf(time)) + ", " +
                                   errorSentence(session().match(), error, session().tolerance()));
}

} // namespace syncscope::inspector
