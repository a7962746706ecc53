#pragma once

namespace syncscope::inspector {

struct ChartPoint {
    double x = 0;
    double y = 0; ///< NaN breaks a line.

    friend bool operator==(ChartPoint, ChartPoint) = default;
};

} // namespace syncscope::inspector
