#include "views/log_panel.hpp"
#include "models/record_text.hpp"
#include "state/short_ids.hpp"
#include "views/widgets.hpp"

#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSignalBlocker>

namespace syncscope::inspector {
namespace {

/// Any other choice of side is a client's id.
enum LogSides : std::int8_t { kEverySide = -1, kServerSide = -2, kBothEnds = -3 };

/// Those that do not come with every tick, packet or frame.
constexpr RecordSet kOccasionalKinds =
    RecordSet::of({RecordKind::Connection, RecordKind::Control, RecordKind::Influence,
                   RecordKind::Action, RecordKind::Rewind, RecordKind::Event, RecordKind::Notice,
                   RecordKind::Mark, RecordKind::Gap, RecordKind::Round, RecordKind::Log});

using LogChoices = std::vector<std::pair<QString, qint64>>;

/// Keeps what is chosen, if it is still offered.
void offerChoices(QComboBox& box, const LogChoices& choices) {
    const QSignalBlocker quiet(box);
    const QVariant chosen = box.currentData();
    for (int index = 0; const auto& [text, value] : choices) {
        if (index == box.count()) {
            box.addItem({});
        }
        box.setItemText(index, text);
        box.setItemData(index++, value);
    }
    while (box.count() > std::ssize(choices)) {
        box.removeItem(box.count() - 1);
    }
    box.setCurrentIndex(std::max(box.findData(chosen), 0));
}

QString logSideText(const Match& match, const LogEntry& entry) {
    const QString client = plainText(match.names().of(entry.client));
    return !entry.atServer             ? "client " + client
           : entry.client == kNoClient ? "server"
                                       : "server · " + client;
}

TextCell logCell(const Match& match, const LogEntry& entry, int column) {
    switch (column) {
    case 0:
        return {.text = clockText(secondsOf(entry.key.time))};
    case 1:
        return {.text = entry.tick ? QString::number(entry.tick->value) : "", .muted = true};
    case 2:
        return {.text = logSideText(match, entry)};
    case 3:
        return {.text = recordKindText(match, entry.kind), .muted = true};
    default:
        return {.text = entry.text,
                .colour = entry.tone == LogEntry::Tone::Bad       ? theme().bad
                          : entry.tone == LogEntry::Tone::Warning ? theme().series(1)
                                                                  : QColor()};
    }
}

/// In same-tick mode a reconcile is shown at the tick that it compared, and not at its arrival.
MatchTime momentOfEntry(const Session& session, const LogEntry& entry) {
    if (entry.kind != RecordKind::Reconcile || session.alignment() != Alignment::SameTick) {
        return entry.key.time;
    }
    // A round's last snapshots arrive in the next, where their ticks mean another time or none.
    const Match& whole = session.loaded().match;
    const std::size_t number = whole.roundAt(entry.key.time).number;
    std::optional<MatchTime> nearest;
    for (std::size_t each = std::max<std::size_t>(number, 2) - 1; each <= number; ++each) {
        const Match round = whole.round(each);
        if (const auto ticks = round.ticks(); ticks && ticks->contains(*entry.tick)) {
            const MatchTime time = momentOfTick(round, *entry.tick);
            if (!nearest || abs(time - entry.key.time) < abs(*nearest - entry.key.time)) {
                nearest = time;
            }
        }
    }
    return nearest.value_or(entry.key.time);
}

} // namespace

LogPanel::LogPanel(Session& session)
    : Panel(session, Change::Grown | Change::Playhead | Change::Client),
      search_(searchField("log search", "Search the whole match")),
      sides_(choiceBox("log sides", {}, "The side that made the record")),
      kinds_(choiceBox("log kinds", {}, "The kind of record")), detail_(footLabel("log record")),
      summary_(footLabel("log summary")), table_(denseTable("log", &rows_)) {
    rows_.setColumns({{"Time", true}, {"Tick", true}, {"Side"}, {"Kind"}, {"Record"}});
    fitColumns(*table_, {"00:00.000", "000000", "server · 00", "predicted state", ""});
    QVBoxLayout* column = columnIn(this);
    QHBoxLayout* bar = barIn(column);
    bar->addWidget(search_, 3);
    for (QComboBox* box : {sides_, kinds_}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(8);
        box->setMaxVisibleItems(kRecordKinds + 3);
        bar->addWidget(box, 2);
        connect(box, &QComboBox::currentIndexChanged, this, [this] { read(); });
    }
    column->addWidget(table_, 1);
    column->addWidget(detail_);
    column->addWidget(summary_);
    detail_->setForegroundRole(QPalette::WindowText);
    detail_->setAlignment(Qt::AlignTop);
    detail_->setMaximumHeight(5 * detail_->fontMetrics().height());
    detail_->hide();
    setFocusProxy(search_);
    connect(search_, &QLineEdit::textChanged, this, [this] { read(); });
    connect(table_->verticalScrollBar(), &QScrollBar::valueChanged, this, [this] { scrolled(); });
    onRowChosen(*table_, [this](int row) { choose(row); });
}

void LogPanel::listChoices() {
    const Match& match = session().loaded().match;
    LogChoices sides{{"All sides", kEverySide}};
    if (match.server()) {
        sides.insert(sides.end(),
                     {{"Server", kServerSide}, {"Selected client and server", kBothEnds}});
    }
    for (const recorder::ClientInfo& client : match.clients()) {
        if (!client.sides.empty()) {
            sides.emplace_back(clientText(match, client.id), client.id.value);
        }
    }
    offerChoices(*sides_, sides);

    RecordSet held;
    for (const recorder::Side& side : match.sides()) {
        const auto counts = recorder::recordCounts(side);
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            held.bits |= counts[kind] > 0 ? 1U << kind : 0;
        }
    }
    LogChoices kinds{{"All records", RecordSet::all().bits},
                     {"Occasional records", kOccasionalKinds.bits},
                     {"The game's lines", RecordSet::of({RecordKind::Log}).bits}};
    for (std::size_t index = 0; index < kRecordKinds; ++index) {
        if (const auto kind = static_cast<RecordKind>(index);
            held.has(kind) && kind != RecordKind::Log) {
            kinds.emplace_back(capitalised(recordKindText(match, kind)), 1U << index);
        }
    }
    offerChoices(*kinds_, kinds);
    table_->setColumnHidden(1, !match.ticks());
}

