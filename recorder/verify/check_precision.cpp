// Finds fields that reach a client rounded more coarsely than the description says.

#include "analysis/server_state_index.hpp"
#include "verify/checks.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <utility>

namespace syncscope::recorder {
namespace {

/// Received values of one slot, each beside the server's.
struct RoundingSamples {
    std::vector<double> received;
    std::vector<double> gaps;
    double noise = 0; ///< What passing through a 32-bit float can do to the largest of them.

    /// The step of the grid on which the received values lie, if they are rounded to one.
    [[nodiscard]] std::optional<double> step() {
        constexpr std::size_t kLeastValues = 21;
        const double usualGap = medianOf(gaps);
        std::ranges::sort(received);
        received.erase(std::ranges::unique(received).begin(), received.end());
        if (received.size() < kLeastValues || usualGap <= 4 * noise) {
            return std::nullopt;
        }
        // Euclid's algorithm on the distances between neighbours, the shortest first.
        std::vector<double> distances;
        for (std::size_t index = 1; index < received.size(); ++index) {
            distances.push_back(received[index] - received[index - 1]);
        }
        std::ranges::sort(distances);
        double grid = distances.front();
        for (double distance : distances) {
            for (double rest = std::abs(std::remainder(distance, grid)); rest > usualGap / 2;
                 rest = std::abs(std::remainder(distance, grid))) {
                distance = std::exchange(grid, rest);
            }
            grid = distance / std::round(distance / grid);
        }
        HitCount onGrid;
        for (const double distance : distances) {
            onGrid.add(std::abs(std::remainder(distance, grid)) <
                       std::min(grid, distance) / 20 + 2 * noise);
        }
        // Rounding leaves a median gap of a quarter step, and cutting off one of half a step.
        return onGrid.atLeast(0.9) && usualGap < 0.75 * grid && usualGap > grid / 8
                   ? std::optional(grid)
                   : std::nullopt;
    }
};

struct ViewedSlot {
    std::uint16_t kind = 0;
    std::size_t slot = 0;
    bool byOwner = false;

    friend auto operator<=>(const ViewedSlot&, const ViewedSlot&) = default;
};

std::map<ViewedSlot, RoundingSamples> roundingSamplesOf(const Match& match, const Side& client) {
    constexpr std::size_t kMostSamples = 2000;
    constexpr double kFloatPrecision = 0x1p-23;
    std::map<ViewedSlot, RoundingSamples> bySlot;
    for (const std::size_t slice : sampledSlices(client, RecordKind::ReceivedState)) {
        ServerStateIndex states(match);
        const std::vector<EntityId> own =
            controlledBy(match, client.info.client, client.clock.toMatch(client.slices[slice].end));
        const auto views = match.block<ReceivedState>(client.id, slice);
        for (const ReceivedState& view : views->records) {
            match.rows().forEach(view, [&](EntityView held) {
                const EntityRow& row = *held.row;
                const EntityView* actual = row.age == 0 ? states.find(row.id, view.tick) : nullptr;
                if (actual == nullptr || actual->row->kind != row.kind) {
                    return;
                }
                const std::vector<Slot>& all = match.rows().slotsOfKind(row.kind);
                for (std::size_t slot = 0; slot < all.size(); ++slot) {
                    const Field& field = all[slot].field;
                    const double value = held.values[slot].asReal();
                    const double gap =
                        std::abs(field.difference(held.values[slot], actual->values[slot]));
                    // A field that is hidden from the client is 0, and one at rest tells nothing.
                    // A quaternion may arrive negated, with one component worked out from the rest.
                    if (!field.isReal() || !std::isfinite(gap) || value == 0 ||
                        field.role == Role::Orientation) {
                        continue;
                    }
                    RoundingSamples& samples =
                        bySlot[{row.kind, slot, std::ranges::count(own, row.id) > 0}];
                    if (samples.gaps.size() < kMostSamples &&
                        std::ranges::count(
                            std::span(samples.received)
                                .last(std::min<std::size_t>(samples.received.size(), 64)),
                            value) == 0) {
                        samples.received.push_back(value);
                        samples.gaps.push_back(gap);
                        samples.noise = std::max(samples.noise, kFloatPrecision * std::abs(value));
                    }
                }
            });
        }
    }
    return bySlot;
}

} // namespace

void checkPrecision(const Match& match, const Side& client, ProblemList& problems) {
    std::map<std::string, std::vector<std::string>> fieldsByAdvice;
    for (auto& [viewed, samples] : roundingSamplesOf(match, client)) {
        const Slot& slot = match.rows().slotsOfKind(viewed.kind)[viewed.slot];
        const bool hasOwnStep = viewed.byOwner && slot.field.ownerStep;
        const double declared = hasOwnStep ? *slot.field.ownerStep : slot.field.step;
        if (const auto step = samples.step(); step && *step > 1.5 * declared) {
            auto& fields = fieldsByAdvice[fmt::format("multiples of {:.3g}; declare that as '{}'",
                                                      *step, hasOwnStep ? "owner_step" : "step")];
            const std::string name = match.description().kinds[viewed.kind].name + "." + slot.name;
            if (std::ranges::count(fields, name) == 0) {
                fields.push_back(name);
            }
        }
    }
    for (const auto& [advice, fields] : fieldsByAdvice) {
        problems.add(
            Severity::Warning, "undeclared-precision", client,
            fmt::format("it receives {} rounded to {}, so that rounding is not taken for error",
                        fmt::join(fields, ", "), advice));
    }
}

} // namespace syncscope::recorder
