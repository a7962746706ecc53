#include "replay/step_window.hpp"

#include "diagnosis/facts/error_trace.hpp"

namespace syncscope::recorder::replay {
namespace {

using namespace std::chrono_literals;

/// An input may wait this long in a server's queue, or for its last replay.
constexpr Micros kLongestInputLife = 6s;

/// Only so many of the nearest entities are tried for contact.
constexpr std::size_t kBodiesThatMayTouch = 8;

InputKey keyOfInput(const Intent* input) {
    return {input->epoch, input->sequence};
}

std::vector<std::vector<std::size_t>> plainAxesOf(const diagnosis::Facts& facts) {
    std::vector<std::vector<std::size_t>> all(facts.match.rows().kindCount());
    for (std::size_t kind = 0; kind < all.size() && !facts.states.hasParents(); ++kind) {
        const std::vector<Slot>& slots =
            facts.match.rows().slotsOfKind(static_cast<std::uint16_t>(kind));
        for (const Role axis : {Role::PositionX, Role::PositionY, Role::PositionZ}) {
            const auto slot = facts.match.description().kinds[kind].findSlot(axis);
            if (slot ? !slots[*slot].field.isReal() : axis != Role::PositionZ) {
                all[kind].clear();
                break;
            }
            if (slot) {
                all[kind].push_back(*slot);
            }
        }
    }
    return all;
}

/// Many games give a player's entity the client's id.
std::vector<EntityId> entitiesNamedLikeClient(const diagnosis::Facts& facts) {
    const Names& names = facts.match.names();
    const EntityId entity{names.keyOf(NameSubject::Entity, names.of(facts.client))};
    const bool exists =
        facts.server &&
        facts.match.first<ServerState>(*facts.server, facts.window, [&](const ServerState& state) {
            return facts.match.rows().find(state, entity).has_value();
        });
    return exists ? std::vector{entity} : std::vector<EntityId>();
}

} // namespace

InputIndex::InputIndex(const diagnosis::AnalysisWindow& window, std::optional<SideId> side)
    : records_(window.read<Intent>(side, window.around(kLongestInputLife, 1s))) {
    byNumber_.reserve(records_.size());
    for (const Intent& each : records_) {
        byNumber_.push_back(&each);
    }
    std::ranges::stable_sort(byNumber_, {}, keyOfInput);
    const auto repeats = std::ranges::unique(byNumber_, {}, keyOfInput);
    byNumber_.erase(repeats.begin(), repeats.end());
}

const Intent* InputIndex::find(InputKey key) const {
    const auto found = std::ranges::lower_bound(byNumber_, key, {}, keyOfInput);
    return found != byNumber_.end() && keyOfInput(*found) == key ? *found : nullptr;
}

const Intent* InputIndex::meantFor(Tick tick) const {
    return diagnosis::firstOf(records_, [&](const Intent& each) { return each.tick == tick; });
}

std::vector<const Intent*> InputIndex::between(InputKey from, IntentSeq to) const {
    const auto first = std::ranges::upper_bound(byNumber_, from, {}, keyOfInput);
    return {first, std::ranges::upper_bound(first, byNumber_.end(), InputKey(from.first, to), {},
                                            keyOfInput)};
}

StepWindow::StepWindow(const diagnosis::Facts& of, std::size_t neighbours)
    : facts(of), log(of.once<diagnosis::PredictionLog>()), arrived(of, of.server), made(of, of.own),
      predictions(of.own ? of.match.select<PredictedState>(*of.own, of.around(3s, 500ms))
                         : Selection<PredictedState>()),
      driven(of.self.driven.empty() && !arrived.empty() ? entitiesNamedLikeClient(of)
                                                        : of.self.driven),
      drivenIsSure(of.self.drivenIsSure && !of.self.driven.empty()), neighbours_(neighbours),
      plainAxes_(plainAxesOf(of)) {
    const auto side = facts.supplies(facts.server, RecordKind::Control) ? facts.server : facts.own;
    const TimeRange near = facts.around(2s, 1s);
    if (facts.self.driven.empty() || !facts.first<Control>(side, near)) {
        return;
    }
    if (auto before = facts.last<Control>(side, TimeRange{kAllTime.first, near.first - 1us})) {
        controls_.push_back(std::move(before));
    }
    const auto changes = std::make_shared<Selection<Control>>(facts.read<Control>(side, near));
    for (const Control& each : *changes) {
        controls_.emplace_back(changes, &each);
    }
}

bool StepWindow::controls(EntityId entity, Tick tick) const {
    const auto lists = [&](const Held<Control>& each) {
        return std::ranges::count(each->owned.empty() ? each->entities : each->owned, entity) > 0;
    };
    const auto inForce = std::find_if(controls_.rbegin(), controls_.rend(),
                                      [&](const auto& each) { return each->fromTick <= tick; });
    return controls_.empty() || (inForce != controls_.rend() && lists(*inForce));
}

Step StepWindow::begin(SideRole side, EntityView from, EntityView to, TickRange ticks) const {
    Step step{{to.row->id, to.row->kind, Row(from.values.begin(), from.values.end())}};
    step.side = side;
    step.client = facts.client;
    step.round = facts.match.rounds().front().number;
    step.tick = ticks.last;
    step.ticks = std::max<std::int64_t>(ticks.last - ticks.first, 0);
    step.result.assign(to.values.begin(), to.values.end());
    if (from.row->kind != to.row->kind) {
        step.state = step.result;
    }
    step.caveats.add(Caveat::NewLife,
                     from.row->kind != to.row->kind ||
                         (from.row->flags & EntityRow::kRemoved) != 0 ||
                         (to.row->flags & (EntityRow::kSpawned | EntityRow::kRemoved)) != 0);
    step.caveats.add(Caveat::NotControlled,
                     !controls(step.entity, ticks.first) || !controls(step.entity, ticks.last));
    step.caveats.add(Caveat::InputsUnsure, !drivenIsSure);
    return step;
}

StepInput StepWindow::inputOf(const Intent& input, std::optional<Tick> tick) const {
    const double tickSeconds = 1 / facts.match.description().tickRate;
    std::optional<double> seconds;
    // Durations are stored in microseconds, which a sixtieth of a second is not.
    if (input.duration && std::abs(toSeconds(*input.duration) - tickSeconds) >= 1e-6) {
        seconds = toSeconds(*input.duration);
    } else if (input.duration || facts.model.inputs.tickLocked()) {
        seconds = tickSeconds;
    }
    return {.sequence = input.sequence,
            .type = input.type,
            .tick = tick,
            .intendedTick =
                facts.model.inputs.addressed() && input.tick != tick ? input.tick : std::nullopt,
            .seconds = seconds,
            .viewTick = input.viewTick,
            .values = {input.values.begin(), input.values.end()}};
}

bool StepWindow::hasValues(const Intent& input) const {
    const std::vector<Layout>& types = facts.match.description().intents;
    return input.type < types.size() && input.values.size() == types[input.type].width() &&
           !std::ranges::all_of(input.values, &Value::isAbsent);
}

void StepWindow::addInput(Step& step, const Intent* input, std::optional<Tick> tick) const {
    if (input == nullptr || !hasValues(*input)) {
        step.caveats.add(Caveat::InputNotRecorded);
        return;
    }
    StepInput& added = step.inputs.emplace_back(inputOf(*input, tick));
    // Only the client may have noted how long it lasts.
    const Intent* own = input->duration ? nullptr : made.find({input->epoch, input->sequence});
    if (own != nullptr && own->duration) {
        added.seconds = inputOf(*own, tick).seconds;
    }
}

std::vector<const Intent*> StepWindow::addInputs(Step& step, const InputIndex& index, InputKey from,
                                                 IntentSeq to) const {
    const bool tickLocked = facts.model.inputs.tickLocked();
    std::vector<const Intent*> inputs = index.between(from, to);
    std::int64_t later = std::ssize(inputs);
    for (const Intent* each : inputs) {
        addInput(step, each, tickLocked ? std::optional(step.tick - --later) : std::nullopt);
    }
    // Where numbers only rise, those on either side must show that the list is whole.
    const bool whole = facts.model.inputs.consecutive()
                           ? std::ssize(inputs) == to - from.second
                           : index.find(from) != nullptr && index.find({from.first, to}) != nullptr;
    step.caveats.add(Caveat::InputNotRecorded, !whole);
    return inputs;
}

bool StepWindow::changesPrediction(const Influence& effect, std::uint16_t kind) const {
    const std::vector<Slot>& slots = facts.match.rows().slotsOfKind(kind);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (facts.model.isPredicted({kind, slot}) && diagnosis::touches(effect, slots[slot])) {
            return true;
        }
    }
    return false;
}

