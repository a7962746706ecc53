#include "app/program.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

#include <cstdio>

int main(int argc, char** argv) {
    using namespace syncscope;
    try {
        return inspector::runProgram(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "syncscope: %s\n", recorder::printable(error.what()).c_str());
        return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
    }
}
