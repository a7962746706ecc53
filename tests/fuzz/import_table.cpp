// Tables of state, in the encodings and dialects that people save.

#include "fuzz/target.hpp"

#include <syncscope/recorder/convert/export.hpp>
#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/schema/error.hpp>

namespace syncscope::fuzz {
namespace {

using namespace recorder;

std::vector<std::string> tableSeeds() {
    const std::string plain = "tick,entity,kind,team,x,y,yaw,hp,alive\n"
                              "1,7,tank,0,1.5,2,90,100,true\n"
                              "1,8,shell,1,-3,2e1,359.5,,false\n"
                              "2,7,tank,0,1.75,2,91,99,true\n";
    std::string wide = "\xff\xfe";
    for (const char letter : plain) {
        wide += {letter, '\0'};
    }
    return {plain, wide,
            "\xef\xbb\xbfsep=;\r\nMy match\r\n\r\n;\"Tick\";Entity;X;Y;Z;Note\r\n"
            "0;5;18446744073709551615;1,25;2,5;0;\"a \"\"b\"\"; c\"\r\n1;3;2;1,5;-7;1;d\r\n",
            "# saved\ntick\tentity\tx\ty\n10\t4\t1\t2\n11\t5\t3\t4\n"};
}

bool runTable(std::string_view input) {
    const std::filesystem::path file = scratch().write("input.csv", input);
    importRecording({&file, 1}, scratch() / "table.syncdb", {.overwrite = true, .tickRate = 20});
    try {
        OutputFile out("/dev/null", true);
        exportStates(Match::open(scratch() / "table.syncdb"), StateLayer::Server, {}, out);
    } catch (const Error& error) {
        require(false, std::string("what was imported can be read: ") + error.what());
    }
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(import_table, tableSeeds, runTable)

} // namespace syncscope::fuzz
