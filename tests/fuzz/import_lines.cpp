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
    return {
        someLinesOf(all, 0, 1),
        someLinesOf(all, 0, 3),
        someLinesOf(all, 20, 3),
        R"({"record":"match","match_id":"m","role":"server","supplies":["packet"]}
{"record":"packet","time_us":120,"client":1,"direction":"down","sequence":1,"bytes":96}
{"record":"gap","time_us":200,"until_us":900,"kinds":["packet"],"dropped":3}
{"record":"mark","time_us":950,"text":"here","client":1}
{"record":"packet","time_us":2000000,"client":1,"direction":"up","sequence":4,"bytes":50}
)",
        R"({"time":0.05,"tick":1,"id":"a","pos":[1,2,3],"rot":[0,0,0,1],"name":"Al","ammo":[1]}
{"time":0.05,"tick":1,"id":-3,"kind":"car","pos":{"x":"1.50","y":2},"yaw":90,"on":true}
{"record":"log","time":0.06,"level":"warn","text":"hm","entity":"a"}
{"time":0.1,"tick":2,"id":"a","x":1.5,"y":2,"ammo":[null,2],"vel":{"x":1}}
{"time":0.15,"tick":3,"players":{"a":{"x":2,"y":2}},"shots":[{"id":9,"position":[1,2]}]}
{"record":"round","time":0.2,"name":"dm2"}
{"time":0.2,"tick":1,"id":"a","x":0,"y":)",
        R"({"record":"match","role":"server","transport":"websocket","description":{"kinds":[{"name":"ship","shape":{"type":"sphere","radius":1}}]}}
{"record":"server_state","time_ms":0,"rows":[{"id":"s1","x":0,"y":0}]}
{"record":"counter","time_ms":1,"name":"shots","value":2,"client":"s1"}
{"record":"server_state","time_ms":50,"rows":[{"id":"s1","x":1,"y":0}]}
{"record":"match","role":"client"}
{"record":"intent","ts":"2024-05-01T12:00:00.010Z","sequence":1,"type":"move","dx":1}
{"record":"control","ts":"2024-05-01T12:00:00.020Z","client":"s1","owned":["s1"]}
{"record":"name","ts":"2024-05-01T12:00:00.020Z","subject":"text","text":"hi"}
{"record":"predicted_state","ts":"2024-05-01T12:00:00.030Z","id":"s1","x":1,"y":0}
{"record":"reconcile","ts":"2024-05-01T14:00:00.080+02:00","entity":"s1","decision":"snapped","start":{"x":1}}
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