void StepWindow::addEffect(Step& step, const Influence& effect) const {
    step.effects.push_back({effect.tick,
                            std::string(effect.reason),
                            {effect.fields.begin(), effect.fields.end()},
                            effect.distance,
                            effect.source});
    step.caveats.add(changesPrediction(effect, step.kind) ? Caveat::Effect
                                                          : Caveat::OtherFieldsChanged);
}

bool StepWindow::predictionsAgree(std::uint16_t kind, const Row& a, const Row& b) const {
    const std::vector<Slot>& slots = facts.match.rows().slotsOfKind(kind);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Field& field = slots[slot].field;
        const double slack = diagnosis::ownerStepOf(field) +
                             diagnosis::kFloatDrift * std::abs(field.number(b[slot]));
        if (a[slot] != b[slot] && facts.model.isPredicted({kind, slot}) &&
            !(field.isReal() && std::abs(field.difference(a[slot], b[slot])) <= slack)) {
            return false;
        }
    }
    return true;
}

double StepWindow::distanceTo(Position place, const World& world, EntityView other) const {
    const std::vector<std::size_t>& axes = plainAxes_[other.row->kind];
    double apart = HUGE_VAL;
    if (axes.size() >= 2) {
        const double x = other.values[axes[0]].asReal() - place.x;
        const double y = other.values[axes[1]].asReal() - place.y;
        const double z = (axes.size() > 2 ? other.values[axes[2]].asReal() : 0) - place.z;
        apart = std::sqrt(x * x + y * y + z * z);
    } else if (const auto theirs = worldPosition(facts.match, world, other)) {
        apart = distance(place, *theirs);
    }
    return std::isnan(apart) ? HUGE_VAL : apart;
}

