#include "views/packets_panel.hpp"
#include "models/packet_contents.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include <QHeaderView>
#include <QSpinBox>
#include <QSplitter>
#include <QTreeWidget>

namespace syncscope::inspector {
namespace {

constexpr Micros kPacketPage = std::chrono::seconds(4);
constexpr std::size_t kMostIntentsUnfolded = 4;

enum PacketScope : std::uint8_t { kNearPlayhead, kSelectedRange, kWholeMatch };

QTreeWidgetItem* treeItemOf(const OutlineItem& outline) {
    auto* item = new QTreeWidgetItem({outline.name, outline.value});
    item->setToolTip(1, toolTipText(outline.value));
    for (const OutlineItem& child : outline.children) {
        item->addChild(treeItemOf(child));
    }
    return item;
}

void askForPacket(QTreeWidget& contents, const Session& session) {
    contents.clear();
    const auto carrier = session.isOpen() ? carrierOf(session.match()) : recorder::Carrier();
    contents.addTopLevelItem(new QTreeWidgetItem({"Choose a " + plainText(packetNoun(carrier))}));
    contents.topLevelItem(0)->setDisabled(true);
}

bool isSamePacket(const recorder::Passage& a, const recorder::Passage& b) {
    return a.time == b.time && a.direction == b.direction && a.sequence == b.sequence;
}

} // namespace

QString packetsText(const Match& match) {
    return plainText(packetNoun(carrierOf(match), true)) + 's';
}

PacketsPanel::PacketsPanel(Session& session)
    : Panel(session, Change::Grown | Change::Playhead | Change::Client | Change::Range),
      direction_(choiceBox("direction", {"Both ways", "Down", "Up"}, "Direction")),
      fates_(choiceBox("fates", {"Any fate", "Late or lost", "Lost"}, "Whether it arrived")),
      scope_(choiceBox("scope", {"Near the playhead", "Selected range", "Whole match"},
                       "Where to look")),
      leastBytes_(new QSpinBox), summary_(mutedLabel({}, true)),
      table_(denseTable("packets", &packets_)), contents_(new QTreeWidget) {
    leastBytes_->setRange(0, 65535);
    leastBytes_->setSingleStep(50);
    leastBytes_->setPrefix("≥ ");
    leastBytes_->setSuffix(" B");
    leastBytes_->setToolTip("The minimum size");
    leastBytes_->setFocusPolicy(Qt::ClickFocus);
    summary_->setObjectName("packet summary");
    summary_->setContentsMargins(6, 2, 6, 3);
    contents_->setObjectName("contents");
    contents_->setColumnCount(2);
    contents_->setHeaderHidden(true);
    contents_->setIndentation(14);
    contents_->setFrameShape(QFrame::NoFrame);
    contents_->header()->setSectionResizeMode(QHeaderView::Stretch);

    QVBoxLayout* column = columnIn(this);
    QHBoxLayout* first = barIn(column);
    first->addWidget(scope_, 1);
    first->addWidget(leastBytes_);
    QHBoxLayout* second = barIn(column);
    second->addWidget(direction_, 1);
    second->addWidget(fates_, 1);
    column->addWidget(summary_);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(table_);
    splitter->addWidget(contents_);
    splitter->setSizes({4000, 6000});
    column->addWidget(splitter, 1);

    for (const QComboBox* box : {direction_, fates_, scope_}) {
        connect(box, &QComboBox::currentIndexChanged, this, [this] { search(); });
    }
    connect(leastBytes_, &QSpinBox::valueChanged, this, [this] { search(); });
    connect(leastBytes_, &QSpinBox::editingFinished, leastBytes_, &QWidget::clearFocus);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) { open(index.row()); });
}

