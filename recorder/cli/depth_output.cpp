#include "cli/depth_output.hpp"

#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

namespace syncscope::cli {
namespace {

using recorder::diagnosis::RecordingDepth;
using recorder::diagnosis::UnmetNeed;

std::vector<std::string> causeNames(std::span<const recorder::Cause> causes) {
    std::vector<std::string> names;
    for (const recorder::Cause cause : causes) {
        names.emplace_back(causeName(cause));
    }
    return names;
}

/// Those that the record would add by itself, or else all that need it.
std::vector<std::string> causesAddedBy(const UnmetNeed& need) {
    return causeNames(
        std::span(need.causes).first(need.completes > 0 ? need.completes : need.causes.size()));
}

} // namespace

void writeDepth(recorder::JsonWriter& json, const RecordingDepth& depth) {
    json.object([&] {
        json.key("finds").values(causeNames(depth.finds));
        json.key("suspects").values(causeNames(depth.suspects));
        json.key("misses").values(causeNames(depth.misses));
        json.key("next").objects(depth.unmet, [&](const UnmetNeed& need) {
            json.member("side", nameOf(need.side));
            json.member("record", nameOf(need.kind));
            json.key("causes").values(causesAddedBy(need));
        });
    });
}

std::string depthText(const RecordingDepth& depth) {
    if (depth.unmet.empty()) {
        return "These records can show every cause.\n";
    }
    // The shorter of the two lists says the same.
    const bool listsMisses = depth.misses.size() < depth.finds.size();
    std::string text = depth.misses.empty() ? "These records can show every cause"
                       : listsMisses        ? "These records can show every cause but " +
                                           recorder::joined(causeNames(depth.misses))
                       : depth.finds.empty()
                           ? "These records can prove no cause"
                           : "These records can show " + recorder::joined(causeNames(depth.finds));
    if (!depth.suspects.empty()) {
        text += fmt::format(". They can suspect {}, and seldom prove it",
                            recorder::joined(causeNames(depth.suspects)));
    }
    const UnmetNeed& next = depth.unmet.front();
    return fmt::format(
        "{}.\nNext: {} the {}{}. They {} {}.\n", text, next.undeclared ? "list" : "add",
        recordsText(next), next.undeclared ? " in 'supplies'" : "",
        next.completes > 0 ? "show" : "are needed for", recorder::joined(causesAddedBy(next)));
}

} // namespace syncscope::cli
