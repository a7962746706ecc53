#pragma once

#include <syncscope/schema/error.hpp>

#include <functional>

namespace syncscope::recorder {

/// Long work calls this often, on the thread that asked for the work, with the share that is done
/// from 0 to 1. Returning false makes the work throw Cancelled. It may be empty.
using Progress = std::function<bool(double share)>;

class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

} // namespace syncscope::recorder
