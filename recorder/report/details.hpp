#pragma once

// The parts of buildReport() that go beyond rates.

#include <syncscope/recorder/report/report.hpp>

namespace syncscope::recorder {

std::vector<Plot> plotsOf(const Bandwidth& bandwidth, Carrier carrier);
std::vector<WorstSecond> worstSecondsOf(const Match& match, const ConnectedTimes& connected,
                                        const Bandwidth& bandwidth);

/// From a report's parts, the largest first.
std::vector<Saving> savingsOf(const Report& report);

void addFindings(Report& report, const Match& match, const std::vector<ClientId>& clients,
                 const Progress& progress);

/// Says what one match's figures leave out. The clients' figures and the pools must be filled.
void noteLimits(Report& report, const Match& match, const Bandwidth& bandwidth);
/// Only what a stream's bytes leave out, which holds for several matches too.
void noteStreamLimits(Report& report);

} // namespace syncscope::recorder
