// The only file that sees libcurl.

#include "fleet/collect/http_client.hpp"

#include "fleet/collect/http_server.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <curl/curl.h>
#include <fmt/format.h>

#include <utility>

namespace syncscope::recorder::collect {
namespace {

using CurlText = std::unique_ptr<char, void (*)(void*)>;

std::string partOf(CURLU* url, CURLUPart part) {
    char* text = nullptr;
    curl_url_get(url, part, &text, 0);
    const CurlText owned(text, curl_free);
    return text == nullptr ? "" : text;
}

std::size_t keepReply(char* data, std::size_t /*one*/, std::size_t size, void* reply) {
    auto& text = *static_cast<std::string*>(reply);
    if (text.size() < kMegabyte) {
        text.append(data, size);
    }
    return size;
}

bool isLasting(CURLcode code) {
    return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
           code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_WEIRD_SERVER_REPLY;
}

} // namespace

struct HttpClient::Impl {
    std::unique_ptr<CURL, void (*)(CURL*)> handle{curl_easy_init(), curl_easy_cleanup};
    std::string url; ///< With no slash at its end.
    bool exposed = false;
    std::array<char, CURL_ERROR_SIZE> cause{};
};

HttpClient::HttpClient(const std::string& url, const std::filesystem::path& authorities)
    : impl_(std::make_unique<Impl>()) {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> parts(curl_url(), curl_url_cleanup);
    curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0);
    const std::string scheme = partOf(parts.get(), CURLUPART_SCHEME);
    if ((scheme != "http" && scheme != "https") || url.find_first_of("?#") != std::string::npos) {
        throw UsageError(fmt::format("--to needs the collector's URL, such as "
                                     "https://collector.example:8470, not '{}'",
                                     excerpt(url)));
    }
    const bool isLocal = isLoopback(partOf(parts.get(), CURLUPART_HOST));
    impl_->url = url.substr(0, url.find_last_not_of('/') + 1);
    impl_->exposed = scheme == "http" && !isLocal;
    CURL* const curl = impl_->handle.get();
    curl_easy_setopt(curl, CURLOPT_POST, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "syncscope/" SYNCSCOPE_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, impl_->cause.data());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keepReply);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
    // Nothing moves while the collector imports a long log.
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 300L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    if (isLocal) {
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    }
    if (!authorities.empty()) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities.c_str());
        curl_easy_setopt(curl, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
}

HttpClient::~HttpClient() = default;

bool HttpClient::isExposed() const {
    return impl_->exposed;
}

HttpClient::Reply HttpClient::post(std::string_view path,
                                   const std::map<std::string, std::string>& query,
                                   const std::string& token, std::span<const std::byte> body) {
    CURL* const curl = impl_->handle.get();
    std::string url = impl_->url + std::string(path);
    for (char joiner = '?'; const auto& [name, value] : query) {
        const CurlText escaped(curl_easy_escape(curl, value.c_str(), 0), curl_free);
        url += fmt::format("{}{}={}", std::exchange(joiner, '&'), name, escaped.get());
    }
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
        curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/octet-stream"),
                          ("Authorization: Bearer " + token).c_str()),
        curl_slist_free_all);
    Reply reply;
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
    if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
        const std::string message = fmt::format(
            "{}: {}{}", impl_->url,
            impl_->cause[0] != '\0' ? impl_->cause.data() : curl_easy_strerror(code),
            code == CURLE_PEER_FAILED_VERIFICATION ? "; name a private CA with --ca-file" : "");
        isLasting(code) ? throw Error(message) : throw Unreachable(message);
    }
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    reply.status = static_cast<Status>(status);
    return reply;
}

} // namespace syncscope::recorder::collect
