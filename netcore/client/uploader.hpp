#pragma once

#include "client/context.hpp"

namespace syncscope::netcore {

/// Sends the client's uploads, one at a time, in packets of their own that get what input leaves of
/// the rate limit. One that an epoch leaves unfinished starts again in the next.
class Uploader {
public:
    Uploader(ClientContext& context, const SessionSettings& terms, Session& session, Time now);

    void update(Time now);
    void acknowledge(const PacketContents& contents);
    /// Widens or narrows the window, by whether a queue is building on the way.
    void noteRoundTrip(Micros sample);

private:
    void feed();

    ClientContext& context_;
    Session& session_;
    double bytesPerSecond_;
    ChannelSender chunks_;
    std::size_t fedBytes_ = 0;
    bool allFed_ = false;
    double creditBytes_ = 0;
    Time lastUpdate_;
    double window_ = 2;      ///< How many chunks may be on their way.
    int ackedChunks_ = 0;    ///< Since the last round trip.
    Micros idleRoundTrip_{}; ///< As it was before the upload.
};

} // namespace syncscope::netcore
