#include "views/sql_panel.hpp"
#include "models/field_charts.hpp"
#include "state/short_ids.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/text/table.hpp>

#include <QApplication>
#include <QClipboard>
#include <QFontDatabase>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPlainTextEdit>
#include <QSplitter>

namespace syncscope::inspector {
namespace {

constexpr int kWidestSqlColumn = 420;
constexpr int kSqlRowsMeasured = 40;
constexpr const char* kSqlHint =
    "Ctrl+Enter runs it. A row with seconds or tick seeks, and client and entity select.";

constexpr std::array<std::pair<const char*, const char*>, 7> kSqlExamples{{
    {"Findings", "SELECT seconds, cause, class, client, entity, summary FROM findings"},
    {"The largest corrections", "SELECT seconds, tick, client, entity, magnitude, differences\n"
                                "FROM reconciles ORDER BY magnitude DESC LIMIT 100"},
    {"The slowest deliveries", "SELECT seconds, client, direction, sequence, bytes, transit_ms\n"
                               "FROM deliveries ORDER BY transit_ms DESC LIMIT 100"},
    {"Inputs that did not run in time", "SELECT seconds, tick, client, sequence, source\n"
                                        "FROM intents_applied WHERE source != 'own'"},
    {"The slowest ticks",
     "SELECT tick, round, duration_us FROM tick_timings ORDER BY duration_us DESC LIMIT 100"},
    {"List the tables", "PRAGMA temp.table_list"},
    {"List a table's columns", "PRAGMA table_info(deliveries)"},
}};

/// %1 is a field's column.
constexpr const char* kChangeExample =
    R"(WITH p AS (SELECT round, client, epoch, entity, intent, replay,
             %1 - lag(%1) OVER (PARTITION BY round, client, epoch, entity
                              ORDER BY time_us, intent) AS change
           FROM predicted_state),
     s AS (SELECT round, tick, entity,
             %1 - lag(%1) OVER (PARTITION BY round, entity ORDER BY tick) AS change
           FROM server_state WHERE entity IN (SELECT entity FROM p))
SELECT round, s.tick, client, entity, count(*) AS inputs,
       sum(p.change) AS predicted, s.change AS server
FROM intents_applied a JOIN p USING (round, client, epoch) JOIN s USING (round, entity)
WHERE p.intent = a.sequence AND s.tick = a.tick AND a.source = 'own' AND NOT p.replay
GROUP BY 1, 2, 3, 4 HAVING abs(predicted - server) > 0.01)";

/// Of the field that is selected in Details.
QString changeExample(const Session& session) {
    const auto field = selectedField(session);
    QString name = field ? QString::fromStdString(field->slot) : "x";
    return QString(kChangeExample).arg('`' + name.replace('`', "``") + '`');
}

} // namespace

SqlPanel::SqlPanel(Session& session)
    : Panel(session, {}), editor_(new QPlainTextEdit),
      run_(flatButton("Run", "Run the statement (Ctrl+Enter), or stop it")),
      status_(footLabel("sql status")), table_(denseTable("sql rows", &rows_)) {
    editor_->setObjectName("sql");
    editor_->setAccessibleName("SQL statement");
    editor_->setPlaceholderText(kSqlExamples[0].second);
    editor_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    editor_->setFrameShape(QFrame::NoFrame);
    editor_->setTabChangesFocus(true);
    editor_->setFocusPolicy(Qt::ClickFocus);
    editor_->setMinimumHeight(2 * fontMetrics().height());
    editor_->installEventFilter(this);
    table_->setHorizontalScrollBarPolicy(Qt::ScrollBarAsNeeded);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
    table_->horizontalHeader()->setMaximumSectionSize(4 * kWidestSqlColumn);
    table_->horizontalHeader()->setResizeContentsPrecision(kSqlRowsMeasured);
    status_->setText(kSqlHint);

    QToolButton* examples = flatButton("Examples", "Run an example");
    examples->setMenu(new QMenu(examples));
    examples->setPopupMode(QToolButton::InstantPopup);
    for (const auto& [title, sql] : kSqlExamples) {
        examples->menu()->addAction(title, this, [this, text = sql] { run(text); });
    }
    examples->menu()->addAction("The selected field's change, predicted and on the server", this,
                                [this, &session] { run(changeExample(session)); });
    QToolButton* copy = flatButton("Copy", "Copy the rows, with tabs between their values");
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(editor_);
    splitter->addWidget(table_);
    splitter->setSizes({2400, 7600});
    QVBoxLayout* column = columnIn(this);
    column->addWidget(splitter, 1);
    QHBoxLayout* bar = barIn(column);
    bar->addWidget(status_, 1);
    for (QToolButton* button : {examples, copy, run_}) {
        bar->addWidget(button);
    }
    setFocusProxy(editor_);
    connect(run_, &QToolButton::clicked, this, [this] { runOrStop(); });
    connect(copy, &QToolButton::clicked, this, [this] { copyRows(); });
    onRowChosen(*table_, [this](int row) { choose(row); });
}

