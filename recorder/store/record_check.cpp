#include "store/record_check.hpp"

#include "store/ranges.hpp"

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

using Fault = std::string_view;

/// Holds the indices and rows of a record against the description.
struct FitCheck {
    const Description& game;
    const RowReader& rows;

    /// A row may be left out, by a game that cannot or will not give it.
    static Fault ofRow(const std::vector<Layout>& layouts, std::size_t type,
                       std::span<const Value> values) {
        if (values.empty() && (layouts.empty() || type < layouts.size())) {
            return {};
        }
        if (type >= layouts.size()) {
            return "its type or kind is not in the game description";
        }
        return values.size() == layouts[type].width()
                   ? Fault()
                   : "its number of values does not match its type or kind";
    }

    [[nodiscard]] bool isKnown(const Cost& cost) const {
        switch (cost.part) {
        case Part::Intent:
        case Part::IntentResend:
            return cost.index < game.intents.size();
        case Part::Event:
        case Part::EventResend:
            return cost.index < game.events.size();
        case Part::Entity:
            return cost.index < game.kinds.size();
        case Part::Field:
            return cost.index < game.kinds.size() &&
                   cost.field < game.kinds[cost.index].fields.size();
        default:
            return true;
        }
    }

    Fault operator()(const Packet& packet) const {
        return std::ranges::all_of(packet.costs, [&](const Cost& cost) { return isKnown(cost); })
                   ? Fault()
                   : "a cost names a type, kind or field that is not in the game description";
    }

    Fault operator()(const Intent& intent) const {
        const Fault fault = ofRow(game.intents, intent.type, intent.values);
        return fault.empty() ? ofRow(game.kinds, intent.claimedKind, intent.claimed) : fault;
    }

    Fault operator()(const Event& event) const {
        return ofRow(game.events, event.type, event.values);
    }

    Fault operator()(const Rewind& rewind) const {
        return ofRow(game.kinds, rewind.targetKind, rewind.targetValues);
    }

    Fault operator()(const Reconcile& reconcile) const {
        Fault fault = ofRow(game.kinds, reconcile.kind, reconcile.start);
        for (const Difference& difference : reconcile.differences) {
            if (reconcile.kind >= game.kinds.size() ||
                difference.slot >= rows.width(reconcile.kind)) {
                fault = "a difference names a slot that its kind lacks";
            }
        }
        return fault;
    }

    Fault operator()(const Snapshot& snapshot) const {
        return snapshot.part < snapshot.parts
                   ? Fault()
                   : "its part number must be less than its number of parts";
    }

    Fault operator()(const Gap& gap) const {
        return gap.time <= gap.until ? Fault() : "it ends before it starts";
    }

    template <class R>
    Fault operator()([[maybe_unused]] const R& record) const {
        if constexpr (requires { record.rows; }) {
            if (!rows.fits(record.rows, record.values)) {
                return "its rows' kinds and its number of values do not fit the game description";
            }
        }
        return {};
    }
};

Description validated(Description description) {
    validate(description);
    return description;
}

} // namespace

RecordCheck::RecordCheck(Description description)
    : description_(validated(std::move(description))), rows_(description_) {}

std::string RecordCheck::faultOf(const Record& record) const {
    const auto phrase = [&](Fault fault) {
        return fmt::format("an invalid {} record: {}", nameOf(kindOf(record)), fault);
    };
    if (const char* stray =
            std::visit([](const auto& each) { return strayMember(each); }, record)) {
        return phrase(fmt::format("its {} is out of range", stray));
    }
    const Fault fault = std::visit(FitCheck{description_, rows_}, record);
    return fault.empty() ? std::string() : phrase(fault);
}

std::size_t sizeOf(const Record& record) {
    std::size_t bytes = sizeof(Record);
    std::visit(
        [&](const auto& each) {
            // Each span is rounded up to the alignment that its copy will have.
            forEachBorrowed(
                each, [&](auto view) { bytes += (std::span(view).size_bytes() + 7) / 8 * 8; });
        },
        record);
    return bytes;
}

} // namespace syncscope::recorder
