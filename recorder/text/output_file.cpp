#include <syncscope/recorder/text/output_file.hpp>

#include "store/draft_file.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

namespace syncscope::recorder {

struct OutputFile::Impl {
    std::filesystem::path target;
    std::optional<DraftFile> draft; ///< A stream has none.
    std::FILE* file = nullptr;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd{nullptr, ZSTD_freeCCtx};
    std::vector<char> compressed;

    ~Impl() {
        if (file != nullptr && file != stdout) {
            std::fclose(file);
        }
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw Error(fmt::format("{}: cannot write it: {}",
                                target == "-" ? "standard output" : target.string(), cause));
    }

    void put(std::string_view bytes) const {
        if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) {
            fail(std::strerror(errno));
        }
    }

    void compress(std::string_view bytes, ZSTD_EndDirective mode) {
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        std::size_t unflushed = 0;
        do {
            ZSTD_outBuffer out{compressed.data(), compressed.size(), 0};
            unflushed = ZSTD_compressStream2(zstd.get(), &out, &in, mode);
            if (ZSTD_isError(unflushed) != 0) {
                fail(ZSTD_getErrorName(unflushed));
            }
            put({compressed.data(), out.pos});
        } while (in.pos < in.size || (mode == ZSTD_e_end && unflushed > 0));
    }
};

OutputFile::OutputFile(const std::filesystem::path& file, bool overwrite)
    : impl_(std::make_unique<Impl>()) {
    impl_->target = file;

    std::error_code absent;
    const auto status = std::filesystem::status(file, absent);
    if (file == "-") {
        impl_->file = stdout;
    } else if (std::filesystem::is_other(status) || std::filesystem::is_directory(status)) {
        impl_->file = openToWrite(file, false);
    } else {
        // Replace what a link points to, and not the link.
        const bool isLink = std::filesystem::exists(status) && std::filesystem::is_symlink(file);
        impl_->draft.emplace(isLink ? std::filesystem::canonical(file) : file, overwrite);
        impl_->file = openToWrite(impl_->draft->path(), true);
    }
    if (impl_->file == nullptr) {
        impl_->fail(std::strerror(errno));
    }
    if (file.extension() == ".zst") {
        impl_->zstd.reset(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(impl_->zstd.get(), ZSTD_c_checksumFlag, 1);
        impl_->compressed.resize(ZSTD_CStreamOutSize());
    }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
    impl_->zstd ? impl_->compress(bytes, ZSTD_e_continue) : impl_->put(bytes);
}

void OutputFile::finish() {
    Impl& self = *impl_;
    if (self.zstd) {
        self.compress({}, ZSTD_e_end);
    }
    std::FILE* const file = std::exchange(self.file, nullptr);
    if ((file == stdout ? std::fflush(file) : std::fclose(file)) != 0) {
        self.fail(std::strerror(errno));
    }
    if (self.draft) {
        self.draft->publish();
    }
}

} // namespace syncscope::recorder
