// The only file that sees libmicrohttpd.

#include "fleet/collect/http_server.hpp"

#include "fleet/collect/connection_watch.hpp"
#include "fleet/collect/exchange.hpp"

#include <syncscope/recorder/text/line_reader.hpp>

#include <fmt/format.h>
#include <microhttpd.h>

#include <arpa/inet.h>
#include <charconv>
#include <csignal>
#include <cstring>
#include <netdb.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>

namespace syncscope::recorder::collect {
namespace {

int listenOn(const ListenOptions& options) {
    const addrinfo wanted{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const std::string port = std::to_string(options.port);
    if (const int code = getaddrinfo(options.address.c_str(), port.c_str(), &wanted, &found)) {
        throw Error(fmt::format("cannot listen on {}: {}", options.address, gai_strerror(code)));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
    const int listener = socket(found->ai_family, SOCK_STREAM, 0);
    const int on = 1;
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(listener, found->ai_addr, found->ai_addrlen) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        const std::string cause = std::strerror(errno);
        close(listener);
        throw Error(fmt::format("cannot listen on {}, port {}: {}", options.address, port, cause));
    }
    return listener;
}

std::string urlOf(int listener, bool secure) {
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
    getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host.data(), host.size(), port.data(),
                port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
    const std::string name = host.data();
    return fmt::format("{}://{}:{}", secure ? "https" : "http",
                       address.ss_family == AF_INET6 ? "[" + name + "]" : name, port.data());
}

/// A connection has a socket, a body, a recording of three files, and perhaps a lingering socket.
void allowDescriptors(Collector& collector) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    if (const std::size_t needed = 6 * std::size_t{collector.limits.connections} + 100;
        openFileLimit() < needed) {
        collector.log(fmt::format("{} connections may need {} open files, and the limit is {}; "
                                  "raise it (ulimit -n), or lower --max-connections",
                                  collector.limits.connections, needed, openFileLimit()));
    }
}

Request requestOf(MHD_Connection* connection, const char* method, const char* path) {
    const auto value = [&](MHD_ValueKind kind, const char* name) -> std::string {
        const char* const text = MHD_lookup_connection_value(connection, kind, name);
        return text == nullptr ? "" : text;
    };
    Request request{.method = method,
                    .path = path,
                    .authorization = value(MHD_HEADER_KIND, "Authorization"),
                    .matchId = value(MHD_GET_ARGUMENT_KIND, "match"),
                    .client = value(MHD_GET_ARGUMENT_KIND, "client")};
    const std::string length = value(MHD_HEADER_KIND, "Content-Length");
    if (std::uint64_t bytes = 0;
        std::from_chars(length.data(), length.data() + length.size(), bytes).ec == std::errc()) {
        request.length = bytes;
    }
    return request;
}

MHD_Result respond(MHD_Connection* connection, Answer answer, bool keepOpen) {
    MHD_Response* const response = MHD_create_response_from_buffer(
        answer.body.size(), answer.body.data(), MHD_RESPMEM_MUST_COPY);
    if (response == nullptr) {
        return MHD_NO;
    }
    const auto add = [&](const char* name, const char* value) {
        MHD_add_response_header(response, name, value);
    };
    add("Content-Type", answer.contentType);
    // A page of any origin may post, since a browser adds no token by itself.
    add("Access-Control-Allow-Origin", "*");
    add("Access-Control-Expose-Headers", "Retry-After");
    if (answer.status == Status::NoContent) {
        add("Access-Control-Allow-Methods", "POST");
        add("Access-Control-Allow-Headers", "Authorization, Content-Type, Content-Encoding");
        add("Access-Control-Max-Age", "7200");
    } else if (answer.status == Status::Unauthorised) {
        add("WWW-Authenticate", "Bearer");
    } else if (answer.status == Status::TooFast || answer.status == Status::Unavailable) {
        add("Retry-After", "1");
    }
    if (!keepOpen) {
        add("Connection", "close");
    }
    const MHD_Result queued =
        MHD_queue_response(connection, static_cast<unsigned>(answer.status), response);
    MHD_destroy_response(response);
    return queued;
}

} // namespace

struct HttpServer::Impl {
    struct Peer {
        int socket = -1;
        std::optional<Exchange> exchange;
        std::uint64_t bytesSinceDeadline = 0;
        bool answeredEarly = false;
    };

    explicit Impl(Collector& served)
        : collector(served), watch(served.metrics, served.limits.connections) {}

    static Peer* peerOf(MHD_Connection* connection) {
        return static_cast<Peer*>(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
                ->socket_context);
    }

