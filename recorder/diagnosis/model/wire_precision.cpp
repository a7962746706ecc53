#include "diagnosis/model/wire_precision.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {

bool isOffGrid(const Field& field, double step, Value value) {
    const auto onGrid = [&](double origin) {
        // Most values are plainly on it, and need no costly remainder.
        const double steps = (value.asReal() - origin) / step;
        return (std::abs(steps) < 1e9 && std::abs(steps - std::rint(steps)) < 0.01) ||
               std::abs(std::remainder(value.asReal() - origin, step)) <=
                   step / 50 + floatNoise(field, value);
    };
    return field.isReal() && step > 0 && std::isfinite(value.asReal()) && !onGrid(0) &&
           !onGrid(field.min);
}

WirePrecision::WirePrecision(const Match& match) : kinds_(match.rows().kindCount()) {
    const ComparableRows rows(match.rows());
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
        for (const Slot& slot : rows.slotsOf(static_cast<std::uint16_t>(kind))) {
            const Field& field = slot.field;
            const auto declared = [&](double step, bool stated) {
                const double unstated = field.role == Role::Orientation ? kUnstatedTurn : 0;
                return Samples{.declared = step,
                               .step = !field.isReal() ? 0
                                       : stated        ? step
                                                       : unstated,
                               .positionThreshold = isPosition(field)
                                                        ? std::optional(field.threshold)
                                                        : std::nullopt};
            };
            kinds_[kind].push_back({declared(ownerStepOf(field), field.ownerStep || field.step > 0),
                                    declared(field.step, field.step > 0)});
        }
    }
}

double WirePrecision::positionSlack(std::uint16_t kind, Viewer viewer) const {
    double slack = kUnquantisedSlack;
    for (std::size_t slot = 0; kind < kinds_.size() && slot < kinds_[kind].size(); ++slot) {
        const Samples& samples = kinds_[kind][slot][static_cast<std::size_t>(viewer)];
        if (samples.positionThreshold) {
            slack = std::max(slack, 2 * samples.step + *samples.positionThreshold);
        }
    }
    return slack;
}

bool WirePrecision::rounds(FieldRef field, Viewer viewer) const {
    const auto whose = static_cast<std::size_t>(viewer);
    const Samples& samples = kinds_[field.kind][field.slot][whose];
    if (samples.step == 0 || samples.gaps.size() >= kLeastSamples) {
        return samples.step > 0;
    }
    // A gap of more than a step is an old or a wrong value. A step that is only assumed, as a
    // quaternion's is, says nothing by itself.
    return std::ranges::any_of(samples.gaps,
                               [&](double gap) { return gap > 0 && gap <= samples.step; }) ||
           (samples.declared > 0 && std::ranges::none_of(kinds_[field.kind], [&](const auto& each) {
                return each[whose].seenOffGrid;
            }));
}

void WirePrecision::learn(const AnalysisWindow& window, std::span<const EntityId> owned) {
    for (const ReceivedState& view : window.read<ReceivedState>(window.own, window.window)) {
        const ServerStateIndex::World& now = window.states.at(view.tick);
        const ServerStateIndex::World& earlier = window.states.at(view.tick - 1);
        window.match.rows().forEach(view, [&](EntityView held) {
            const EntityRow& row = *held.row;
            const EntityView* actual = now.find(row.id);
            const EntityView* before = earlier.find(row.id);
            if (row.age != 0 || actual == nullptr || before == nullptr ||
                actual->row->kind != row.kind || before->row->kind != row.kind) {
                return;
            }
            const bool isOwner = std::ranges::count(owned, row.id) > 0;
            const std::vector<Slot>& slots = window.slotsOf(row.kind);
            for (std::size_t slot = 0; slot < slots.size(); ++slot) {
                add(kinds_[row.kind][slot][isOwner ? 0 : 1], slots[slot].field, held.values[slot],
                    actual->values[slot], before->values[slot]);
            }
        });
    }
}

/// Only a value that has just changed is a new sample. One that is 0 may be hidden from the viewer.
void WirePrecision::add(Samples& samples, const Field& field, Value held, Value actual,
                        Value before) {
    samples.seenOffGrid = samples.seenOffGrid || isOffGrid(field, samples.declared, held);
    if (!field.isReal() || actual == before || held.asReal() == 0 || isMissing(held) ||
        isMissing(actual) || isMissing(before) || samples.gaps.size() >= kPrecisionSamples) {
        return;
    }
    const double gap = gapOf(field, held, actual);
    samples.gaps.push_back(gap > floatNoise(field, actual) ? gap : 0);
    samples.changes.push_back(gapOf(field, before, actual));
    samples.offGrid += isOffGrid(field, samples.declared, held) ? 1 : 0;
    if (samples.gaps.size() % kLeastSamples == 0) {
        conclude(samples, field);
    }
}

void WirePrecision::conclude(Samples& samples, const Field& field) {
    const double usualGap = medianOf(samples.gaps);
    if (samples.declared > 0) {
        const bool exact = usualGap == 0 && 2 * samples.offGrid > samples.gaps.size();
        samples.step = exact ? 0 : samples.declared;
        return;
    }
    // Rounding to the nearest leaves a median gap of a quarter step. A gap that is as large as the
    // field's usual change is an old or a wrong value.
    const bool rounded = usualGap < medianOf(samples.changes) / 2 ||
                         (field.role == Role::Orientation && usualGap < kUnstatedTurn);
    samples.step = rounded ? 4 * usualGap : 0;
}

} // namespace syncscope::recorder::diagnosis
