#include "cli/netcode_output.hpp"

#include <syncscope/recorder/text/strings.hpp>

namespace syncscope::cli {

void writeNetcode(recorder::JsonWriter& json, std::span<const recorder::NetcodeTrait> traits) {
    std::vector<std::string> declared;
    json.object([&] {
        for (const recorder::NetcodeTrait& trait : traits) {
            json.member(trait.name, trait.value);
            if (trait.declared) {
                declared.push_back(trait.name);
            }
        }
        json.key("declared").values(declared);
    });
}

std::string netcodeText(std::span<const recorder::NetcodeTrait> traits) {
    std::string text;
    for (const recorder::NetcodeTrait& trait : traits) {
        if (!trait.text.empty() || trait.declared) {
            text += (text.empty() ? "Netcode: " : "; ") +
                    (trait.text.empty() ? trait.name + " is " + trait.value : trait.text) +
                    (trait.declared ? " (declared)" : "");
        }
    }
    return text.empty() ? text : recorder::printable(text) + ".\n";
}

} // namespace syncscope::cli
