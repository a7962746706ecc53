#include "client/server_connection.hpp"

#include <cmath>
#include <utility>

namespace syncscope::netcore {
namespace {

/// A frame older than this is no longer what the player is looking at.
constexpr Micros kFreshFrame = std::chrono::milliseconds(250);
/// The render buffer keeps no more than this, even if the game stops drawing.
constexpr Micros kLongestKept = std::chrono::seconds(10);

Tick tickBefore(double time) {
    return {static_cast<std::int64_t>(std::floor(time))};
}

Fate fateOf(DecodeOutcome outcome) {
    switch (outcome) {
    case DecodeOutcome::Applied:
        return Fate::Accepted;
    case DecodeOutcome::Stale:
        return Fate::Stale;
    case DecodeOutcome::Duplicate:
        return Fate::Duplicate;
    case DecodeOutcome::Undecodable:
        break;
    }
    return Fate::Refused;
}

SnapshotOutcome outcomeOf(DecodeOutcome outcome) {
    if (outcome == DecodeOutcome::Applied) {
        return SnapshotOutcome::Applied;
    }
    return outcome == DecodeOutcome::Undecodable ? SnapshotOutcome::Undecodable
                                                 : SnapshotOutcome::Stale;
}

} // namespace

ServerConnection::ServerConnection(ClientContext& context, Time now, const SessionOffer& offer)
    : context_(context), terms_(offer.terms),
      session_(
          now, {context.tap, context.grant().client, offer.epoch}, Direction::Up,
          context.grant().server, offer.keys, context.outbox,
          {.roundTrip = now - offer.clock.asked,
           .sendInterval =
               fromSeconds(1 / rateOr(context.settings().intentRate, context.model.tickRate())),
           .ackInterval = fromSeconds(1 / rateOr(terms_.snapshotRate, context.model.tickRate()))}),
      report_(session_.report()), clocks_(context.model, context.settings(), terms_, report_,
                                          offer.clock.asked, offer.clock.serverTime, now),
      decoder_(snapshotFormat(context.model.description(), terms_)),
      interpolator_(context.model, context.settings()), uploader_(context, terms_, session_, now),
      newestTick_(tickBefore(context.model.ticksIn(offer.clock.serverTime))) {}

void ServerConnection::noteReading(Time now, const ClockReading& reading) {
    clocks_.addUp(reading.asked, reading.serverTime);
    clocks_.addDown(reading.serverTime, now);
}

void ServerConnection::receive(Incoming& packet) {
    const Time now = packet.record.time;
    DownHeader header;
    header.serialise(packet.body, newestTick_);
    packet.body.require(packet.record.purpose == Purpose::Play && header.tick.value > 0);
    collectEventIds(incoming_.read(packet.body));
    if (packet.body.failed()) {
        packet.record.fate = Fate::Refused;
        session_.settle(packet);
        return;
    }

    const std::optional<Tick> before = decoder_.tick();
    std::optional<Decoded> decoded;
    if (header.hasSnapshot) {
        decoded = decoder_.decode(header.tick, packet.body.rest());
        packet.record.snapshotTick = header.tick;
        // A part that was not applied gets no ack, as the server would take it for a baseline.
        packet.record.fate = fateOf(decoded->outcome);
    }
    packet.record.events = eventIds_;
    session_.settle(packet);

    const Micros sentAt = context_.model.lengthOf(static_cast<double>(header.tick.value)) +
                          header.lateUnits * kTimeUnit;
    if (header.tick > newestTick_) {
        newestTick_ = header.tick;
        clocks_.addDown(sentAt, now);
    }
    const auto rtt = session_.takeAcks(
        packet, [this](const PacketContents& contents) { acknowledge(contents); });
    if (rtt) {
        clocks_.addAck(*rtt, sentAt);
        uploader_.noteRoundTrip(rtt->roundTrip);
    }
    if (decoded) {
        reportSnapshot(packet, header, *decoded);
        if (decoded->outcome == DecodeOutcome::Applied) {
            applySnapshot(now, header, before);
        }
    }
    while (const auto message = incoming_.next()) {
        takeMessage(now, *message);
    }
    if (session_.owesAcks()) {
        send(now);
    }
}

void ServerConnection::acknowledge(const PacketContents& contents) {
    if (contents.purpose == Purpose::Upload) {
        uploader_.acknowledge(contents);
        return;
    }
    outgoing_.acknowledge(contents.messages);
    if (sampler_) {
        sampler_->intents().acknowledge(contents);
    }
}

std::optional<IntentSeq> ServerConnection::lastIntentOf(const DownHeader& header) {
    return sampler_ && header.intentsRun ? sampler_->intents().sequenceAt(header.tick)
                                         : std::nullopt;
}

void ServerConnection::reportSnapshot(const Incoming& packet, const DownHeader& header,
                                      const Decoded& decoded) {
    if (!report_.isOn()) {
        return;
    }
    const bool applied = decoded.outcome == DecodeOutcome::Applied;
    const Time now = packet.record.time;
    report_(Snapshot{.time = now,
                     .tick = header.tick,
                     .packet = packet.record.sequence,
                     .part = decoded.part,
                     .parts = decoded.parts,
                     .full = !decoded.baseline,
                     .baseline = decoded.baseline,
                     .lastIntent = lastIntentOf(header),
                     .outcome = outcomeOf(decoded.outcome),
                     .viewHash = applied ? std::optional(decoder_.viewHash()) : std::nullopt});
    if (applied) {
        const ViewBatch view = decoder_.batch();
        report_(ReceivedState{
            .time = now, .tick = header.tick, .rows = view.rows, .values = view.values});
    }
}

void ServerConnection::applySnapshot(Time now, const DownHeader& header,
                                     std::optional<Tick> before) {
    if (before && header.tick > *before) {
        clocks_.addWait(*before, now);
    }
    if (!sampler_) {
        clocks_.advance(now, {});
        sampler_.emplace(context_, terms_, report_, outgoing_,
                         std::max(header.tick, tickBefore(clocks_.intentTick(now))));
    }
    interpolator_.add(decoder_);
    interpolator_.forgetBefore(std::max(lastRenderTick_, static_cast<double>(header.tick.value) -
                                                             context_.model.ticksIn(kLongestKept)));
    if (header.control && *header.control != own_) {
        own_ = *header.control;
        reportControl(now);
    }

    Predictor& predictor = sampler_->predictor();
    const ViewEntity* own = decoder_.find(own_);
    const bool predicts = own != nullptr && context_.settings().switches.prediction &&
                          context_.model.hasStep(own->kind);
    if (!predicts || predictor.entity() != own_) {
        predictor.stop();
    }
    if (predicts && own->updated) {
        if (const auto magnitude = predictor.reconcile(now, *own, lastIntentOf(header))) {
            ++context_.stats.corrections;
            context_.stats.lastCorrection = *magnitude;
        }
    }
}

void ServerConnection::reportControl(Time now) const {
    const bool predicts = own_ != kNoEntity && context_.settings().switches.prediction;
    report_(Control{
        .time = now, .fromTick = newestTick_, .entities = std::span(&own_, predicts ? 1 : 0)});
}

void ServerConnection::predictionSwitched(Time now) {
    if (sampler_) {
        sampler_->predictor().stop();
        reportControl(now);
    }
}

void ServerConnection::collectEventIds(std::span<const CarriedMessage> messages) {
    eventIds_.clear();
    for (CarriedMessage message : messages) {
        if (readMessageType(message.bits) == MessageType::Event) {
            EventHeader header;
            header.serialise(message.bits);
            eventIds_.push_back(header.id);
        }
    }
}

void ServerConnection::takeMessage(Time now, BitReader message) {
    const MessageType type = readMessageType(message);
    if (type == MessageType::Event) {
        takeEvent(now, message);
    } else if (type == MessageType::Verdict) {
        ActionVerdict verdict;
        verdict.serialise(message, newestTick_);
        if (!message.failed()) {
            context_.playback.applyVerdict(now, report_, verdict);
        }
    } else if (type == MessageType::Mark) {
        MarkMessage mark;
        mark.serialise(message);
        report_(
            Mark{.time = now, .tick = mark.tick, .source = MarkSource::Server, .text = mark.text});
        context_.tell({ClientNews::What::MarkRequested, mark.text});
    }
}

void ServerConnection::takeEvent(Time now, BitReader& message) {
    EventHeader header;
    header.serialise(message);
    if (message.failed() || header.type >= context_.model.description().events.size()) {
        return;
    }
    const RowType& type = context_.model.event(header.type);
    eventRow_.resize(type.width());
    type.serialise(message, eventRow_, type.blank());
    lastEventTick_ = std::min(lastEventTick_ + header.ticksLater, newestTick_);
    context_.playback.addEvent(
        {.client = report_.client,
         .epoch = report_.epoch,
         .id = header.id,
         .type = header.type,
         .tick = lastEventTick_,
         .values = eventRow_,
         .actionClient = header.action ? report_.client : kNoClient,
         .action = header.action,
         .arrival = now,
         .late = lastFrame_ && lastRenderTick_ >= static_cast<double>(lastEventTick_.value)});
}

double ServerConnection::renderTick(Time now) const {
    if (context_.settings().switches.interpolation == Interpolation::Off) {
        return static_cast<double>(decoder_.tick()->value);
    }
    return clocks_.renderTick(now);
}

double ServerConnection::viewTick(Time now) const {
    return lastFrame_ && now - *lastFrame_ <= kFreshFrame ? lastRenderTick_ : renderTick(now);
}

std::optional<ActionId> ServerConnection::act(Time now, ConstRow values) {
    if (!sampler_) {
        return std::nullopt;
    }
    const Tick due = std::max(tickBefore(clocks_.intentTick(now)), newestTick_ + 1);
    return sampler_->act(now, due, values, viewTick(now), own_);
}

void ServerConnection::mark(Time now, std::string_view text) {
    const std::optional<Tick> tick =
        sampler_ ? std::optional(std::max(tickBefore(viewTick(now)), Tick{})) : std::nullopt;
    report_(Mark{.time = now, .tick = tick, .text = text});
    if (outgoing_.waiting() < kMaxWaitingMarks) {
        BitWriter message;
        MarkMessage{tick, std::string(text)}.serialise(startMessage(message, MessageType::Mark));
        outgoing_.push(message);
    }
}

void ServerConnection::update(Time now) {
    if (sampler_) {
        clocks_.advance(now, upLink());
        sampler_->advance(now, tickBefore(clocks_.intentTick(now)), *decoder_.tick(),
                          viewTick(now));

        const double server = clocks_.serverTick(now);
        context_.stats.lead = context_.model.lengthOf(clocks_.intentTick(now) - server);
        context_.stats.viewDelay = context_.model.lengthOf(server - renderTick(now));
    }
    context_.stats.roundTrip = session_.roundTrip();
    context_.stats.loss = session_.incomingLoss();
    session_.rate().update(now);
    // Inputs that the limit holds back go with the next packet.
    if (isSendDue(now) && session_.rate().maySend()) {
        send(now);
    }
    uploader_.update(now);
}

UpLinkState ServerConnection::upLink() {
    const auto limit = session_.rate().capacityLimit();
    return {.loss = session_.outgoingLoss(), .leastPacketGap = limit ? packetBytes_ / *limit : 0};
}

bool ServerConnection::isSendDue(Time now) {
    const double tickRate = context_.model.tickRate();
    const double rate = rateOr(context_.settings().intentRate, tickRate);
    // The timer runs on the intent clock, so that a packet leaves as soon as its intents exist.
    if (sampler_) {
        const double clock = rate > tickRate
                                 ? clocks_.intentTick(now)
                                 : static_cast<double>(sampler_->intents().newest().value);
        const auto slot = tickBefore(clock * rate / tickRate + (rate > tickRate ? 0 : 1e-6)).value;
        if (std::exchange(sendSlot_, slot) != slot) {
            return true;
        }
    }
    // While that clock stands still, acks must still flow.
    return toSeconds(now - session_.lastSent()) > 2 / std::min(rate, tickRate);
}

void ServerConnection::send(Time now) {
    PacketWriter& packet = session_.begin(now);
    PacketContents contents;
    if (sampler_) {
        sampler_->write(packet, contents);
    } else {
        std::optional<Claim> none;
        UpHeader{}.serialise(packet, {});
        serialiseClaim(packet, context_.model, none, {});
    }
    contents.messages =
        outgoing_.write(packet, session_.nextSequence(), kMaxBodyBits, session_.resendRule(now));
    const double before = session_.rate().sentBytes();
    session_.send(now, contents);
    packetBytes_ += (session_.rate().sentBytes() - before - packetBytes_) / 8;
}

bool ServerConnection::frame(Time now, Scene& scene) {
    if (!sampler_) {
        return false;
    }
    clocks_.advance(now, upLink());
    lastRenderTick_ = renderTick(now);
    lastFrame_ = now;
    const double clock = clocks_.intentTick(now);
    std::optional<DisplayedRow> own;
    if (Predictor& predictor = sampler_->predictor(); predictor.entity() != kNoEntity) {
        own = predictor.show(now, clock, sampler_->nextInput());
    }
    const ViewBatch batch = interpolator_.show(lastRenderTick_, own);

    shown_.clear();
    ConstRow rest = batch.values;
    for (const EntityRow& row : batch.rows) {
        const std::size_t width = context_.model.kind(row.kind).width();
        shown_.push_back({row.id, row.kind, row.mode, rest.first(width)});
        rest = rest.subspan(width);
    }
    scene = {
        .renderTick = lastRenderTick_, .predictedTick = clock, .own = own_, .entities = shown_};

    const bool buffered = context_.settings().switches.interpolation != Interpolation::Off;
    ClientStats& stats = context_.stats;
    stats.bufferMode = buffered ? clocks_.bufferMode() : BufferMode::None;
    stats.bufferDepth =
        context_.model.lengthOf(static_cast<double>(decoder_.tick()->value) - lastRenderTick_);
    report_(Frame{.time = now,
                  .renderTick = buffered ? std::optional(lastRenderTick_) : std::nullopt,
                  .predictedTick = own ? std::optional(clock) : std::nullopt,
                  .bufferDepth = buffered ? std::optional(stats.bufferDepth) : std::nullopt,
                  .bufferMode = stats.bufferMode,
                  .rows = batch.rows,
                  .values = batch.values});
    return true;
}

} // namespace syncscope::netcore
