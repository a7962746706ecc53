#include "cli/inspector.hpp"

#include <syncscope/schema/error.hpp>

namespace syncscope::cli {

void becomeInspector(std::vector<std::string> /*arguments*/) {
    throw Error("the inspector is not built for Windows; run this command on Linux or in WSL 2, "
                "where the same files open. Here, 'syncscope analyze' prints the findings");
}

Outcome runInspector(std::vector<std::string> arguments) {
    becomeInspector(std::move(arguments));
}

std::string askInspector(std::vector<std::string> /*arguments*/, std::string_view /*input*/) {
    throw Error("HTML and PDF reports need the inspector, which is not built for Windows; write a "
                ".md, .csv or .json report, or run this command on Linux or in WSL 2");
}

} // namespace syncscope::cli
