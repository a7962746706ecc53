#include "fleet/collect/token.hpp"

#include "fleet/collect/digest.hpp"
#include "fleet/collect/refusal.hpp"
#include "text/json_reader.hpp"

#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/namer.hpp>

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>

namespace syncscope::recorder::collect {
namespace {

constexpr int kBase64Url = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
constexpr std::size_t kMostTokenBytes = 4096;

const unsigned char* unsignedBytes(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

std::string toBase64(std::string_view bytes) {
    std::string text(sodium_base64_encoded_len(bytes.size(), kBase64Url), '\0');
    sodium_bin2base64(text.data(), text.size(), unsignedBytes(bytes), bytes.size(), kBase64Url);
    text.pop_back();
    return text;
}

std::string fromBase64(std::string_view text) {
    std::string bytes(text.size(), '\0');
    std::size_t size = 0;
    if (sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(),
                          text.size(), nullptr, &size, nullptr, kBase64Url) != 0) {
        throw Error("it is not base64url");
    }
    bytes.resize(size);
    return bytes;
}

std::string signatureOf(std::string_view secret, std::string_view text) {
    crypto_auth_hmacsha256_state state;
    std::string mac(crypto_auth_hmacsha256_BYTES, '\0');
    crypto_auth_hmacsha256_init(&state, unsignedBytes(secret), secret.size());
    crypto_auth_hmacsha256_update(&state, unsignedBytes(text), text.size());
    crypto_auth_hmacsha256_final(&state, reinterpret_cast<unsigned char*>(mac.data()));
    return toBase64(mac);
}

bool equalInConstantTime(std::string_view a, std::string_view b) {
    return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

/// An id, as a string or as a whole number.
std::string idClaim(JsonObject& claims, std::string_view name) {
    const JsonValue value = claims.need(name);
    return withinMember(name, [&] {
        if (value.isText() ? value.text().empty() : !value.isWhole()) {
            value.refuse("a name or a whole number");
        }
        return value.isText() ? std::string(value.text()) : value.spelling();
    });
}

Player readClaims(std::string_view header, std::string_view payload, Micros nowUnix) {
    JsonParser parser;
    if (JsonObject(parser.parse(fromBase64(header))).need("alg").text() != "HS256") {
        throw Error("its 'alg' must be HS256");
    }
    JsonObject claims(parser.parse(fromBase64(payload)));
    const double expires = claims.need("exp").number();
    // As JavaScript's Date.now() gives it. Such a token would never expire.
    constexpr double kMilliseconds = 1e11;
    if (expires >= kMilliseconds) {
        throw Error("'exp' must be in seconds since 1970, not milliseconds");
    }
    if (toSeconds(nowUnix) >= expires) {
        throw Error("it has expired");
    }
    // The clock of whoever signed it may be a little ahead.
    constexpr double kLeewaySeconds = 60;
    claims.read("nbf", [&](JsonValue from) {
        if (toSeconds(nowUnix) + kLeewaySeconds < from.number()) {
            throw Error("it is not good yet");
        }
    });
    return {idClaim(claims, "match"), idClaim(claims, "client")};
}

} // namespace

ClientId Player::id() const {
    return {static_cast<std::uint32_t>(keyOfName(NameSubject::Client, client))};
}

std::string readTokenFile(const std::filesystem::path& file) {
    LineReader lines(file);
    std::string token;
    while (const auto line = lines.next()) {
        const std::string_view word = trimmed(*line);
        const bool plain = std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~'; });
        if (!plain || word.size() > kMostTokenBytes || (!word.empty() && !token.empty())) {
            throw Error(fmt::format("{}: a token is one word of up to {} ASCII characters",
                                    file.string(), kMostTokenBytes));
        }
        token += word;
    }
    if (token.empty()) {
        throw Error(fmt::format("{}: it holds no token; {}", file.string(), kHowToMakeSecret));
    }
    return token;
}

std::string signClaims(std::string_view secret, std::string_view json) {
    startSodium();
    const std::string text = toBase64(R"({"alg":"HS256","typ":"JWT"})") + '.' + toBase64(json);
    return text + '.' + signatureOf(secret, text);
}

std::string mintToken(std::string_view secret, const Player& player, Micros expiresUnix) {
    if (secret.size() < kLeastSecretBytes) {
        throw Error(fmt::format("a secret that signs tokens needs {} characters or more; {}",
                                kLeastSecretBytes, kHowToMakeSecret));
    }
    JsonWriter claims(JsonWriter::Style::OneLine);
    claims.object([&] {
        claims.member("match", player.matchId);
        claims.member("client", player.client);
        claims.member("exp", std::chrono::ceil<std::chrono::seconds>(expiresUnix).count());
    });
    return signClaims(secret, std::string_view(claims.text()).substr(0, claims.text().size() - 1));
}

std::optional<Player> checkToken(std::string_view secret, std::string_view token, Micros nowUnix) {
    startSodium();
    if (equalInConstantTime(token, secret)) {
        return std::nullopt;
    }
    // Nothing of a token is parsed before its signature holds.
    const std::size_t first = token.find('.');
    const std::size_t last = token.rfind('.');
    if (first == last || secret.size() < kLeastSecretBytes ||
        !equalInConstantTime(token.substr(last + 1), signatureOf(secret, token.substr(0, last)))) {
        throw Refusal(Status::Unauthorised,
                      "the token is neither the collector's secret nor signed with it");
    }
    try {
        return readClaims(token.substr(0, first), token.substr(first + 1, last - first - 1),
                          nowUnix);
    } catch (const Error& error) {
        throw Refusal(Status::Unauthorised, fmt::format("the player's token: {}", error.what()));
    }
}

} // namespace syncscope::recorder::collect
