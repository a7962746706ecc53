// Packet captures. libpcap reads a pcap file. We read a pcapng file, and the frames in both.

#include "fuzz/sample_match.hpp"
#include "fuzz/target.hpp"

#include <syncscope/recorder/convert/import.hpp>

#include <fmt/format.h>

namespace syncscope::fuzz {
namespace {

std::string fromHex(std::string digits) {
    std::erase(digits, ' ');
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    }
    return bytes;
}

/// A big-endian pcap file with a frame each second.
std::string captureOf(int linkType, const std::vector<std::string>& frames) {
    std::string file =
        fromHex(fmt::format("a1b2c3d4 0002 0004 {:016} 0000ffff {:08x}", 0, linkType));
    for (int second = 0; const std::string& digits : frames) {
        const std::string frame = fromHex(digits);
        file += fromHex(fmt::format("{:08x} {:08} {:08x} 00000640", second++, 0, frame.size()));
        file += frame;
    }
    return file;
}

/// The server's port, 7777, is 1e61.
std::vector<std::string> captureSeeds() {
    const std::string down = "4500 0064 0000 0000 4011 0000 0a000001 0a000002 1e61 c000 0050 0000";
    const std::string up = "4500 0032 0000 0000 4011 0000 0a000002 0a000001 c000 1e61 001e 0000";
    const std::string head = "4500 05dc 0007 2000 4011 0000 0a000001 0a000002 1e61 c000 0000 0000";
    const std::string tail = "4500 00c8 0007 00b9 4011 0000 0a000001 0a000002 ffff ffff 0000 0000";
    const std::string six = fmt::format(
        "60000000 0028 0040 {:032} {:032} 1100 0000 0000 0000 1e61 c000 0020 0000", 1, 2);
    const std::string tcp = "4500 0064 0000 0000 4006 0000 0a000001 0a000002 1e61 c000 00000001 "
                            "00000001 5018 0000 0000 0000";
    // A section, an interface, a packet and the interface's statistics.
    const std::string pcapng = fromHex(
        "0a0d0d0a 0000001c 1a2b3c4d 0001 0000 ffffffffffffffff 0000001c"
        "00000001 0000001c 0065 0000 00000080 0009 0001 09000000 0000001c"
        "00000006 0000003c 00000000 00000001 00000000 0000001c 00000064" +
        down +
        "0000003c"
        "00000005 00000024 00000000 00000001 00000000 0005 0008 00000000 00000096 00000024");
    const std::string macs = "020000000001 020000000002";
    return {captureOf(1, {macs + "0800" + down, macs + "8100 0005 0800" + up, macs + "86dd" + six}),
            captureOf(101, {head, tail, six, tcp}), pcapng, captureOf(0, {"00000002" + down}),
            captureOf(113, {"0000 0304 0006 0000000000000000 0800" + up})};
}

bool runCapture(std::string_view input) {
    const std::filesystem::path file = scratch().write("input.pcap", input);
    recorder::importRecording({&file, 1}, scratch() / "capture.syncdb",
                              {.overwrite = true, .serverPort = 7777});
    examine(scratch() / "capture.syncdb");
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(import_capture, captureSeeds, runCapture)

} // namespace syncscope::fuzz
