#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::recorder {

enum class StateLayer : std::uint8_t { Server, Received, Predicted, Displayed };

inline constexpr std::array<std::string_view, 4> kStateLayerNames{"server", "received", "predicted",
                                                                  "displayed"};

/// Which rows of a layer to read.
struct StateFilter {
    std::optional<TickRange> ticks;
    std::optional<EntityId> entity;
    std::vector<ClientId> clients; ///< Empty means all. The server's layer has none.
};

} // namespace syncscope::recorder
