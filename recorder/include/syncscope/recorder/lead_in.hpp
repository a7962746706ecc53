#pragma once

#include <syncscope/schema/record_log.hpp>

#include <memory>

namespace syncscope::recorder {

/// Follows one side's records, and keeps those that are still in force: the round, and for each
/// client its connection and control, its baseline and the snapshots since, its pending intents
/// with their predictions, and its unfinished actions. A clip starts with them, so that it stands
/// alone.
class LeadIn {
public:
    LeadIn();
    LeadIn(LeadIn&&) noexcept;
    LeadIn& operator=(LeadIn&&) noexcept;
    ~LeadIn();

    /// The kinds that observe() looks at.
    static RecordSet kinds();

    /// Takes the records that precede the clip, in order.
    void observe(const Record& record);

    /// What is in force after them, in order.
    [[nodiscard]] RecordLog inForce() const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder
