#pragma once

#include "state/formatting.hpp"

#include <syncscope/recorder/analysis/passages.hpp>

namespace syncscope::inspector {

struct OutlineItem {
    QString name;
    QString value;
    std::vector<OutlineItem> children;
};

/// What one packet carried and what each part of it cost, from whichever side recorded it.
std::vector<OutlineItem> packetContents(const Match& match, ClientId client,
                                        const recorder::Passage& passage);

} // namespace syncscope::inspector
