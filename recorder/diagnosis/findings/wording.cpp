#include "diagnosis/findings/wording.hpp"

#include "diagnosis/reading/analysis_window.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

/// To about three digits.
std::string amountText(double amount) {
    const double size = std::abs(amount);
    if ((size > 0 && size < 0.1) || size >= 1e9) {
        return fmt::format("{:.2g}", amount);
    }
    return fmt::format("{:.{}f}", amount, size < 10 ? 2 : size < 100 ? 1 : 0);
}

std::string orientationText(Value value) {
    const auto rotation = rotationOf({&value, 1});
    return rotation ? fmt::format("({:.3f}, {:.3f}, {:.3f}, {:.3f})", rotation->axis.x,
                                  rotation->axis.y, rotation->axis.z, rotation->w)
                    : "no rotation";
}

/// To the digits of its step or else to about four, and to more where it takes them to show how it
/// differs from the other value.
std::string valueText(const Names& names, const Field& field, const FieldValue& term) {
    constexpr int kMostDecimals = 12;
    if (isMissing(term.value)) {
        return term.value == kListEnd ? "nothing (the list is shorter)" : "absent";
    }
    if (field.role == Role::Orientation) {
        return orientationText(term.value);
    }
    std::string text = names.of(field, term.value);
    if (field.type == FieldType::Text) {
        return '"' + text + '"';
    }
    const bool blurred = term.against && gapOf(field, term.value, *term.against) < field.step;
    if (field.isReal() && (field.step == 0 || blurred) && std::abs(term.value.asReal()) < 1e9) {
        const double other = term.against.value_or(term.value).asReal();
        const auto decimalsFor = [&](double unit) {
            return static_cast<int>(
                std::clamp(std::ceil(-std::log10(unit) - 1e-9), 0.0, 1.0 * kMostDecimals));
        };
        const double size = std::max(std::abs(term.value.asReal()), std::abs(other));
        const double gap = std::abs(term.value.asReal() - other);
        const int usual = std::min(size > 0 && std::isfinite(size) ? decimalsFor(size / 1000) : 0,
                                   field.step > 0 ? decimalsFor(field.step) : 4);
        text = fmt::format("{:.{}f}", term.value.asReal() + 0.0,
                           gap > 0 && std::isfinite(gap) ? std::max(usual, decimalsFor(gap / 3))
                                                         : usual);
    }
    return text + (field.unit.empty() ? "" : " " + field.unit);
}

const std::string& slotName(const Slot& slot) {
    return slot.field.role == Role::Orientation ? slot.field.name : slot.name;
}

struct TermWriter {
    const Match& match;
    fmt::dynamic_format_arg_store<fmt::format_context>& arguments;

    void operator()(const auto& plain) const { arguments.push_back(plain); }
    void operator()(Micros span) const { arguments.push_back(spanText(span)); }
    void operator()(Length length) const {
        arguments.push_back(lengthText(match.description(), length.value));
    }
    void operator()(Amount amount) const { arguments.push_back(amountText(amount.value)); }
    void operator()(EntityName name) const {
        const std::vector<Layout>& kinds = match.description().kinds;
        arguments.push_back(fmt::format("{} {}",
                                        name.kind < kinds.size() ? kinds[name.kind].name : "entity",
                                        match.names().of(name.entity)));
    }
    void operator()(FieldRef field) const {
        arguments.push_back(slotName(match.rows().slotsOfKind(field.kind)[field.slot]));
    }
    void operator()(const FieldValue& term) const {
        arguments.push_back(valueText(
            match.names(), match.rows().slotsOfKind(term.field.kind)[term.field.slot].field, term));
    }
    void operator()(const std::shared_ptr<const Sentence>& inner) const {
        arguments.push_back(textOf(match, *inner));
    }
};

} // namespace

std::string textOf(const Match& match, const Sentence& sentence) {
    fmt::dynamic_format_arg_store<fmt::format_context> arguments;
    for (const Sentence::Term& term : sentence.terms) {
        std::visit(TermWriter{match, arguments}, term);
    }
    return fmt::vformat(sentence.pattern, arguments);
}

std::string spanText(Micros span) {
    if (std::chrono::abs(span) >= 2s) {
        return fmt::format("{:.1f} s", toSeconds(span));
    }
    return fmt::format("{:.{}f} ms", toMillis(span), std::chrono::abs(span) < 1ms ? 1 : 0);
}

std::string lengthText(const Description& game, double distance) {
    const std::string unit = positionUnitOf(game);
    return amountText(distance) + (unit.empty() ? "" : " " + unit);
}

std::string familyOf(const Match& match, FieldRef field) {
    const std::vector<Slot>& slots = match.rows().slotsOfKind(field.kind);
    const std::string& name = slotName(slots[field.slot]);
    const bool yIsUp = match.description().map.up == Axis::Y;
    for (const std::string_view axes :
         {yIsUp ? "xz" : "xy", yIsUp ? "XZ" : "XY", yIsUp ? "02" : "01"}) {
        if (name.empty() || axes.find(name.back()) == std::string_view::npos) {
            continue;
        }
        const std::string first = name.substr(0, name.size() - 1) + axes[0];
        const std::string second = name.substr(0, name.size() - 1) + axes[1];
        if (std::ranges::count(slots, first, &Slot::name) > 0 &&
            std::ranges::count(slots, second, &Slot::name) > 0) {
            return fmt::format("{},{}", first, second);
        }
    }
    return name;
}

} // namespace syncscope::recorder::diagnosis