LogFilter LogPanel::wantedFilter() const {
    const qint64 side = sides_->currentData().toLongLong();
    return {.kinds = {kinds_->currentData().toUInt()},
            .server = side < 0,
            .clients = side != kServerSide,
            .client = side == kBothEnds ? session().client()
                      : side >= 0       ? ClientId{static_cast<std::uint32_t>(side)}
                                        : kNoClient,
            .text = searchedFor(search_->text())};
}

void LogPanel::refresh(Changes changes) {
    const bool reloaded = loaded_.lock() != session().loaded().connected;
    loaded_ = session().loaded().connected;
    if (reloaded && changes.testFlag(Change::Opened)) {
        asked_.reset();
        chosen_.reset();
        list(LogPage());
    }
    if (reloaded) {
        listChoices();
    }
    if (changes.testFlag(Change::Playhead)) {
        scrolledTo_.reset();
    }
    if (chosenAt_ != session().playhead()) {
        chosen_.reset();
    }
    showPlayhead();
    read();
}

void LogPanel::read() {
    if (!session().isOpen()) {
        return;
    }
    if (asked_ != wantedFilter()) {
        asked_ = wantedFilter();
        scrolledTo_.reset();
        reading_ = {};
        list(LogPage(*asked_));
    }
    const Match& match = session().loaded().match;
    const LogKey anchor =
        scrolledTo_.value_or(chosen_.value_or(LogKey::endOf(session().playhead())));
    // A read is short, and is left to finish: during playback no other would.
    if (!reading_.running() && !page_.serves(match, anchor)) {
        reading_ = session().jobs().start(
            {},
            [this, match, anchor, page = page_](const recorder::Progress& progress) mutable {
                page.fill(match, anchor, progress);
                return [this, page] {
                    list(page);
                    read();
                };
            },
            [this](const QString& message) { summary_->setText("Not read: " + message); });
    }
    showSummary();
}

void LogPanel::list(LogPage page) {
    const QScopedValueRollback arranging(arranging_, true);
    const int top = table_->rowAt(0);
    const auto topKey = top < 0 ? LogKey() : page_.entries()[top].key;
    markRow(*table_, -1);
    page_ = std::move(page);
    rows_.setRows(static_cast<int>(page_.entries().size()), [this](int row, int column) {
        return logCell(session().loaded().match, page_.entries()[row], column);
    });
    table_->doItemsLayout();
    table_->verticalScrollBar()->setValue(static_cast<int>(page_.countTo(topKey)) - 1);
    showPlayhead();
}

void LogPanel::showSummary() {
    const TimeRange whole = session().loaded().match.range();
    const TimeRange read = page_.read();
    const std::size_t count = page_.entries().size();
    const QString span = clockText(secondsOf(std::max(read.first, whole.first))) + " to " +
                         clockText(secondsOf(std::min(read.last, whole.last)));
    const QString counted = count == 0 ? "No such record" : countText(count, "record");
    if (read == recorder::kAllTime) {
        summary_->setText(counted + " in the whole match");
    } else if (reading_.running() && !page_.filter().text.isEmpty()) {
        summary_->setText("Searching… " + counted + " from " + span);
    } else {
        summary_->setText(count == 0 ? "Reading…"
                                     : counted + " from " + span + ". Scroll for more.");
    }
}

/// Marks the latest record at or before the playhead.
void LogPanel::showPlayhead() {
    const QScopedValueRollback arranging(arranging_, true);
    const LogKey key = chosen_.value_or(LogKey::endOf(session().playhead()));
    const bool held = page_.read().contains(key.time);
    const auto row = static_cast<int>(page_.countTo(key)) - 1;
    markRow(*table_, held ? row : -1);
    const bool isChosen = row >= 0 && page_.entries()[row].key == chosen_;
    detail_->setText(isChosen ? page_.entries()[row].text : QString());
    detail_->setVisible(isChosen);
    if (held && !scrolledTo_) {
        bringIntoView(*table_, std::max(row, 0));
    }
}

void LogPanel::scrolled() {
    const int row = table_->rowAt(table_->viewport()->height() / 2);
    if (!arranging_ && row >= 0) {
        scrolledTo_ = page_.entries()[row].key;
        read();
    }
}

void LogPanel::choose(int row) {
    if (!arranging_) {
        const LogEntry& entry = page_.entries()[row];
        chosen_ = entry.key;
        scrolledTo_.reset();
        goToRow(momentOfEntry(session(), entry), entry.client, entry.entity);
        chosenAt_ = session().playhead();
        showPlayhead();
        read();
    }
}

} // namespace syncscope::inspector
