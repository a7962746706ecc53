#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace syncscope::recorder {

/// A file that appears whole when finish() returns, or not at all. One whose name ends in .zst is
/// compressed. "-" is standard output; it, a pipe and a device are written as they go. Every
/// failure is an Error that names the file.
class OutputFile {
public:
    OutputFile(const std::filesystem::path& file, bool overwrite);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    void finish();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder
