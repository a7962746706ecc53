#pragma once

#include <syncscope/netcore/sim/link.hpp>

#include <algorithm>
#include <map>
#include <vector>

namespace syncscope::styles {

/// One direction of a link, in true time. As a stream it sends again what was lost, and holds all
/// later messages up until that has come.
template <class Message>
class Channel {
public:
    struct Delivery {
        Micros arrival{};
        Message message;
    };

    Channel(const netcore::LinkModel& model, std::uint64_t seed, bool isStream)
        : link(model, seed), isStream_(isStream) {}

    void send(Micros now, Message message) {
        lastSequence = message.header.sequence;
        sent_.push_back(std::move(message));
        transmit(now, sent_.size() - 1);
    }

    std::optional<Delivery> receive(Micros now) {
        if (!isStream_) {
            const auto datagram = link.receive(now);
            return datagram ? std::optional(Delivery{datagram->arrival, sent_[indexIn(*datagram)]})
                            : std::nullopt;
        }
        while (const auto datagram = link.receive(now)) {
            if (underWay_.erase(indexIn(*datagram)) > 0) {
                arrived_[indexIn(*datagram)] = datagram->arrival;
            }
        }
        for (const auto& [index, since] : underWay_) {
            if (now - since >= kResendAfter) {
                transmit(now, index);
            }
        }
        const auto next = arrived_.extract(delivered_);
        if (!next) {
            return std::nullopt;
        }
        lastArrival_ = std::max(lastArrival_, next.mapped());
        return Delivery{lastArrival_, sent_[delivered_++]};
    }

    netcore::Link link;
    std::optional<PacketSeq> lastSequence; ///< Of what was sent, on an earlier map too.

private:
    static constexpr Micros kResendAfter{300'000};

    static std::size_t indexIn(const netcore::Link::Delivery& datagram) {
        std::size_t index = 0;
        std::copy_n(datagram.bytes.begin(), sizeof index, reinterpret_cast<std::byte*>(&index));
        return index;
    }

    /// The datagram has the message's size, and begins with its place in `sent_`.
    void transmit(Micros now, std::size_t index) {
        std::vector<std::size_t> datagram((sent_[index].header.bytes - 28) / sizeof(std::size_t));
        datagram[0] = index;
        link.send(now, std::as_bytes(std::span(datagram)));
        if (isStream_) {
            underWay_[index] = now;
        }
    }

    bool isStream_;
    std::vector<Message> sent_;
    std::map<std::size_t, Micros> underWay_; ///< Each with when it was last sent.
    std::map<std::size_t, Micros> arrived_;
    std::size_t delivered_ = 0;
    Micros lastArrival_{};
};

} // namespace syncscope::styles