PacketFilter PacketsPanel::wantedFilter() const {
    PacketFilter filter{.client = session().client(),
                        .range = session().match().range(),
                        .fates = static_cast<PacketFilter::Fates>(fates_->currentIndex()),
                        .leastBytes = static_cast<std::uint32_t>(leastBytes_->value())};
    if (direction_->currentIndex() > 0) {
        filter.direction = direction_->currentIndex() == 1 ? Direction::Down : Direction::Up;
    }
    if (scope_->currentIndex() == kSelectedRange) {
        filter.range = session().range().value_or(session().view());
    } else if (scope_->currentIndex() == kNearPlayhead) {
        const MatchTime page(session().playhead().time_since_epoch() / kPacketPage * kPacketPage);
        filter.range = {std::max(page - kPacketPage, filter.range.first),
                        std::min(page + 2 * kPacketPage, filter.range.last)};
    }
    return filter;
}

void PacketsPanel::refresh(Changes changes) {
    if (changes.testFlag(Change::Opened) || !filter_ || filter_->client != session().client()) {
        filter_.reset();
        opened_.reset();
        packets_.setPackets({});
        askForPacket(*contents_, session());
    }
    // A growing match must not restart a long search for ever.
    if (!search_.running() || changes != Changes(Change::Grown)) {
        search();
    }
    scrollToPlayhead();
}

void PacketsPanel::search() {
    if (!session().isOpen() || filter_ == wantedFilter()) {
        return;
    }
    filter_ = wantedFilter();
    search_ = session().jobs().start(
        scope_->currentIndex() == kNearPlayhead
            ? ""
            : "Listing " + packetsText(session().match()).toLower(),
        [this, match = session().match(), filter = *filter_](const recorder::Progress& progress) {
            return [this, found = findPackets(match, filter, progress)] { list(found); };
        },
        [this](const QString& message) {
            packets_.setPackets({});
            summary_->setText("Not listed: " + plainText(message.toStdString()));
        });
}

void PacketsPanel::list(std::vector<recorder::Passage> packets) {
    const Match& match = session().match();
    const bool recorded = anySupplies(match, serverSides(match), RecordKind::Packet) ||
                          anySupplies(match, ownSides(match, filter_->client), RecordKind::Packet);
    const QString noun = plainText(packetNoun(carrierOf(match)));
    const QString count = packets.size() == kMostPacketsListed
                              ? "The first " + countText(packets.size(), noun)
                          : packets.empty() ? "No matching " + noun + "s"
                                            : countText(packets.size(), noun);
    summary_->setText(recorded ? count + " from " + clockText(secondsOf(filter_->range.first), 0) +
                                     " to " + clockText(secondsOf(filter_->range.last), 0)
                               : "Not recorded: neither side recorded this client's " + noun + "s");
    packets_.setPackets(std::move(packets), plainText(packetNoun(carrierOf(match), true)));
    fates_->setEnabled(!isStream(match, filter_->client) || fates_->currentIndex() != 0);
    const auto& listed = packets_.packets();
    const auto again = std::ranges::find_if(
        listed, [&](const auto& each) { return opened_ && isSamePacket(each, *opened_); });
    if (again != listed.end()) {
        table_->selectRow(static_cast<int>(again - listed.begin()));
    } else {
        opened_.reset();
        askForPacket(*contents_, session());
    }
    scrollToPlayhead();
}

void PacketsPanel::scrollToPlayhead() {
    const auto& listed = packets_.packets();
    if (listed.empty()) {
        return;
    }
    const auto next =
        std::ranges::lower_bound(listed, session().playhead(), {}, &recorder::Passage::time);
    const auto row = static_cast<int>(std::min(next, listed.end() - 1) - listed.begin());
    bringIntoView(*table_, row);
}

void PacketsPanel::open(int row) {
    if (row < 0 || (opened_ && isSamePacket(*opened_, packets_.packets()[row]))) {
        return;
    }
    opened_ = packets_.packets()[row];
    contents_->clear();
    for (const OutlineItem& item :
         packetContents(session().match(), session().client(), *opened_)) {
        QTreeWidgetItem* top = treeItemOf(item);
        contents_->addTopLevelItem(top);
        // Many resent intents would push the costs out of sight.
        top->setExpanded(item.name != "Inputs" || item.children.size() <= kMostIntentsUnfolded);
    }
    session().seek(opened_->time);
}

} // namespace syncscope::inspector
