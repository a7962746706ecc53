#include "fleet/collect/uplink.hpp"

#include "fleet/collect/exchange.hpp"
#include "text/byte_source.hpp"
#include "text/json_reader.hpp"

#include <fmt/format.h>

#include <thread>
#include <utility>

namespace syncscope::recorder::collect {
namespace {

/// A log is held in memory to be sent.
constexpr std::size_t kMostLogBytes = 1000 * kMegabyte;

/// A proxy's own page says no more than its status.
std::string causeIn(const HttpClient::Reply& reply) {
    try {
        JsonParser parser;
        return std::string(JsonObject(parser.parse(reply.body)).need("error").text());
    } catch (const Error&) {
        return fmt::format("HTTP status {}", static_cast<int>(reply.status));
    }
}

bool concernsTheUpload(Status status) {
    return status == Status::Forbidden || status == Status::Conflict ||
           status == Status::OtherRecording || status == Status::TooLarge ||
           status == Status::Unreadable;
}

} // namespace

Uplink::Uplink(SendOptions options)
    : options_(std::move(options)), client_(options_.url, options_.authorities),
      token_(readTokenFile(options_.tokenFile)) {
    if (client_.isExposed()) {
        options_.tell("the token and the recordings travel unencrypted; use https");
    }
}

Receipt Uplink::ship(const Shipment& shipment) {
    return post(kSlicesPath, encodeShipment(shipment), "");
}

Receipt Uplink::upload(const std::filesystem::path& file) {
    std::string bytes;
    for (ByteSource source(file); source.readInto(bytes);) {
        if (bytes.size() > kMostLogBytes) {
            throw Error(file.string() + ": it is too long to send whole; send the recording that "
                                        "`syncscope import` makes of it");
        }
    }
    return post("/", compress(std::as_bytes(std::span(bytes))), file.string());
}

Receipt Uplink::post(std::string_view path, std::span<const std::byte> body,
                     const std::string& name) {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    constexpr Micros kFirstPause = 125ms;
    for (Micros pause = kFirstPause;; pause = std::min<Micros>(2 * pause, 1s)) {
        try {
            Receipt receipt = postOnce(path, body, name);
            if (pause != kFirstPause) {
                options_.tell("the collector takes uploads again");
            }
            return receipt;
        } catch (const Unreachable& away) {
            if (options_.patience &&
                std::chrono::steady_clock::now() - start >= *options_.patience) {
                throw UplinkLost(away.what());
            }
            if (pause == kFirstPause) {
                options_.tell(fmt::format("{}; trying again", away.what()));
            }
        } catch (const Refusal& refusal) {
            if (refusal.status != Status::Unauthorised) {
                throw;
            }
            // Whatever renews a player's token may have put a new one in the file.
            if (const std::string old = std::exchange(token_, readTokenFile(options_.tokenFile));
                old == token_) {
                throw UplinkLost(fmt::format("{}: {}", options_.url, refusal.what()));
            }
        } catch (const Error& error) {
            throw UplinkLost(error.what());
        }
        std::this_thread::sleep_for(pause);
    }
}

Receipt Uplink::postOnce(std::string_view path, std::span<const std::byte> body,
                         const std::string& name) {
    std::map<std::string, std::string> query{{"match", options_.matchId},
                                             {"client", options_.client}};
    std::erase_if(query, [](const auto& each) { return each.second.empty(); });
    const HttpClient::Reply reply = client_.post(path, query, token_, body);
    const Status status = reply.status;
    if (status == Status::Unauthorised || concernsTheUpload(status)) {
        throw Refusal(status, causeIn(reply));
    }
    if (status != Status::Ok && status != Status::SetAside) {
        const std::string message = fmt::format("{}: {}", options_.url, causeIn(reply));
        const bool passes = status == Status::NoRoom
                                ? options_.follow
                                : status == Status::TooFast || static_cast<int>(status) >= 500;
        passes ? throw Unreachable(message) : throw Error(message);
    }
    try {
        JsonParser parser;
        JsonObject json(parser.parse(reply.body));
        Receipt receipt{.file = std::string(json.need("file").text()),
                        .slices = std::max<std::int64_t>(json.need("slices").integer(), 0),
                        .finished = json.need("finished").boolean(),
                        .gained = json.need("new").boolean()};
        json.read("set_aside", [&](JsonValue why) { receipt.setAside = why.text(); });
        for (const JsonValue note : json.need("notes").elements()) {
            options_.tell(fmt::format("{}: {}", name, note.text()));
        }
        return receipt;
    } catch (const Error&) {
        throw Error(options_.url + ": what answers there is no Syncscope collector");
    }
}

} // namespace syncscope::recorder::collect
