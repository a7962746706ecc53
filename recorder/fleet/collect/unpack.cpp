#include "fleet/collect/unpack.hpp"

#include "fleet/collect/refusal.hpp"

#include <zlib.h>
#include <zstd.h>

#include <fstream>
#include <memory>

namespace syncscope::recorder::collect {
namespace {

using TakeBlock = std::function<void(std::string_view)>;

constexpr unsigned kUnpackBlockBytes = 128 * 1024;

[[noreturn]] void refuseCompressed() {
    throw Refusal(Status::Unreadable, "its compressed data is damaged or cut short");
}

/// zlib passes on what is not gzip.
void readThroughZlib(const std::filesystem::path& file, const TakeBlock& take) {
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzopen(file.c_str(), "rb"), gzclose);
    if (!in) {
        throw Error(file.string() + ": cannot open it");
    }
    std::string block(kUnpackBlockBytes, '\0');
    for (int size = 1; size > 0;) {
        size = gzread(in.get(), block.data(), kUnpackBlockBytes);
        int status = Z_OK;
        gzerror(in.get(), &status);
        if (size < 0 || status != Z_OK) {
            refuseCompressed();
        }
        take({block.data(), static_cast<std::size_t>(size)});
    }
}

} // namespace

FileForm formOf(const std::filesystem::path& file) {
    std::string start(16, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    const bool isSkippableFrame = (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18";
    return start.starts_with("SQLite format 3")                        ? FileForm::Database
           : start.starts_with("\x1F\x8B")                             ? FileForm::Gzip
           : start.starts_with("\x28\xB5\x2F\xFD") || isSkippableFrame ? FileForm::Zstd
           : start.starts_with("\xFD\x37\x7A\x58\x5A")                 ? FileForm::Xz
                                                                       : FileForm::Other;
}

void unpackOnce(const std::filesystem::path& file, const TakeBlock& take) {
    if (formOf(file) != FileForm::Zstd) {
        readThroughZlib(file, take);
        return;
    }
    const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                          ZSTD_freeDCtx);
    std::string block(kUnpackBlockBytes, '\0');
    std::size_t wanted = 0;
    readThroughZlib(file, [&](std::string_view packed) {
        for (ZSTD_inBuffer in{packed.data(), packed.size(), 0}; in.pos < in.size;) {
            ZSTD_outBuffer out{block.data(), block.size(), 0};
            wanted = ZSTD_decompressStream(context.get(), &out, &in);
            if (ZSTD_isError(wanted) != 0) {
                refuseCompressed();
            }
            take({block.data(), out.pos});
        }
    });
    if (wanted != 0) {
        refuseCompressed();
    }
}

} // namespace syncscope::recorder::collect
