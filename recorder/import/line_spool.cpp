#include "import/line_spool.hpp"

#include "store/compress.hpp"
#include "store/system.hpp"

#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kSpoolBlockBytes = 1 << 20;

void needTemporaryFile(bool worked) {
    if (!worked) {
        throw Error(fmt::format("cannot use a temporary file: {}", std::strerror(errno)));
    }
}

} // namespace

void LineSpool::add(const Tag& tag, std::string_view line) {
    block_.append(reinterpret_cast<const char*>(&tag), sizeof tag).append(line).push_back('\n');
    if (block_.size() < kSpoolBlockBytes) {
        return;
    }
    if (!file_) {
        file_.reset(openTemporaryFile());
        needTemporaryFile(file_ != nullptr);
    }
    const Bytes frame = compress(std::as_bytes(std::span(block_)));
    const std::size_t size = frame.size();
    needTemporaryFile(std::fwrite(&size, sizeof size, 1, file_.get()) == 1 &&
                      std::fwrite(frame.data(), size, 1, file_.get()) == 1);
    ++blocks_;
    block_.clear();
}

void LineSpool::replay(const std::function<void(const Tag&, std::string_view)>& take) {
    const auto replayBlock = [&](std::string_view rest) {
        while (!rest.empty()) {
            Tag tag;
            std::memcpy(&tag, rest.data(), sizeof tag);
            const std::size_t end = rest.find('\n', sizeof tag);
            take(tag, rest.substr(sizeof tag, end - sizeof tag));
            rest.remove_prefix(end + 1);
        }
    };
    needTemporaryFile(!file_ || std::fseek(file_.get(), 0, SEEK_SET) == 0);
    for (; blocks_ > 0; --blocks_) {
        std::size_t size = 0;
        needTemporaryFile(std::fread(&size, sizeof size, 1, file_.get()) == 1);
        Bytes frame(size);
        needTemporaryFile(std::fread(frame.data(), size, 1, file_.get()) == 1);
        const Bytes block = decompress(frame, "a temporary file", 2 * kMaxLineBytes);
        replayBlock({reinterpret_cast<const char*>(block.data()), block.size()});
    }
    replayBlock(block_);
}

} // namespace syncscope::recorder
