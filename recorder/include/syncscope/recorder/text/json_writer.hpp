#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace syncscope::recorder {

/// Writes JSON as it is told, in order.
///
///     JsonWriter json;
///     json.object([&] {
///         json.member("ticks", 600);
///         json.key("clients").array([&] { json.value("Ada"); });
///     });
class JsonWriter {
public:
    enum class Style : std::uint8_t { Indented, OneLine };

    explicit JsonWriter(Style style = Style::Indented) : style_(style) {}

    JsonWriter& key(std::string_view name);

    /// Bytes that are not UTF-8 become U+FFFD.
    void value(std::string_view text);
    void value(const char* text) { value(std::string_view(text)); }
    void value(bool truth) { literal(truth ? "true" : "false"); }
    /// With the fewest digits that read back the same; null if it is not finite.
    void value(double number);
    void value(std::nullopt_t) { literal("null"); }
    void value(std::signed_integral auto number) { signedValue(number); }
    void value(std::unsigned_integral auto number) { unsignedValue(number); }
    template <class T>
    void value(const std::optional<T>& maybe) {
        maybe ? value(*maybe) : value(std::nullopt);
    }

    template <class T>
    void member(std::string_view name, const T& content) {
        key(name).value(content);
    }

    void object(auto writeMembers) {
        open('{');
        writeMembers();
        close('}');
    }

    void array(auto writeElements) {
        open('[');
        writeElements();
        close(']');
    }

    /// An array with an object for each element, whose members `write(element)` gives.
    void objects(const auto& elements, auto write) {
        array([&] {
            for (const auto& element : elements) {
                object([&] { write(element); });
            }
        });
    }

    /// An array of plain values.
    void values(const auto& elements) {
        array([&] {
            for (const auto& element : elements) {
                value(element);
            }
        });
    }

    /// What has been written. Each outermost object or array ends its line.
    [[nodiscard]] const std::string& text() const { return text_; }
    /// Forgets the text so far, as when it has been passed on.
    void clear() { text_.clear(); }

private:
    void signedValue(std::int64_t number);
    void unsignedValue(std::uint64_t number);
    void literal(std::string_view text);
    void open(char bracket);
    void close(char bracket);
    void separate();

    Style style_;
    std::string text_;
    std::size_t depth_ = 0;
    bool isFirst_ = true;
    bool afterKey_ = false;
};

} // namespace syncscope::recorder
