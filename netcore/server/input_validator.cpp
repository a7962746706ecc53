#include "server/input_validator.hpp"

namespace syncscope::netcore {
namespace {

constexpr Micros kMaxWindow = std::chrono::seconds(30);
/// For drift, long frames and a clock that is still being steered.
constexpr Micros kClockSlack = std::chrono::milliseconds(250);
/// An action may wait behind a few others for an intent of its own.
constexpr double kActionWaitTicks = 4;

} // namespace

void WindowedMax::add(Time now, Micros span) {
    if (!since_ || now - *since_ >= kMaxWindow) {
        since_ = now;
        before_ = current_;
        current_ = {};
    }
    current_ = std::max(current_, span);
}

InputValidator::InputValidator(const ServerContext& context, Time now, Micros roundTrip)
    : context_(context), lastArrival_(now),
      states_(context.model.wholeTicksIn(context.settings().session.maxLead * 2) + 1,
              context.model.maxKindWidth()),
      replayed_(context.model.maxKindWidth()) {
    roundTrip_.add(now, roundTrip);
}

void InputValidator::noteArrival(Time now) {
    silence_.add(now, now - lastArrival_);
    lastArrival_ = now;
}

void InputValidator::noteState(Tick tick, std::uint16_t kind, ConstRow row) {
    states_.add(tick) = kind;
    std::ranges::copy(row, states_.row(tick).begin());
}

bool InputValidator::isTooEarly(Time now, Tick tick) const {
    const Micros lead = context_.timeOf(tick - 1) - now;
    return now >= context_.resyncUntil && lead > context_.settings().session.maxLead + kClockSlack;
}

Micros InputValidator::plausibleViewAge() const {
    return roundTrip_.value() + silence_.value() + context_.settings().session.maxBuffer;
}

bool InputValidator::isFalseView(Time now, Tick tick, const ActionStart& action) const {
    const GameModel& model = context_.model;
    const double view = action.viewTick(tick);
    const Micros oldest = plausibleViewAge() + roundTrip_.value() + silence_.value() + kClockSlack;
    const bool tooOld =
        static_cast<double>(tick.value) - view > model.ticksIn(oldest) + kActionWaitTicks;
    return now >= context_.resyncUntil && (tooOld || view > context_.tickAt(now + kClockSlack));
}

bool InputValidator::isForged(Tick tick, const Claim& claim, ConstRow claimed,
                              const InputQueue& intents) {
    const Tick basis = tick - claim.steps;
    const std::uint16_t* kind = states_.find(basis);
    if (kind == nullptr || *kind != claim.kind) {
        return false;
    }
    const Row state = Row(replayed_).first(claimed.size());
    std::ranges::copy(states_.row(basis).first(state.size()), state.begin());
    for (Tick next = basis + 1; next <= tick; ++next) {
        if (!intents.has(next)) {
            return false;
        }
        context_.model.step(claim.kind, state, intents.values(next), next);
    }
    const RowType& type = context_.model.kind(claim.kind);
    for (std::size_t slot = 0; slot < state.size(); ++slot) {
        const Field& field = type.field(slot);
        // Another processor's sine may round to the neighbouring step.
        const double allowed = field.tolerance + (field.isReal() ? field.step * 1.5 : 0);
        if (state[slot] != claimed[slot] &&
            !(std::abs(field.difference(state[slot], claimed[slot])) <= allowed)) {
            return true;
        }
    }
    return false;
}

std::string_view describe(Offence offence) {
    switch (offence) {
    case Offence::ForgedState:
        return "forged state";
    case Offence::ImpossibleRate:
        return "impossible rate";
    case Offence::FalseViewTime:
        break;
    }
    return "false view time";
}

} // namespace syncscope::netcore
