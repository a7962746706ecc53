#pragma once

#include <syncscope/schema/rows.hpp>

#include <string>

namespace syncscope::recorder {

/// The rules that every stored record keeps. Writers and readers both apply them, so that code
/// which takes records from a recording can index by their kinds, types and enumerations.
class RecordCheck {
public:
    /// Throws an Error for a faulty description.
    explicit RecordCheck(Description description);

    [[nodiscard]] const Description& description() const { return description_; }
    [[nodiscard]] const RowReader& rows() const { return rows_; }

    /// What is wrong with a record, as a phrase that names its kind; empty if nothing is.
    [[nodiscard]] std::string faultOf(const Record& record) const;

private:
    Description description_;
    RowReader rows_;
};

/// The bytes of a record with all that it borrows.
std::size_t sizeOf(const Record& record);

} // namespace syncscope::recorder
