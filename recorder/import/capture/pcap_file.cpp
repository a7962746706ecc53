#include "import/capture/capture_file.hpp"

#include <pcap/pcap.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// Lets libpcap read a ByteSource, which may be compressed or a pipe.
class PcapFile : public CaptureFile {
public:
    explicit PcapFile(ByteSource& source) : source_(source) {
        std::FILE* const file = fopencookie(this, "rb", {.read = read});
        std::array<char, PCAP_ERRBUF_SIZE> cause{};
        capture_.reset(file == nullptr ? nullptr : pcap_fopen_offline(file, cause.data()));
        if (!capture_) {
            if (file != nullptr) {
                std::fclose(file);
            }
            throw Error(source.name() + ": " + cause.data());
        }
    }

    std::optional<CapturedFrame> next() override {
        pcap_pkthdr* header = nullptr;
        const std::uint8_t* bytes = nullptr;
        const int result = pcap_next_ex(capture_.get(), &header, &bytes);
        if (result == 1) {
            const std::chrono::seconds seconds(
                std::clamp<std::int64_t>(header->ts.tv_sec, 0, kLatestCaptureSecond));
            return CapturedFrame{.time = Time(seconds + Micros(header->ts.tv_usec)),
                                 .linkType = pcap_datalink(capture_.get()),
                                 .bytes = {bytes, header->caplen},
                                 .wireBytes = header->len};
        }
        if (failure_) {
            throw CaptureCutOff(*failure_);
        }
        if (result == PCAP_ERROR) {
            const std::string cause = pcap_geterr(capture_.get());
            if (cause.find("truncated") != std::string::npos) {
                throw CaptureCutOff(cause);
            }
            throw Error(cause);
        }
        return std::nullopt;
    }

private:
    static ssize_t read(void* cookie, char* into, std::size_t size) noexcept {
        auto& self = *static_cast<PcapFile*>(cookie);
        try {
            if (self.used_ == self.buffer_.size()) {
                self.buffer_.clear();
                self.used_ = 0;
                while (self.buffer_.empty() && self.source_.readInto(self.buffer_)) {
                }
            }
        } catch (const std::exception& error) {
            self.failure_ = error.what();
            return -1;
        }
        const std::size_t copied = self.buffer_.copy(into, size, self.used_);
        self.used_ += copied;
        return static_cast<ssize_t>(copied);
    }

    ByteSource& source_;
    std::string buffer_;
    std::size_t used_ = 0;
    std::optional<std::string> failure_;
    std::unique_ptr<pcap_t, decltype(&pcap_close)> capture_{nullptr, pcap_close};
};

} // namespace

std::unique_ptr<CaptureFile> openPcap(ByteSource& source) {
    return std::make_unique<PcapFile>(source);
}

std::string linkTypeName(int linkType) {
    return pcap_datalink_val_to_description_or_dlt(linkType);
}

} // namespace syncscope::recorder
