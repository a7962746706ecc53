#pragma once

#include <syncscope/schema/description.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace syncscope::netcore {

/// Both ends need the same. The switches exist to show what each technique saves; the values that
/// a client decodes do not depend on them.
struct CodecSettings {
    bool deltas = true;        ///< Off: every snapshot holds the full state.
    bool quantising = true;    ///< Off: reals and angles travel as floats.
    bool entropyCoding = true; ///< Off: every decision takes a whole bit.
    /// Past this age a baseline gives way to full state. It must exceed the round trip.
    Micros maxBaselineAge = std::chrono::seconds(2);

    friend bool operator==(const CodecSettings&, const CodecSettings&) = default;
};

/// Which of an entity's fields a client may see. Each level includes those before it.
enum class Access : std::uint8_t { Everyone, Team, Owner };

inline constexpr std::size_t kMaxEntities = 65'536; ///< In a world.

struct WireFormat;

/// A game's description, prepared for coding snapshots. Copies are cheap and share one immutable
/// state, also between threads.
class SnapshotFormat {
public:
    /// Throws an Error if the description or the settings are invalid.
    explicit SnapshotFormat(const Description& description, const CodecSettings& settings = {});

    /// The description's wireHash() joined with the settings. Peers must agree on it.
    [[nodiscard]] std::uint64_t hash() const;

    /// The least room for a payload in which any one entity is sure to fit.
    [[nodiscard]] std::size_t minRoomBytes() const;

    /// Throws an Error that names the kind, if one entity might not fit in `roomBytes`.
    void requireRoom(std::size_t roomBytes) const;

    /// For the codec's own use.
    [[nodiscard]] const WireFormat& wire() const { return *wire_; }

private:
    std::shared_ptr<const WireFormat> wire_;
};

} // namespace syncscope::netcore
