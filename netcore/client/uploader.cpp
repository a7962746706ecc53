#include "client/uploader.hpp"

namespace syncscope::netcore {
namespace {

constexpr double kMaxChunksInFlight = 16;
/// A round trip this much above the usual means that a queue is building, and play would suffer.
constexpr Micros kQueueingDelay = std::chrono::milliseconds(60);
/// Under a rate limit a chunk takes about this long on the link, as input has to wait behind it.
constexpr double kChunkSeconds = 0.05;
constexpr std::size_t kLeastChunkBytes = 200;
/// Unused credit is kept for this long.
constexpr double kCreditSeconds = 0.1;

} // namespace

Uploader::Uploader(ClientContext& context, const SessionSettings& terms, Session& session, Time now)
    : context_(context), session_(session),
      bytesPerSecond_(static_cast<double>(terms.uploadBytesPerSecond)), lastUpdate_(now) {}

void Uploader::acknowledge(const PacketContents& contents) {
    chunks_.acknowledge(contents.messages);
    ++ackedChunks_;
}

void Uploader::noteRoundTrip(Micros sample) {
    if (context_.uploads.empty() || idleRoundTrip_ == Micros{}) {
        idleRoundTrip_ = session_.roundTrip();
    } else if (window_ == 1) {
        // One chunk builds no queue, so it is the route that has got slower.
        idleRoundTrip_ += (sample - idleRoundTrip_) / 32;
    }
    const double change = sample - idleRoundTrip_ > kQueueingDelay ? -1 : 0.5;
    window_ = std::clamp(window_ + change * ackedChunks_, 1.0, kMaxChunksInFlight);
    ackedChunks_ = 0;
}

void Uploader::feed() {
    const Bytes rest = Bytes(context_.uploads.front()).subspan(fedBytes_);
    const auto limit = session_.rate().limit();
    const std::size_t size = limit ? std::clamp(static_cast<std::size_t>(*limit * kChunkSeconds),
                                                kLeastChunkBytes, kUploadChunkBytes)
                                   : kUploadChunkBytes;
    const Bytes chunk = rest.first(std::min(rest.size(), size));
    fedBytes_ += chunk.size();
    allFed_ = chunk.size() == rest.size();
    BitWriter message;
    message.flag(allFed_);
    message.append(chunk);
    chunks_.push(message, {.part = Part::Upload});
}

void Uploader::update(Time now) {
    creditBytes_ = std::min(creditBytes_ + toSeconds(now - lastUpdate_) * bytesPerSecond_,
                            bytesPerSecond_ * kCreditSeconds);
    lastUpdate_ = now;
    if (allFed_ && chunks_.waiting() == 0) {
        context_.uploads.pop_front();
        context_.tell({ClientNews::What::UploadDone});
        fedBytes_ = 0;
        allFed_ = false;
    }
    while (!context_.uploads.empty() && creditBytes_ > 0 && session_.rate().maySendBulk()) {
        const ResendRule rule = session_.resendRule(now);
        if (!chunks_.hasDue(rule)) {
            if (allFed_ || static_cast<double>(chunks_.waiting() + 1) > window_) {
                return;
            }
            feed();
        }
        PacketWriter& packet = session_.begin(now, Purpose::Upload);
        const MessageSet sent = chunks_.write(packet, session_.nextSequence(), kMaxBodyBits, rule);
        creditBytes_ -= static_cast<double>(session_.peer().headerBytes() + kSessionHeaderBytes +
                                            packet.written().size() + kTagBytes);
        session_.send(now, {.purpose = Purpose::Upload, .messages = sent});
    }
}

} // namespace syncscope::netcore
