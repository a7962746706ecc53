// JSON Lines, and then every analysis of what they held: this is how a stranger's records, sound
// in form and absurd in content, reach the rest of the recorder.

#include "fuzz/sample_match.hpp"
#include "fuzz/target.hpp"

#include <syncscope/recorder/convert/export.hpp>
#include <syncscope/recorder/convert/import.hpp>

#include <sstream>

namespace syncscope::fuzz {
namespace {

using namespace recorder;

/// Of each side's lines, those from `skipped` to `skipped + kept` of each kind of record.
std::string someLinesOf(const std::string& all, int skipped, int kept) {
    std::istringstream lines(all);
    std::map<std::string, int> seen;
    std::string some;
    for (std::string line; std::getline(lines, line);) {
        const std::string kind = line.substr(0, line.find(','));
        const bool startsSide = kind.ends_with("\"match\"");
        if (startsSide) {
            seen.clear();
        }
        const int number = seen[kind]++;
        if (startsSide || number == 0 || (number >= skipped && number < skipped + kept)) {
            some += line + '\n';
        }
    }
    return some;
}

std::vector<std::string> lineSeeds() {
    OutputFile out(scratch() / "sample.jsonl", true);
    exportRecords(sampleMatch(), out);
    out.finish();
    const std::string all = test::readFile(scratch() / "sample.jsonl");
    return {someLinesOf(all, 0, 1), someLinesOf(all, 0, 3), someLinesOf(all, 20, 3),
            R"({"record":"match","match_id":"m","role":"server","supplies":["packet"]}
{"record":"packet","time_us":120,"client":1,"direction":"down","sequence":1,"bytes":96}
{"record":"gap","time_us":200,"until_us":900,"kinds":["packet"],"dropped":3}
{"record":"mark","time_us":950,"text":"here","client":1}
{"record":"packet","time_us":2000000,"client":1,"direction":"up","sequence":4,"bytes":50}
)"};
}

bool runLines(std::string_view input) {
    const std::filesystem::path file = scratch().write("input.jsonl", input);
    importRecording({&file, 1}, scratch() / "lines.syncdb", {.overwrite = true});
    examine(scratch() / "lines.syncdb");
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(import_lines, lineSeeds, runLines)

} // namespace syncscope::fuzz
