#include "views/bookmarks_panel.hpp"
#include "state/navigation.hpp"
#include "state/short_ids.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/internal/bookmark_edit.hpp>

#include <QAction>

namespace syncscope::inspector {
namespace {

bool isSameMark(const recorder::MatchMark& a, const recorder::MatchMark& b) {
    return a.sideTime == b.sideTime && a.client == b.client && a.source == b.source &&
           a.text == b.text;
}

} // namespace

BookmarksPanel::BookmarksPanel(Session& session)
    : Panel(session, Change::Marks), table_(denseTable("bookmarks", &rows_)),
      note_(searchField("bookmark note", "Note")),
      delete_(flatButton("Delete", "Delete this bookmark (Del)")),
      summary_(footLabel("bookmark summary")) {
    rows_.setColumns({{"Time", true}, {"Client"}, {"Note"}});
    fitColumns(*table_, {"00:00.000", "Client", ""});
    note_->setClearButtonEnabled(false);
    note_->setToolTip("Type another note, and press Enter (F2)");
    QVBoxLayout* column = columnIn(this);
    column->addWidget(table_, 1);
    QHBoxLayout* bar = barIn(column);
    bar->addWidget(note_, 1);
    bar->addWidget(delete_);
    column->addWidget(summary_);

    const auto rename = [this] {
        note_->setFocus();
        note_->selectAll();
    };
    const auto remove = [this] { edit(std::nullopt); };
    table_->addAction("Rename", Qt::Key_F2, this, rename)->setShortcutContext(Qt::WidgetShortcut);
    table_->addAction("Delete", Qt::Key_Delete, this, remove)
        ->setShortcutContext(Qt::WidgetShortcut);
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(table_, &QTableView::doubleClicked, this, rename);
    connect(delete_, &QToolButton::clicked, this, remove);
    connect(note_, &QLineEdit::returnPressed, this, [this] {
        edit(note_->text());
        table_->setFocus();
    });
    onRowChosen(*table_, [this](int row) { choose(row); });
}

void BookmarksPanel::refresh(Changes /*changes*/) {
    markRow(*table_, -1);
    marks_ = session().loaded().marks;
    rows_.setRows(static_cast<int>(marks_.size()), [this](int row, int column) -> TextCell {
        const recorder::MatchMark& mark = marks_[row];
        const Match& match = session().loaded().match;
        if (column == 0) {
            return {.text = clockText(secondsOf(mark.time))};
        }
        if (column == 1) {
            return {.text =
                        mark.client == kNoClient ? "" : plainText(match.names().of(mark.client)),
                    .toolTip = clientText(match, mark.client)};
        }
        const bool recorded = mark.source != MarkSource::Bookmark;
        return {.text = (recorded ? spelledOut(nameOf(mark.source)) + " mark: " : "") +
                        exactText(mark.text),
                .muted = recorded};
    });
    const auto found = std::ranges::find_if(
        marks_, [&](const auto& each) { return chosen_ && isSameMark(each, *chosen_); });
    chosen_ = found == marks_.end() ? std::nullopt : std::optional(*found);
    markRow(*table_, chosen_ ? static_cast<int>(found - marks_.begin()) : -1);
    showChosen();
}

void BookmarksPanel::showChosen() {
    const bool editable = chosen_ && chosen_->source == MarkSource::Bookmark;
    note_->setEnabled(editable);
    delete_->setEnabled(editable);
    if (!note_->hasFocus()) {
        note_->setText(editable ? QString::fromStdString(chosen_->text) : QString());
    }
    summary_->setText(chosen_ && !editable
                          ? "This mark is part of the recording, which never changes."
                          : "M adds a bookmark at the playhead.");
}

void BookmarksPanel::choose(int row) {
    chosen_ = marks_[row];
    showChosen();
    showMark(session(), *chosen_);
}

void BookmarksPanel::edit(const std::optional<QString>& note) {
    if (!chosen_ || chosen_->source != MarkSource::Bookmark) {
        return;
    }
    try {
        const std::string text = note.value_or(QString()).toStdString();
        LoadedMatch loaded = session().loaded();
        editBookmark(loaded.match, *chosen_, note ? std::optional(text) : std::nullopt);
        chosen_->text = text;
        loaded.readMarks();
        session().grow(std::move(loaded));
        session().setSubject({});
    } catch (const Error& error) {
        summary_->setText(capitalised(plainText(error.what())));
    }
}

} // namespace syncscope::inspector
