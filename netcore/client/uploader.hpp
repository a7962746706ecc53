#pragma once

#include "client/context.hpp"

namespace syncscope::netcore {

/// Sends the client's uploads, one at a time, in packets of their own that give way to play. One
/// that an epoch leaves unfinished starts again in the next.
class Uploader {
public:
    Uploader(ClientContext& context, const SessionSettings& terms, Session& session, Time now);

    void update(Time now);
    void acknowledge(const Cargo& cargo) { chunks_.acknowledge(cargo.messages); }

private:
    /// How many chunks may be on their way.
    std::size_t allowance(Time now);
    void feed();

    ClientContext& context_;
    Session& session_;
    double bytesPerSecond_;
    ChannelSender chunks_;
    std::size_t fedBytes_ = 0;
    bool allFed_ = false;
    double creditBytes_ = 0;
    Time lastUpdate_;
    Micros bestRoundTrip_ = Micros::max();
};

} // namespace syncscope::netcore
