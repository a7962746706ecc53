#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace syncscope::recorder::collect {

enum class FileForm : std::uint8_t { Database, Gzip, Zstd, Xz, Other };

/// By its first bytes. A file that cannot be read is Other.
FileForm formOf(const std::filesystem::path& file);

/// Passes on a file's bytes, less one layer of gzip or zstd. Throws a Refusal if that is damaged.
///
/// ByteSource takes off every layer, and a stranger's layers can work for hours to give no byte.
void unpackOnce(const std::filesystem::path& file,
                const std::function<void(std::string_view)>& take);

} // namespace syncscope::recorder::collect
