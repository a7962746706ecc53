#include <syncscope/moba/network.hpp>

#include <vector>

namespace syncscope::moba {
namespace {

using netcore::Address;
using netcore::Datagram;
using netcore::SocketId;

class RealNetwork final : public Network {
public:
    [[nodiscard]] Micros now() const override {
        return std::chrono::duration_cast<Micros>(std::chrono::steady_clock::now() - start_);
    }

    void waitUntil(Micros time) override {
        if (const Micros remaining = time - now(); remaining > Micros{0}) {
            sockets_.wait(remaining);
        }
    }

    SocketId open(const Address& local) override { return sockets_.open(local); }
    [[nodiscard]] Address localAddress(SocketId socket) const override {
        return sockets_.localAddress(socket);
    }
    bool send(SocketId socket, const Datagram& datagram) override {
        return sockets_.send(socket, datagram);
    }
    std::optional<Datagram> receive(SocketId socket) override { return sockets_.receive(socket); }
    [[nodiscard]] netcore::SocketStats stats(SocketId socket) const override {
        return sockets_.stats(socket);
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    netcore::Sockets sockets_;
};

/// A socket's port is its number from kFirstPort, whichever was asked for.
class VirtualNetwork final : public Network {
public:
    [[nodiscard]] Micros now() const override { return now_; }

    void waitUntil(Micros time) override {
        if (waiting_ == 0) {
            now_ = std::max(now_, time);
        }
    }

    SocketId open(const Address& local) override {
        const SocketId socket{static_cast<std::uint32_t>(boxes_.size())};
        boxes_.push_back({local});
        boxes_.back().address.port = static_cast<std::uint16_t>(kFirstPort + socket.value);
        return socket;
    }

    [[nodiscard]] Address localAddress(SocketId socket) const override {
        return boxes_[socket.value].address;
    }

    bool send(SocketId socket, const Datagram& datagram) override {
        Box& box = boxes_.at(datagram.peer.port - kFirstPort);
        if (box.filled == box.queue.size()) {
            box.queue.emplace_back();
        }
        QueuedDatagram& queued = box.queue[box.filled++];
        queued.sender = localAddress(socket);
        queued.bytes.assign(datagram.bytes.begin(), datagram.bytes.end());
        ++waiting_;
        return true;
    }

    [[nodiscard]] netcore::SocketStats stats(SocketId /*socket*/) const override { return {}; }

    std::optional<Datagram> receive(SocketId socket) override {
        Box& box = boxes_[socket.value];
        if (box.taken == box.filled) {
            box.taken = box.filled = 0;
            return std::nullopt;
        }
        --waiting_;
        const QueuedDatagram& queued = box.queue[box.taken++];
        return Datagram{queued.sender, queued.bytes};
    }

private:
    static constexpr std::size_t kFirstPort = 40'000;

    struct QueuedDatagram {
        Address sender;
        std::vector<std::byte> bytes;
    };

    /// Letters are reused, so that the steady state allocates nothing.
    struct Box {
        Address address;
        std::vector<QueuedDatagram> queue;
        std::size_t filled = 0;
        std::size_t taken = 0;
    };

    Micros now_{};
    std::vector<Box> boxes_;
    std::size_t waiting_ = 0;
};

} // namespace

std::unique_ptr<Network> makeRealNetwork() {
    return std::make_unique<RealNetwork>();
}

std::unique_ptr<Network> makeVirtualNetwork() {
    return std::make_unique<VirtualNetwork>();
}

} // namespace syncscope::moba
