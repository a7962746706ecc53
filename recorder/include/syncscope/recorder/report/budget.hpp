#pragma once

// Upper limits on a report's figures. docs/reports.md lists the keys.

#include <syncscope/recorder/report/report.hpp>

namespace syncscope::recorder {

struct Limit {
    enum class On : std::uint8_t { Client, Growth, Part, PartGrowth, Corrections };

    On on = On::Client;
    Direction direction = Direction::Down;
    std::string subject; ///< A figure's name, or a part's.
    double most = 0;
    std::string key;   ///< In full, as the file has it.
    std::string place; ///< "FILE, line N"
};

using Budget = std::vector<Limit>;

/// Throws an Error that names the line, for an unknown key as for anything else.
Budget readBudget(const std::filesystem::path& file);

/// Throws an Error for a limit that the report cannot measure. Growth needs Report::comparison.
std::vector<LimitCheck> checkBudget(const Budget& budget, const Report& report);

/// Opens the report's match of that id.
using MatchOpener = std::function<Match(const std::string& matchId)>;

/// Also reads the seconds that are over a limit again, to say what fills them.
std::vector<LimitCheck> checkBudgetWithCauses(const Budget& budget, const Report& report,
                                              const MatchOpener& open);

/// "Mean rate down is 2,104 B/s, over its limit of 2,000 B/s: client 3; ..."
std::string describeBreach(const LimitCheck& check);

} // namespace syncscope::recorder
