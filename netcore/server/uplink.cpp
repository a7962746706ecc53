#include "server/uplink.hpp"

#include <fmt/format.h>

namespace syncscope::netcore {
namespace {

constexpr Micros kOffenceReportInterval = std::chrono::seconds(1);
/// A client may send this many marks, and one more for each second that it has been connected.
constexpr double kFreeMarks = 16;

} // namespace

Uplink::Uplink(ServerContext& context, Session& session, Downlink& downlink, Time now, Tick tick,
               Micros roundTrip)
    : context_(context), session_(session), downlink_(downlink), connected_(now),
      queue_(context.model, context.settings().session, tick), validator_(context, now, roundTrip),
      rows_(kMaxIntentsInPacket * context.model.intent().width()),
      claimed_(context.model.maxKindWidth()) {}

std::optional<std::string> Uplink::receive(Incoming& packet, Tick tick, EntityId own) {
    if (packet.record.purpose == Purpose::Upload) {
        receiveUpload(packet);
    } else {
        receivePlay(packet, {packet.record.time, tick, own});
    }
    return ending_;
}

void Uplink::refuseMalformed(Incoming& packet) {
    ++context_.dropped.malformed;
    packet.record.fate = Fate::Refused;
    session_.settle(packet);
}

Row Uplink::intentRow(std::size_t index) {
    const std::size_t width = context_.model.intent().width();
    return Row(rows_).subspan(index * width, width);
}

bool Uplink::readIntents(BitReader& body, const UpHeader& header) {
    const GameModel& model = context_.model;
    for (std::size_t index = 0; !body.failed() && index < header.intentCount; ++index) {
        serialiseIntent(body, model, intentRow(index),
                        index == 0 ? model.idleIntent() : intentRow(index - 1), actions_[index]);
    }
    serialiseClaim(body, model, claim_, claimed_);
    const auto origin = origin_ ? origin_ : header.origin;
    return header.intentCount == 0 || (origin && header.firstTick >= origin->firstTick);
}

void Uplink::receivePlay(Incoming& packet, const Arrival& arrival) {
    UpHeader header;
    header.serialise(packet.body, arrival.tick);
    packet.body.require(readIntents(packet.body, header));
    bool useful = !messages_.read(packet.body).empty() || packet.newest;
    if (packet.body.failed()) {
        refuseMalformed(packet);
        return;
    }
    origin_ = origin_ ? origin_ : header.origin;
    if (header.intentCount > 0) {
        packet.record.firstIntent = origin_->sequenceAt(header.firstTick);
        packet.record.intentCount = header.intentCount;
    }
    for (std::uint16_t index = 0; index < header.intentCount; ++index) {
        useful = useful || !queue_.has(header.firstTick + index);
    }
    packet.record.fate = useful ? Fate::Accepted : Fate::Stale;
    session_.settle(packet);

    validator_.noteArrival(arrival.now);
    const auto onAcked = [this](const PacketContents& contents) {
        downlink_.acknowledge(contents);
    };
    if (const auto rtt = session_.takeAcks(packet, onAcked)) {
        validator_.noteRoundTrip(arrival.now, rtt->roundTrip);
    }
    for (std::uint16_t index = 0; index < header.intentCount; ++index) {
        takeIntent(arrival, header.firstTick + index, intentRow(index), actions_[index],
                   index + 1 == header.intentCount ? claim_ : std::nullopt);
    }
    while (const auto message = messages_.next()) {
        takeMessage(arrival, *message);
    }
}

void Uplink::takeIntent(const Arrival& arrival, Tick tick, ConstRow values,
                        std::optional<ActionStart> action, const std::optional<Claim>& claim) {
    if (queue_.has(tick)) {
        return;
    }
    if (validator_.isTooEarly(arrival.now, tick)) {
        pendingFlag_ = reportOffence(arrival.now, Offence::ImpossibleRate);
    }
    if (action && !isNewAction(action->id)) {
        action.reset();
    }
    if (!queue_.reaches(tick)) {
        if (action) {
            refuseOutOfReach(arrival, tick, action->id);
        }
        return;
    }

    QueuedInput& queued = queue_.add(arrival.now, tick, values);
    queued.action = action;
    Intent record{.time = arrival.now,
                  .sequence = origin_->sequenceAt(tick),
                  .tick = tick,
                  .viewTick = action ? std::optional(action->viewTick(tick)) : std::nullopt,
                  .values = values};
    if (claim) {
        record.claimedEntity = arrival.own;
        record.claimedKind = claim->kind;
        record.claimed = ConstRow(claimed_).first(context_.model.kind(claim->kind).width());
    }
    session_.report()(record);

    if (claim && validator_.isForged(tick, *claim, record.claimed, queue_)) {
        queued.flag = reportOffence(arrival.now, Offence::ForgedState);
    } else if (action && validator_.isFalseView(arrival.now, tick, *action)) {
        queued.flag = reportOffence(arrival.now, Offence::FalseViewTime);
    }
}

bool Uplink::isNewAction(ActionId action) {
    ActionId& seen = seenActions_[action.value % kRememberedActions];
    return std::exchange(seen, std::max(seen, action)) < action;
}

void Uplink::refuseOutOfReach(const Arrival& arrival, Tick tick, ActionId action) {
    const std::string_view reason = tick < arrival.tick ? "too late" : "too early";
    session_.report()(Action{.time = arrival.now,
                             .id = action,
                             .phase = ActionPhase::Refused,
                             .intent = origin_->sequenceAt(tick),
                             .tick = arrival.tick,
                             .entity = arrival.own,
                             .reason = reason});
    downlink_.pushVerdict(action, ActionPhase::Refused, arrival.tick, reason);
}

void Uplink::takeMessage(const Arrival& arrival, BitReader message) {
    const MessageType type = readMessageType(message);
    if (type == MessageType::Mark) {
        MarkMessage mark;
        mark.serialise(message);
        if (!message.failed()) {
            mark.tick = std::min(mark.tick, std::optional(arrival.tick));
            takeMark(arrival.now, mark);
        }
    } else {
        Tick tick;
        std::optional<ActionStart> action;
        message.varying(tick.value, 16);
        serialiseIntent(message, context_.model, intentRow(0), context_.model.idleIntent(), action);
        message.require(type == MessageType::LateIntent && origin_ && tick >= origin_->firstTick &&
                        tick - arrival.tick < INT32_MAX);
        if (!message.failed()) {
            takeIntent(arrival, tick, intentRow(0), action, std::nullopt);
        }
    }
    context_.dropped.malformed += message.failed() ? 1 : 0;
}

void Uplink::takeMark(Time now, const MarkMessage& mark) {
    if (static_cast<double>(marks_) >= kFreeMarks + toSeconds(now - connected_)) {
        return;
    }
    ++marks_;
    session_.report()(Mark{.time = now, .tick = mark.tick, .text = mark.text});
    context_.tell({ServerNews::What::Marked, session_.report().client, mark.text});
}

void Uplink::receiveUpload(Incoming& packet) {
    uploadChunks_.read(packet.body);
    if (packet.body.failed()) {
        refuseMalformed(packet);
        return;
    }
    session_.settle(packet);

    const SessionSettings& limits = context_.settings().session;
    const Time now = packet.record.time;
    while (auto chunk = uploadChunks_.next()) {
        const bool last = chunk->take(1) != 0;
        const std::size_t size = chunk->bitsLeft() / 8;
        uploadedBytes_ += std::max(size, kUploadChunkBytes / 16);
        const double allowed =
            static_cast<double>(limits.uploadBytesPerSecond) * (toSeconds(now - connected_) + 5);
        if (upload_.size() + size > limits.maxUploadBytes ||
            static_cast<double>(uploadedBytes_) > allowed) {
            ending_ = fmt::format("an upload went over the limit of {} bytes, or of {} a second",
                                  limits.maxUploadBytes, limits.uploadBytesPerSecond);
            return;
        }
        for (std::size_t byte = 0; byte < size; ++byte) {
            upload_.push_back(static_cast<std::byte>(chunk->take(8)));
        }
        if (last) {
            context_.tell({.what = ServerNews::What::Uploaded,
                           .client = session_.report().client,
                           .bytes = std::exchange(upload_, {})});
        }
    }
}

std::string_view Uplink::reportOffence(Time now, Offence offence) {
    const ClientId client = session_.report().client;
    const auto& policy = context_.setup.policy;
    const Sanction sanction = policy ? policy(client, offence) : Sanction::Flag;
    const std::string_view name = describe(offence);
    if (sanction == Sanction::Kick) {
        ending_ = fmt::format("kicked: {}", name);
    }
    const bool flagged = sanction != Sanction::Ignore;
    auto& last = lastOffenceReport_[static_cast<std::size_t>(offence)];
    if (!last || now - *last >= kOffenceReportInterval) {
        last = now;
        session_.report()(Notice{
            .time = now, .topic = flagged ? "client-flagged" : "offence-ignored", .text = name});
        if (flagged) {
            context_.tell({ServerNews::What::Flagged, client, std::string(name)});
        }
    }
    return flagged ? name : std::string_view();
}

} // namespace syncscope::netcore
