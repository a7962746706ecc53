#include "server/downlink.hpp"

#include <syncscope/schema/internal/shortened.hpp>

#include <cmath>

namespace syncscope::netcore {
namespace {

/// A backlog of messages drains through this many further packets for each snapshot.
constexpr int kMaxMessagePackets = 2;
/// Under a rate limit snapshots first get rarer, and then smaller. They are spaced so that each has
/// this size, of which headers take a tenth, within bounds that the default interpolation delay
/// covers.
constexpr double kWorthwhilePacketBytes = 500;
constexpr double kShortestLimitedGapSeconds = 0.1;
constexpr double kLongestLimitedGapSeconds = 0.2;
/// Well within the time after which the client takes acks for missing.
constexpr Micros kKeepAliveInterval = std::chrono::milliseconds(300);
/// Sequence, tag, acks and header.
constexpr double kUsualOverheadBytes = 26;
/// A backlog of messages leaves the rest to entities.
constexpr double kLargestMessageShare = 0.8;

} // namespace

Downlink::Downlink(const ServerContext& context, Session& session)
    : context_(context), session_(session), encoder_(context.format),
      options_{.roomBytes = kSnapshotRoomBytes,
               .budgetBytes = context.settings().snapshotBudgetBytes,
               .lowRateTicks = std::max<std::int64_t>(
                   1, std::llround(context.model.tickRate() / context.settings().lowRate)),
               .maxHoldTicks = context.model.wholeTicksIn(std::chrono::seconds(1)),
               .report = session.report().isOn()} {
    verdict_.reason.reserve(kMaxVerdictBytes);
    eventRow_.reserve(kMaxSlots);
}

void Downlink::pushEvent(const Event& event, bool withAction) {
    EventHeader header{.id = event.id,
                       .type = event.type,
                       .ticksLater = event.tick - lastEventTick_,
                       .action = withAction ? event.action : std::nullopt};
    lastEventTick_ = event.tick;
    header.serialise(startMessage(message_, MessageType::Event));
    const RowType& type = context_.model.event(event.type);
    eventRow_.assign(event.values.begin(), event.values.end());
    type.snap(eventRow_);
    type.serialise(message_, eventRow_, type.blank());
    messages_.push(message_, {Part::Event, event.type, event.id});
}

void Downlink::pushVerdict(ActionId id, ActionPhase phase, Tick tick, std::string_view reason) {
    verdict_.id = id;
    verdict_.phase = phase;
    verdict_.tick = tick;
    verdict_.reason = shortened(reason, kMaxVerdictBytes);
    verdict_.serialise(startMessage(message_, MessageType::Verdict), tick);
    messages_.push(message_);
}

void Downlink::pushMark(Tick tick, std::string_view text) {
    MarkMessage{tick, std::string(text)}.serialise(startMessage(message_, MessageType::Mark));
    messages_.push(message_);
}

PacketWriter& Downlink::begin(Time now, DownHeader header, std::size_t payloadBytes,
                              PacketContents& contents) {
    if (controlChangesAcked_ != controlChanges_) {
        header.control = control_;
        contents.announcement = controlChanges_;
    }
    PacketWriter& packet = session_.begin(now);
    header.serialise(packet, header.tick);
    const std::size_t start = packet.bits();
    contents.messages = messages_.write(packet, session_.nextSequence(),
                                        kMaxBodyBits - payloadBytes * 8, session_.resendRule(now),
                                        start + 8 * std::min(messageBytes_, kMaxDatagramBytes));
    messageBytes_ -= std::min(messageBytes_, (packet.bits() - start) / 8);
    return packet;
}

DownHeader Downlink::headerFor(Time now, Tick tick) const {
    return {.tick = tick,
            .lateUnits = std::clamp<std::int64_t>((now - context_.timeOf(tick)) / kTimeUnit,
                                                  INT32_MIN, INT32_MAX)};
}

void Downlink::sendMessages(Time now, const DownHeader& header) {
    PacketContents contents;
    begin(now, header, 0, contents);
    session_.send(now, contents);
}

bool Downlink::maySendSnapshot(Time now) {
    RateController& rate = session_.rate();
    rate.update(now);
    return !rate.waitsForWindow(now) && rate.maySend();
}

void Downlink::keepAlive(Time now, Tick tick) {
    if (session_.owesAcks() || now - session_.lastSent() >= kKeepAliveInterval) {
        messageBytes_ = 0;
        sendMessages(now, headerFor(now, tick));
    }
}

void Downlink::shareOutLimit(Time now) {
    options_.budgetBytes = context_.settings().snapshotBudgetBytes;
    messageBytes_ = SIZE_MAX;
    if (const auto limit = session_.rate().limit()) {
        const double gap =
            std::max(std::clamp(kWorthwhilePacketBytes / *limit, kShortestLimitedGapSeconds,
                                kLongestLimitedGapSeconds),
                     toSeconds(context_.snapshotInterval()));
        const double room =
            std::max(*limit * gap - session_.peer().headerBytes() - kUsualOverheadBytes, 1.0);
        messageBytes_ = static_cast<std::size_t>(room * kLargestMessageShare);
        const std::size_t messages =
            std::min(messageBytes_, messages_.dueBytes(session_.resendRule(now)));
        options_.budgetBytes =
            std::min(options_.budgetBytes, static_cast<std::size_t>(room) - messages);
    }
}

void Downlink::sendSnapshot(Time now, const SnapshotWorld& world, std::span<const Visible> visible,
                            EntityId control, std::optional<IntentSeq> lastIntent) {
    if (control != control_) {
        control_ = control;
        ++controlChanges_;
    }
    const Tick tick = world.tick();
    DownHeader header = headerFor(now, tick);
    header.hasSnapshot = true;
    header.intentsRun = lastIntent.has_value();
    shareOutLimit(now);
    const auto parts = encoder_.encode(world, visible, options_);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const EncodedPart& part = parts[index];
        PacketContents contents{.snapshot = tick, .part = static_cast<std::uint16_t>(index)};
        begin(now, header, part.bytes.size(), contents).appendPayload(part.bytes, part.costs);
        session_.send(now, contents);
        session_.report()(Snapshot{.time = now,
                                   .tick = tick,
                                   .packet = session_.nextSequence() - 1,
                                   .part = contents.part,
                                   .parts = static_cast<std::uint16_t>(parts.size()),
                                   .full = !part.baseline,
                                   .baseline = part.baseline,
                                   .lastIntent = lastIntent,
                                   .viewHash = part.viewHash,
                                   .entities = part.leftOut});
    }

    header.hasSnapshot = false;
    for (int extra = 0; extra < kMaxMessagePackets && messageBytes_ > 0 &&
                        messages_.hasDue(session_.resendRule(now));
         ++extra) {
        sendMessages(now, header);
    }
}

void Downlink::acknowledge(const PacketContents& contents) {
    messages_.acknowledge(contents.messages);
    if (contents.snapshot) {
        encoder_.acknowledge(*contents.snapshot, contents.part);
        // A client takes the announcement only with a snapshot.
        controlChangesAcked_ = std::max(controlChangesAcked_, contents.announcement);
    }
}

} // namespace syncscope::netcore
