#pragma once

#include <syncscope/schema/records.hpp>
#include <syncscope/schema/side.hpp>

namespace syncscope {

/// Where one side of a match reports what it does, from one thread at a time.
///
///     tap.record(Packet{.time = now, .client = id, .direction = Direction::Up, .bytes = 61});
class Tap {
public:
    Tap() = default;
    Tap(const Tap&) = delete;
    Tap& operator=(const Tap&) = delete;
    virtual ~Tap() = default;

    /// Takes what it needs before it returns, so the record's spans and strings may then go.
    /// Records come in the order in which things happened.
    virtual void record(const Record& record) noexcept = 0;
};

} // namespace syncscope
