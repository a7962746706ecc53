#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>

namespace syncscope::recorder {

/// Keeps lines for a second reading, compressed in a temporary file, so that a pipe of any length
/// can be read twice.
class LineSpool {
public:
    /// What the first reading found out about a line.
    struct Tag {
        std::uint64_t line = 0;
        std::uint32_t side = 0;
        std::uint32_t kind = 0;
    };

    void add(const Tag& tag, std::string_view line);
    /// Gives them all back, once.
    void replay(const std::function<void(const Tag&, std::string_view)>& take);

private:
    struct CloseFile {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::unique_ptr<std::FILE, CloseFile> file_; ///< Made when the first block is full.
    std::size_t blocks_ = 0;
    std::string block_;
};

} // namespace syncscope::recorder
