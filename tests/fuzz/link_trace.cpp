// What `--link` takes: a description if the input is one line, and otherwise a trace file. A link
// that is read must then carry datagrams.

#include "fuzz/target.hpp"

#include <syncscope/netcore/sim/link.hpp>
#include <syncscope/samples/links.hpp>

#include <cctype>

namespace syncscope::fuzz {
namespace {

constexpr const char* kTimedPing = R"(PING 192.0.2.1 (192.0.2.1) 56(84) bytes of data.
[1700000000.100000] 64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=31.2 ms
[1700000000.300000] no answer yet for icmp_seq=2
[1700000000.500000] 64 bytes from 192.0.2.1: icmp_seq=3 ttl=57 time=48 ms
)";
constexpr const char* kWrappingPing = R"(64 bytes from 192.0.2.1: icmp_seq=65535 ttl=57 time=3.2 ms
64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=4 ms
)";

std::vector<std::string> linkSeeds() {
    return {"awful,up.loss=20%",
            "rtt=120ms, jitter=20,loss=3,burst=2,reorder=1,hold=0.1s,duplicate=2",
            "down.delay=40,outage=1+0.5/3,start=7",
            "t_ms,rtt_ms\n0,41.5\n20,\n40,250\n",
            "# one way\n\"t_ms\";\"delay_ms\"\r\n0;1,5\r\n20;7\r\n",
            "0\n3\n3\n17\n250\n",
            kTimedPing,
            kWrappingPing};
}

/// Only an outage's period may follow a slash: the fuzzer must not wander through the files.
bool namesAFolder(std::string_view text) {
    for (std::size_t at = text.find('/'); at != text.npos; at = text.find('/', at + 1)) {
        if (at == 0 || std::isdigit(static_cast<unsigned char>(text[at - 1])) == 0) {
            return true;
        }
    }
    return false;
}

void carryDatagrams(const netcore::LinkModel& model) {
    netcore::Link link(model, 1);
    const std::array<std::byte, 900> datagram{};
    for (Micros now{1}; now < std::chrono::hours(24); now *= 3) {
        link.send(now, datagram);
        while (const auto delivery = link.receive(Micros::max())) {
            require(delivery->arrival >= now, "no datagram arrives before it is sent");
        }
    }
}

bool runLink(std::string_view input) {
    const bool isTrace = input.find('\n') != input.npos;
    if (!isTrace && namesAFolder(input)) {
        return false;
    }
    const std::string link =
        isTrace ? scratch().write("trace", input).string() : std::string(input);
    for (const netcore::DuplexModel& dealt : samples::dealLinks({&link, 1}, 2)) {
        carryDatagrams(dealt.up);
        carryDatagrams(dealt.down);
    }
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(link_trace, linkSeeds, runLink)

} // namespace syncscope::fuzz