void SqlPanel::refresh(Changes /*changes*/) {
    // Another round of the same match keeps the rows, one of which may have led to it.
    if (matchUid_ && std::ranges::count(session().loaded().match.sides(), *matchUid_,
                                        &recorder::Side::uid) == 0) {
        matchUid_.reset();
        query_ = {};
        list({}, kSqlHint);
    }
}

bool SqlPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
    const auto* key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event) : nullptr;
    const bool runs = key != nullptr && key->modifiers().testFlag(Qt::ControlModifier) &&
                      (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter);
    if (runs) {
        query_ = {};
        runOrStop();
    }
    return runs;
}

void SqlPanel::runOrStop() {
    if (query_.running()) {
        query_ = {};
        list({}, "Cancelled");
    } else {
        const QString typed = editor_->toPlainText();
        run(typed.trimmed().isEmpty() ? editor_->placeholderText() : typed);
    }
}

void SqlPanel::run(const QString& sql) {
    if (editor_->toPlainText() != sql) {
        // Undo brings back what was there.
        editor_->selectAll();
        editor_->insertPlainText(sql);
    }
    const Match& match = session().loaded().match;
    matchUid_ = match.sides().front().uid;
    query_ = session().jobs().start(
        "Running the query",
        [this, match, sql](const recorder::Progress& progress) {
            return [this, result = SqlResult(match, sql, progress)] {
                const QString count = countText(result.rows().size(), "row");
                list(result,
                     result.cut() ? "The first " + count + "; syncscope query gives all" : count);
            };
        },
        [this](const QString& message) {
            list({}, capitalised(exactText(message.toStdString())), true);
        });
    list({}, "Running…");
}

void SqlPanel::list(SqlResult result, const QString& status, bool failed) {
    rows_.setRows({});
    result_ = std::move(result);
    rows_.setColumns(result_.columns());
    rows_.setRows(static_cast<int>(result_.rows().size()),
                  [this](int row, int column) { return result_.cell(row, column); });
    table_->resizeColumnsToContents();
    for (int column = 0; column < rows_.columnCount(); ++column) {
        table_->setColumnWidth(column, std::min(table_->columnWidth(column) + 6, kWidestSqlColumn));
    }
    status_->setText(status);
    status_->setForegroundRole(failed ? QPalette::WindowText : QPalette::PlaceholderText);
    run_->setText(query_.running() ? "Stop" : "Run");
}

void SqlPanel::choose(int row) {
    const SqlResult::Place place = result_.placeOf(session().match(), row);
    goToRow(place.time, place.client, place.entity);
    if (!place.time) {
        Q_EMIT session().statusMessage("This row has no time: select seconds or tick too");
    }
}

void SqlPanel::copyRows() const {
    std::string text;
    const auto addLine = [&](const QStringList& cells, bool heading) {
        for (qsizetype column = 0; column < cells.size(); ++column) {
            if (!heading && result_.columns()[column].numeric) {
                text += cells[column].toStdString();
            } else {
                // A spreadsheet must not take a player's name for a formula.
                recorder::appendCsvCell(text, cells[column].toStdString());
            }
            text += column + 1 < cells.size() ? '\t' : '\n';
        }
    };
    QStringList titles;
    for (const TextColumn& column : result_.columns()) {
        titles << column.title;
    }
    addLine(titles, true);
    for (const QStringList& row : result_.rows()) {
        addLine(row, false);
    }
    QApplication::clipboard()->setText(QString::fromStdString(text));
    Q_EMIT session().statusMessage("Copied " + countText(result_.rows().size(), "row"));
}

} // namespace syncscope::inspector
