#include "report/client_standing.hpp"

#include "report/figures.hpp"

namespace syncscope::recorder {
namespace {

/// What a limit on each client is on, for one of them.
std::optional<double> limitedFigure(const Limit& limit, const ClientReport& client) {
    if (limit.on == Limit::On::Corrections) {
        const std::string name =
            limit.subject == "per_minute"
                ? "corrections_per_minute"
                : limit.subject.substr(0, limit.subject.find('_')) + "_correction_magnitude";
        const Figures figures = figuresOf(client.quality);
        return client.quality.correctionsPerMinute
                   ? std::optional(findFigure(figures, name)->value.value_or(0))
                   : std::nullopt;
    }
    Traffic play = client.traffic[limit.direction];
    play.bytes -= play.uploadBytes;
    play.packets -= play.uploadPackets;
    const Figures figures = figuresOf(play);
    return play.packets == 0 ? std::nullopt : findFigure(figures, limit.subject)->value;
}

} // namespace

ClientStanding::ClientStanding(const Limit& limit, std::span<const ClientReport> clients) {
    for (const ClientReport& client : clients) {
        const std::optional<double> own = limitedFigure(limit, client);
        checked += own ? 1 : 0;
        if (own > limit.most) {
            over.push_back(&client);
        }
        if (own > value) {
            value = own;
            worst = &client;
        }
    }
}

} // namespace syncscope::recorder