    static void onConnection(void* server, MHD_Connection* connection, void** context,
                             MHD_ConnectionNotificationCode code) noexcept {
        Impl& self = *static_cast<Impl*>(server);
        if (code == MHD_CONNECTION_NOTIFY_STARTED) {
            const int socket =
                MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
            *context = new Peer{socket};
            self.watch.allow(socket, self.collector.limits.timeout);
            ++self.collector.metrics.connections;
        } else if (const std::unique_ptr<Peer> peer{static_cast<Peer*>(*context)}) {
            self.watch.forget(peer->socket, peer->answeredEarly);
            --self.collector.metrics.connections;
        }
    }

    static void onCompleted(void* /*server*/, MHD_Connection* connection, void** /*request*/,
                            MHD_RequestTerminationCode /*why*/) noexcept {
        peerOf(connection)->exchange.reset();
    }

    /// Called with the headers, with each part of the body, and at its end.
    static MHD_Result onRequest(void* server, MHD_Connection* connection, const char* path,
                                const char* method, const char* /*version*/, const char* data,
                                std::size_t* size, void** /*request*/) noexcept {
        Impl& self = *static_cast<Impl*>(server);
        Peer& peer = *peerOf(connection);
        const auto timeout = self.collector.limits.timeout;
        if (!peer.exchange) {
            peer.answeredEarly =
                peer.exchange.emplace(self.collector, requestOf(connection, method, path))
                    .isDecided();
            peer.bytesSinceDeadline = 0;
            self.watch.allow(peer.socket, timeout);
            return peer.answeredEarly ? respond(connection, peer.exchange->finish(), false)
                                      : MHD_YES;
        }
        if (*size > 0) {
            // The library answers only at a body's end. One that is refused gets no more time.
            peer.exchange->receive({data, *size});
            peer.bytesSinceDeadline += std::exchange(*size, 0);
            if (peer.bytesSinceDeadline >= kLeastBodyBytes && !peer.exchange->isDecided()) {
                peer.bytesSinceDeadline = 0;
                self.watch.allow(peer.socket, timeout);
            }
            return MHD_YES;
        }
        self.watch.allow(peer.socket, std::nullopt);
        Answer answer = peer.exchange->finish();
        self.watch.allow(peer.socket, timeout);
        const bool keepOpen = answer.status == Status::Ok || answer.status == Status::SetAside;
        return respond(connection, std::move(answer), keepOpen);
    }

    Collector& collector;
    ConnectionWatch watch;
    std::string certificate;
    std::string key;
    std::string url;
    MHD_Daemon* daemon = nullptr;
};

HttpServer::HttpServer(Collector& collector, const ListenOptions& options)
    : impl_(std::make_unique<Impl>(collector)) {
    const bool secure = !options.certificate.empty();
    const Limits& limits = collector.limits;
    std::vector<MHD_OptionItem> settings{
        {MHD_OPTION_CONNECTION_LIMIT, limits.connections, nullptr},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, limits.connectionsOfAddress, nullptr},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, kHeaderBytes, nullptr}};
    if (secure) {
        impl_->certificate = LineReader(options.certificate).rest(kMegabyte);
        impl_->key = LineReader(options.key).rest(kMegabyte);
        static std::string versions = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";
        settings.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, impl_->certificate.data()});
        settings.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, impl_->key.data()});
        settings.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, versions.data()});
    }
    allowDescriptors(collector);
    std::signal(SIGPIPE, SIG_IGN);
    const int listener = listenOn(options);
    impl_->url = urlOf(listener, secure);
    settings.push_back({MHD_OPTION_LISTEN_SOCKET, listener, nullptr});
    settings.push_back({MHD_OPTION_END, 0, nullptr});
    const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                           MHD_USE_ITC | (secure ? MHD_USE_TLS : MHD_NO_FLAG);
    impl_->daemon = MHD_start_daemon(flags, 0, nullptr, nullptr, &Impl::onRequest, impl_.get(),
                                     MHD_OPTION_NOTIFY_CONNECTION, &Impl::onConnection, impl_.get(),
                                     MHD_OPTION_NOTIFY_COMPLETED, &Impl::onCompleted, impl_.get(),
                                     MHD_OPTION_ARRAY, settings.data(), MHD_OPTION_END);
    if (impl_->daemon == nullptr) {
        throw Error(secure ? fmt::format("cannot serve HTTPS: {} and {} must be a certificate and "
                                         "its key, in PEM and without a password",
                                         options.certificate.string(), options.key.string())
                           : "cannot start the HTTP server");
    }
}

HttpServer::~HttpServer() {
    MHD_stop_daemon(impl_->daemon);
}

const std::string& HttpServer::url() const {
    return impl_->url;
}

bool isLoopback(std::string_view host) {
    in_addr address{};
    return host == "localhost" || host == "::1" || host == "[::1]" ||
           (host.starts_with("127.") &&
            inet_pton(AF_INET, std::string(host).c_str(), &address) == 1);
}

} // namespace syncscope::recorder::collect
