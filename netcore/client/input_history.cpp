#include "client/input_history.hpp"

namespace syncscope::netcore {

InputHistory::InputHistory(const GameModel& model, const SessionSettings& settings,
                           ChannelSender& messages, Tick newest)
    : model_(model), messages_(messages),
      capacity_(model.wholeTicksIn(settings.timeout + settings.maxLead) +
                static_cast<std::int64_t>(kMaxIntentsInPacket)),
      maxRowBits_(model.intent().maxBits()), ring_(capacity_, model.intent().width()),
      fallback_(model, settings.repeatFor), origin_{newest + 1}, newest_(newest),
      windowStart_(newest + 1), sentThrough_(newest) {}

std::optional<IntentSeq> InputHistory::sequenceAt(Tick tick) const {
    return tick >= origin_.firstTick ? std::optional(origin_.sequenceAt(tick)) : std::nullopt;
}

ConstRow InputHistory::row(Tick tick) const {
    return ring_.find(tick) != nullptr ? ring_.row(tick) : model_.idleIntent();
}

void InputHistory::add(ConstRow values, const std::optional<ActionStart>& action) {
    ++newest_;
    ring_.add(newest_) = action;
    std::ranges::copy(values, ring_.row(newest_).begin());
    fallback_.remember(newest_, values, action.has_value());
    shrinkWindowTo(newest_ - (static_cast<std::int64_t>(kMaxIntentsInPacket) - 1));
}

void InputHistory::skip() {
    shrinkWindowTo(newest_ + 1);
    ++newest_;
    ring_.add(newest_);
    std::ranges::copy(fallback_.row(newest_), ring_.row(newest_).begin());
    windowStart_ = newest_ + 1;
}

void InputHistory::shrinkWindowTo(Tick first) {
    for (; windowStart_ < first; ++windowStart_) {
        if (auto& action = *ring_.find(windowStart_)) {
            BitWriter message;
            startMessage(message, MessageType::LateIntent).varying(windowStart_.value, 16);
            serialiseIntent(message, model_, ring_.row(windowStart_), model_.idleIntent(), action);
            messages_.push(message, {.part = Part::IntentResend});
        }
    }
}

std::size_t InputHistory::windowBits() const {
    std::size_t bits = 0;
    for (Tick tick = windowStart_; tick <= newest_; ++tick) {
        const bool repeats = tick > windowStart_ && std::ranges::equal(row(tick), row(tick - 1));
        bits += (repeats ? 1 : maxRowBits_) + (*ring_.find(tick) ? kMaxActionStartBits : 1);
    }
    return bits;
}

void InputHistory::write(PacketWriter& packet, PacketContents& contents) {
    while (windowStart_ < newest_ && windowBits() > kMaxRowBytes * 8) {
        shrinkWindowTo(windowStart_ + 1);
    }
    UpHeader header{.origin = originAcked_ ? std::nullopt : std::optional(origin_),
                    .intentCount = static_cast<std::uint16_t>(newest_ + 1 - windowStart_),
                    .firstTick = windowStart_};
    header.serialise(packet, newest_);
    packet.charge(Part::Protocol);
    for (Tick tick = windowStart_; tick <= newest_; ++tick) {
        serialiseIntent(packet, model_, ring_.row(tick),
                        tick == windowStart_ ? model_.idleIntent() : row(tick - 1),
                        *ring_.find(tick));
        packet.charge(tick > sentThrough_ ? Part::Intent : Part::IntentResend);
    }
    sentThrough_ = newest_;
    contents.announcement = 1;
    if (header.intentCount > 0) {
        contents.firstIntent = origin_.sequenceAt(windowStart_);
        contents.intentCount = header.intentCount;
    }
}

void InputHistory::acknowledge(const PacketContents& contents) {
    originAcked_ = originAcked_ || contents.announcement != 0;
    if (contents.firstIntent) {
        windowStart_ =
            std::max(windowStart_, origin_.tickOf(*contents.firstIntent + contents.intentCount));
    }
}

} // namespace syncscope::netcore
