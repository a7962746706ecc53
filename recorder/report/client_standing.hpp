#pragma once

#include <syncscope/recorder/report/budget.hpp>

namespace syncscope::recorder {

/// How clients stand against a limit on each of them.
struct ClientStanding {
    ClientStanding(const Limit& limit, std::span<const ClientReport> clients);

    std::optional<double> value; ///< The worst client's.
    const ClientReport* worst = nullptr;
    std::vector<const ClientReport*> over;
    std::size_t checked = 0;
};

} // namespace syncscope::recorder
