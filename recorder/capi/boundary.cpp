#include "boundary.hpp"

#include <syncscope/schema/internal/shortened.hpp>
#include <syncscope/schema/view_hash.hpp>

namespace syncscope::capi {
namespace {

thread_local std::array<char, 1024> lastError{};

std::vector<std::size_t> widthsOf(const std::vector<Layout>& layouts) {
    std::vector<std::size_t> widths;
    for (const Layout& layout : layouts) {
        widths.push_back(layout.width());
    }
    return widths;
}

} // namespace

void copyText(std::string_view text, std::span<char> into) noexcept {
    if (into.empty()) {
        return;
    }
    into[shortened(text, into.size() - 1).copy(into.data(), into.size())] = '\0';
}

const char* readSized(const void* given, std::span<std::byte> known) noexcept {
    constexpr std::size_t kLargest = 4096;
    std::uint32_t size = 0;
    std::memcpy(&size, given, sizeof(size));
    if (size < sizeof(size) || size > kLargest) {
        return "set `size` to the struct's sizeof";
    }
    const std::span bytes(static_cast<const std::byte*>(given), size);
    const auto added = bytes.subspan(std::min(bytes.size(), known.size()));
    if (std::ranges::any_of(added, [](std::byte byte) { return byte != std::byte(); })) {
        return "it sets a member that this version of the library lacks";
    }
    std::memcpy(known.data(), given, size - added.size());
    return nullptr;
}

syncscope_status fail(syncscope_status status, std::string_view message) noexcept {
    copyText(message, lastError);
    return status;
}

} // namespace syncscope::capi

syncscope_tap::syncscope_tap(syncscope::Tap& to, const syncscope::Description& description)
    : sink(to), rows(description), intentWidths(syncscope::capi::widthsOf(description.intents)),
      eventWidths(syncscope::capi::widthsOf(description.events)),
      kindWidths(syncscope::capi::widthsOf(description.kinds)) {}

const char* syncscope_version() {
    return SYNCSCOPE_VERSION;
}

const char* syncscope_last_error() {
    return syncscope::capi::lastError.data();
}

syncscope_text syncscope_text_of(const char* string) {
    return {string, string == nullptr ? 0 : std::strlen(string)};
}

uint32_t syncscope_entity_hash(uint64_t id, uint16_t kind, syncscope_values values) {
    syncscope::ViewHash hash;
    hash.add({id}, kind,
             {reinterpret_cast<const syncscope::Value*>(values.data),
              values.data == nullptr ? 0 : values.count});
    return hash.value();
}