std::vector<StepWindow::NearBody> StepWindow::nearestTo(const Step& step, const World& world,
                                                        std::optional<Position> place) const {
    const Match& match = facts.match;
    const EntityId parent = parentOf(match, step.kind, step.state);
    std::vector<NearBody> bodies;
    bodies.reserve(world.rows.size());
    match.rows().forEach(world, [&](EntityView other) {
        if (other.row->id == step.entity || (other.row->flags & EntityRow::kRemoved) != 0) {
            return;
        }
        const double apart = place ? distanceTo(*place, world, other) : HUGE_VAL;
        bodies.push_back({other.row->id == parent ? -1 : apart, other});
    });
    const std::size_t count = std::min(std::max(neighbours_, kBodiesThatMayTouch), bodies.size());
    std::ranges::partial_sort(
        bodies, bodies.begin() + static_cast<std::ptrdiff_t>(count), {},
        [](const NearBody& each) { return std::pair(each.distance, each.entity.row->id); });
    bodies.resize(count);
    return bodies;
}

void StepWindow::addNeighbours(Step& step, const World& world, Micros doubt) const {
    const Match& match = facts.match;
    const EntityRow own{step.entity, step.kind};
    const auto start = worldPosition(match, world, {&own, step.state});
    const auto end = worldPosition(match, world, {&own, step.result});
    const double speed = facts.model.usualSpeed(step.kind);
    const double reach = reachOf(bodyOf(match, step.kind, step.state));
    const double margin = (start && end ? distance(*start, *end) : 0) +
                          2 * speed * toSeconds(doubt) + facts.positionSlack(step.kind);
    step.others.reserve(std::min(neighbours_, world.rows.size()));
    for (const auto& [apart, other] : nearestTo(step, world, start)) {
        const EntityRow& row = *other.row;
        if (step.others.size() < neighbours_) {
            step.others.push_back(
                {row.id, row.kind, Row(other.values.begin(), other.values.end())});
        }
        const double theirs = reachOf(bodyOf(match, row.kind, other.values));
        const double contact = reach > 0 && theirs > 0
                                   ? reach + theirs
                                   : theirs + 2 * speed * toSeconds(diagnosis::kBodySize);
        step.caveats.add(Caveat::Contact,
                         apart >= 0 && apart <= contact + margin &&
                             (theirs > 0 || row.kind == step.kind || facts.model.isPlayer(row.id)));
    }
}

} // namespace syncscope::recorder::replay
