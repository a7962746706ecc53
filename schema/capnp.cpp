#include <syncscope/schema/capnp.hpp>
#include <syncscope/schema/error.hpp>

#include <capnp/serialize-packed.h>
#include <kj/exception.h>
#include <kj/io.h>

namespace syncscope {

std::vector<std::byte> pack(capnp::MessageBuilder& message) {
    kj::VectorOutputStream stream;
    capnp::writePackedMessage(stream, message);
    const auto bytes =
        std::as_bytes(std::span(stream.getArray().begin(), stream.getArray().size()));
    return {bytes.begin(), bytes.end()};
}

void unpack(std::span<const std::byte> bytes, std::string_view what, std::size_t maxBytes,
            const std::function<void(capnp::MessageReader&)>& read) {
    try {
        kj::ArrayInputStream stream(
            {reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()});
        capnp::ReaderOptions options;
        options.traversalLimitInWords = maxBytes / sizeof(capnp::word);
        capnp::PackedMessageReader message(stream, options);
        read(message);
    } catch (const kj::Exception&) {
        throw Error(std::string(what) + " is malformed or too large");
    }
}

} // namespace syncscope
