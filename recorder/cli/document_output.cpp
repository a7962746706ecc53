#include "cli/document_output.hpp"

#include "cli/console.hpp"
#include "cli/inspector.hpp"

#include <syncscope/recorder/text/output_file.hpp>

#include <algorithm>

namespace syncscope::cli {
namespace {

std::string_view formOfDocument(const Arguments& arguments) {
    const std::vector<std::string_view> forms{"table", "json", "csv", "md", "html", "pdf"};
    if (const auto chosen = arguments.choice("--format", forms)) {
        return forms[*chosen];
    }
    const std::filesystem::path output = arguments.text("--output").value_or("-");
    const std::string extension = formExtension(output);
    const auto found = std::ranges::find_if(
        forms, [&](std::string_view form) { return extension == "." + std::string(form); });
    if (found == forms.end() && output != "-" && extension != ".txt") {
        throw UsageError("-o takes a name that ends in .html, .pdf, .md, .csv, .json or .txt; or "
                         "else give --format");
    }
    return found == forms.end() ? forms[0] : *found;
}

} // namespace

DocumentOutput::DocumentOutput(const Arguments& arguments)
    : form_(formOfDocument(arguments)), file_(arguments.has("--output") ? arguments.output() : "-"),
      overwrites_(arguments.has("--force")) {
    if (form_ == "pdf" && !arguments.has("--output")) {
        throw UsageError("name the PDF to write with -o");
    }
}

std::string DocumentOutput::rendered(const recorder::Document& document) const {
    if (form_ == "html" || form_ == "pdf") {
        return askInspector({"--render-report", std::string(form_)}, encodeDocument(document));
    }
    return form_ == "md" ? toMarkdown(document) : toText(document);
}

void DocumentOutput::write(std::string_view content) const {
    eraseProgress();
    recorder::OutputFile out(file_, overwrites_);
    out.write(content);
    out.finish();
}

} // namespace syncscope::cli
