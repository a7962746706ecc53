#pragma once

#include "cli/arguments.hpp"

#include <syncscope/recorder/report/document.hpp>

namespace syncscope::cli {

inline constexpr Option kDocumentOutputOption{
    "--output", "OUT", "A .html, .pdf, .md, .csv or .json file; standard output by default"};
inline constexpr Option kDocumentFormatOption{"--format", "FORM",
                                              "table (the default), json, csv, md, html or pdf"};

/// Where a command's document goes, and in which form, by those two options.
class DocumentOutput {
public:
    /// Throws a UsageError, so make it before the work.
    explicit DocumentOutput(const Arguments& arguments);

    [[nodiscard]] std::string_view form() const { return form_; }
    [[nodiscard]] const std::filesystem::path& file() const { return file_; }
    /// In any form but JSON and CSV, which a command makes from its figures.
    [[nodiscard]] std::string rendered(const recorder::Document& document) const;
    void write(std::string_view content) const;

private:
    std::string_view form_;
    std::filesystem::path file_;
    bool overwrites_;
};

} // namespace syncscope::cli
