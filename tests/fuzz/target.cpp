#include "fuzz/target.hpp"

#include <syncscope/schema/error.hpp>

namespace syncscope::fuzz {
namespace {

std::map<std::string_view, Target>& registry() {
    static std::map<std::string_view, Target> all;
    return all;
}

} // namespace

bool addTarget(std::string_view name, Target target) {
    return registry().emplace(name, target).second;
}

const std::map<std::string_view, Target>& targets() {
    return registry();
}

bool accepts(const Target& target, std::string_view input) {
    try {
        return target.run(input);
    } catch (const Error&) {
        return false;
    }
}

void require(bool holds, std::string_view what) {
    if (!holds) {
        throw std::logic_error("it does not hold that " + std::string(what));
    }
}

const test::Scratch& scratch() {
    static const test::Scratch folder;
    return folder;
}

} // namespace syncscope::fuzz
