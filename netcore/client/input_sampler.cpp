#include "client/input_sampler.hpp"

#include <cmath>
#include <utility>

namespace syncscope::netcore {
namespace {

constexpr std::size_t kMaxWaitingActions = 4;
/// For what stands before and after a claimed row.
constexpr std::size_t kClaimReserveBits = 2 * kMaxVaryingBits + 8;

} // namespace

InputSampler::InputSampler(ClientContext& context, const SessionSettings& terms,
                           const Reporter& report, ChannelSender& messages, Tick newest)
    : context_(context), report_(report), intents_(context.model, terms, messages, newest),
      predictor_(context.model, context.settings(), intents_, report),
      claimed_(context.model.maxKindWidth()) {}

std::optional<ActionId> InputSampler::act(Time now, Tick due, ConstRow values, double viewTick,
                                          EntityId own) {
    if (actions_.size() == kMaxWaitingActions) {
        return std::nullopt;
    }
    const Tick earliest = hasBacklog(due) ? due + 1 : due;
    const Tick tick =
        std::max(earliest, (actions_.empty() ? intents_.newest() : actions_.back().tick) + 1);
    const ActionStart start{
        ++lastAction_, std::llround((static_cast<double>(tick.value) - viewTick) * kViewSteps)};
    actions_.push_back({tick, now, start, {values.begin(), values.end()}});
    context_.playback.startAction(report_,
                                  {.time = now,
                                   .id = start.id,
                                   .intent = intents_.sequenceAt(tick),
                                   .tick = tick,
                                   .entity = own,
                                   .name = context_.model.actionName(values)},
                                  values);
    return start.id;
}

bool InputSampler::hasBacklog(Tick due) const {
    const std::int64_t timeout = context_.model.wholeTicksIn(context_.settings().shedAfter);
    return due - intents_.newest() > std::max<std::int64_t>(timeout, 1);
}

bool InputSampler::actsNext() const {
    return !actions_.empty() && actions_.front().tick == intents_.newest() + 1;
}

ConstRow InputSampler::nextInput() const {
    return actsNext() ? actions_.front().values : context_.input;
}

void InputSampler::makeIntent(Time now, double viewTick) {
    const Tick tick = intents_.newest() + 1;
    Intent record{.time = now, .sequence = *intents_.sequenceAt(tick), .tick = tick};
    if (actsNext()) {
        const WaitingAction& action = actions_.front();
        record.inputTime = action.time;
        record.viewTick = action.start.viewTick(tick);
        intents_.add(action.values, action.start);
        actions_.pop_front();
    } else {
        record.inputTime = std::exchange(context_.inputTime, std::nullopt);
        record.viewTick = viewTick;
        intents_.add(context_.input, std::nullopt);
        context_.model.clearOneOffs(context_.input, false);
    }
    if (record.inputTime >= now) {
        record.inputTime.reset();
    }
    record.values = intents_.row(tick);

    const bool predicted = predictor_.advance();
    claim_ = context_.settings().attachPredictions ? predictor_.claim(tick) : std::nullopt;
    if (claim_) {
        std::ranges::copy(predictor_.present(), claimed_.begin());
        record.claimedEntity = predictor_.entity();
        record.claimedKind = claim_->kind;
        record.claimed = predictor_.present();
    }
    report_(record);
    if (predicted) {
        predictor_.reportPresent(now);
    }
}

void InputSampler::advance(Time now, Tick due, Tick passed, double viewTick) {
    // A backlog would only arrive late. The server runs stand-ins for it, and so does the client.
    const Tick shedThrough = hasBacklog(due) ? std::max(due, passed) : passed;
    std::int64_t shed = 0;
    const Tick first = intents_.newest() + 1;
    while (intents_.newest() < std::max(due, passed)) {
        if (intents_.newest() >= shedThrough || actsNext()) {
            makeIntent(now, viewTick);
            continue;
        }
        intents_.skip();
        claim_.reset();
        ++shed;
        if (predictor_.advance()) {
            predictor_.reportPresent(now);
        }
    }
    if (shed > 0) {
        report_(
            Notice{.time = now,
                   .tick = first,
                   .topic = "backlog-shed",
                   .text = "The client had fallen behind, and skipped the inputs of some ticks.",
                   .amount = static_cast<double>(shed)});
    }
}

void InputSampler::write(PacketWriter& packet, PacketContents& contents) {
    intents_.write(packet, contents);
    std::optional<Claim> claim = contents.intentCount > 0 ? claim_ : std::nullopt;
    if (claim && packet.bits() + context_.model.kind(claim->kind).maxBits() + kClaimReserveBits >
                     kMaxBodyBits) {
        claim.reset();
    }
    serialiseClaim(packet, context_.model, claim, claimed_);
    packet.charge(claim ? Part::Intent : Part::Protocol);
}

} // namespace syncscope::netcore
