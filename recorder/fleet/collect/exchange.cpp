#include "fleet/collect/exchange.hpp"

#include "fleet/collect/whole_upload.hpp"

#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <ctime>

namespace syncscope::recorder::collect {
namespace {

std::chrono::nanoseconds threadCpuTime() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

Answer jsonAnswer(Status status, auto writeMembers) {
    JsonWriter json(JsonWriter::Style::OneLine);
    json.object([&] { writeMembers(json); });
    return {status, json.text()};
}

Answer errorAnswer(Status status, std::string_view message) {
    return jsonAnswer(status, [&](JsonWriter& json) { json.member("error", message); });
}

} // namespace

Exchange::Exchange(Collector& collector, Request request)
    : collector_(collector), request_(std::move(request)), cpuAtStart_(threadCpuTime()) {
    attempt([&] { route(); });
}

Exchange::~Exchange() {
    if (rate_ != nullptr) {
        rate_->end(holder_, extraCost_);
    }
}

void Exchange::attempt(const std::function<void()>& step) {
    try {
        step();
        return;
    } catch (const Refusal& refusal) {
        answer_ = errorAnswer(refusal.status, collector_.disk.withoutPaths(refusal.what()));
    } catch (const std::exception& error) {
        collector_.log(error.what());
        answer_ =
            errorAnswer(Status::Unavailable, "the collector cannot store it now; see its log");
    }
    body_.reset();
}

void Exchange::route() {
    const std::string& path = request_.path;
    const bool isUpload = path == "/" || path == kSlicesPath;
    const bool reads = request_.method == "GET" || request_.method == "HEAD";
    if (!isUpload && path != "/health" && path != "/metrics") {
        throw Refusal(Status::NotFound, "the collector has /, /health and /metrics");
    }
    if (request_.method == "OPTIONS") {
        answer_ = {Status::NoContent};
    } else if (isUpload ? request_.method != "POST" : !reads) {
        throw Refusal(Status::WrongMethod, isUpload ? "use POST" : "use GET");
    } else if (path == "/health") {
        try {
            collector_.disk.need(0, false);
        } catch (const Refusal& full) {
            throw Refusal(Status::Unavailable, full.what());
        }
        answer_ = jsonAnswer(Status::Ok, [](JsonWriter& json) { json.member("status", "ok"); });
    } else if (path == "/metrics") {
        authenticate();
        if (player_) {
            throw Refusal(Status::Forbidden, "a player's token reads nothing");
        }
        answer_ = {Status::Ok,
                   collector_.metrics.text(StoredCopy::open(), collector_.disk.freeBytes()),
                   "text/plain; version=0.0.4"};
    } else {
        authenticate();
        admit();
    }
}

void Exchange::authenticate() {
    constexpr std::string_view kScheme = "bearer ";
    const std::string_view header = request_.authorization;
    if (lowerCase(header.substr(0, kScheme.size())) != kScheme) {
        throw Refusal(Status::Unauthorised, "it needs the header 'Authorization: Bearer TOKEN'");
    }
    player_ = checkToken(collector_.secret, trimmed(header.substr(kScheme.size())), unixNow());
}

std::uint64_t Exchange::mostBytes() const {
    return std::min(collector_.limits.uploadBytes, player_ ? kPlayerUploadBytes : UINT64_MAX);
}

void Exchange::admit() {
    RateLimit& rate = player_ ? collector_.playerRate : collector_.fullTokenRate;
    holder_ = player_ ? fmt::format("{} {}", player_->id().value, player_->matchId) : "";
    rate.begin(holder_, RateLimit::Clock::now());
    rate_ = &rate;
    if (request_.length > mostBytes()) {
        refuseSize(mostBytes());
    }
    collector_.disk.need(request_.length.value_or(0), player_.has_value());
    body_.emplace(collector_.disk, mostBytes(), player_.has_value());
}

void Exchange::receive(std::string_view bytes) {
    if (!answer_) {
        collector_.metrics.receivedBytes += bytes.size();
        attempt([&] { body_->write(bytes); });
    }
}

Answer Exchange::finish() {
    if (!answer_) {
        attempt([&] { request_.path == kSlicesPath ? storeSlices() : storeWhole(); });
    }
    body_.reset();
    if (player_) {
        extraCost_ = static_cast<double>((threadCpuTime() - cpuAtStart_) / kWorkOfRequest);
    }
    collector_.metrics.countAnswer(answer_->status);
    return std::move(*answer_);
}

void Exchange::checkWork() const {
    if (player_ && threadCpuTime() - cpuAtStart_ > kPlayerWork) {
        throw Refusal(Status::TooLarge, fmt::format("a player's upload may take {} s of CPU time",
                                                    kPlayerWork.count()));
    }
}

void Exchange::storeSlices() {
    Delivery delivery = collector_.inTurn([&] {
        Bytes bytes(body_->bytes());
        if (!std::ifstream(body_->finish(), std::ios::binary)
                 .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
            throw Error("cannot read back an upload");
        }
        return Delivery(readingUpload([&] { return decodeShipment(bytes); }), player_,
                        [this] { checkWork(); });
    });
    const std::optional<Receipt> receipt = collector_.take(delivery);
    if (!receipt) {
        throw Refusal(Status::OtherRecording, "another recording has this copy's number");
    }
    acknowledge(delivery, *receipt, {});
}

void Exchange::storeWhole() {
    const ImportOptions options{.progress =
                                    [this](double /*share*/) {
                                        checkWork();
                                        return true;
                                    },
                                .matchId = request_.matchId,
                                .client = player_ ? player_->client : request_.client};
    std::vector<std::string> notes;
    Delivery delivery = collector_.inTurn([&] {
        WholeUpload upload =
            readWholeUpload(body_->finish(), options, player_, collector_.disk, mostBytes());
        body_.reset();
        notes = std::move(upload.notes);
        return Delivery(std::move(upload.shipment), player_, [this] { checkWork(); });
    });
    for (; delivery.shipment.copy < kMostCopies; ++delivery.shipment.copy) {
        if (const std::optional<Receipt> receipt = collector_.take(delivery)) {
            acknowledge(delivery, *receipt, notes);
            return;
        }
    }
    throw Refusal(Status::Conflict,
                  fmt::format("the match has {} recordings that begin alike", kMostCopies));
}

void Exchange::acknowledge(const Delivery& delivery, const Receipt& receipt,
                           const std::vector<std::string>& notes) {
    collector_.metrics.finishedRecordings += receipt.finished && receipt.gained ? 1 : 0;
    collector_.metrics.repeatedUploads += !receipt.gained && !receipt.file.empty() ? 1 : 0;
    const bool isAside = !receipt.setAside.empty();
    answer_ = jsonAnswer(isAside ? Status::SetAside : Status::Ok, [&](JsonWriter& json) {
        json.member("match", delivery.matchId());
        json.member("file", receipt.file);
        json.member("slices", receipt.slices);
        json.member("finished", receipt.finished);
        json.member("new", receipt.gained);
        if (isAside) {
            json.member("set_aside", collector_.disk.withoutPaths(receipt.setAside));
        }
        json.key("notes").array([&] {
            for (const std::string& note : notes) {
                json.value(collector_.disk.withoutPaths(note));
            }
        });
    });
}

} // namespace syncscope::recorder::collect
