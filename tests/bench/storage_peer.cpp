#include "storage_peer.hpp"

#include "store/varint.hpp"

#include <zstd.h>

#include <cmath>
#include <utility>

namespace syncscope::bench {

DifferenceChunks::DifferenceChunks(const std::filesystem::path& file, std::size_t width)
    : file_(file, std::ios::binary), width_(width) {}

void DifferenceChunks::record(const Record& record) noexcept {
    constexpr std::size_t kTicksInChunk = 200;
    const auto& state = *std::get_if<ServerState>(&record);
    for (const Value* value = state.values.data(); const EntityRow& row : state.rows) {
        std::vector<Series>& all = entities_[row.id];
        all.resize(width_ + 1);
        for (Series& series : all) {
            const std::int64_t now =
                &series == &all.back() ? state.tick.value : std::lrint(value++->asReal() * 100);
            const bool isFirst = series.differences.empty();
            const std::int64_t step = now - std::exchange(series.last, now);
            recorder::putVarint(series.differences, recorder::zigzag(step - series.step));
            series.step = !isFirst && &series - all.data() < 2 ? step : 0;
        }
    }
    if (++ticks_ % kTicksInChunk == 0) {
        finish();
    }
}

void DifferenceChunks::finish() {
    recorder::Bytes chunk;
    for (const auto& [id, all] : std::exchange(entities_, {})) {
        recorder::putVarint(chunk, id.value);
        for (const Series& series : all) {
            recorder::putVarint(chunk, series.differences.size());
            chunk.insert(chunk.end(), series.differences.begin(), series.differences.end());
        }
    }
    std::string frame(ZSTD_compressBound(chunk.size()), 0);
    frame.resize(ZSTD_compress(frame.data(), frame.size(), chunk.data(), chunk.size(), 3));
    file_ << frame << std::flush;
}

std::vector<double> DifferenceChunks::series(const std::filesystem::path& file, std::size_t width,
                                             EntityId entity) {
    std::string bytes(std::filesystem::file_size(file), 0);
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    std::vector<double> values;
    recorder::Bytes chunk;
    for (std::string_view rest = bytes; !rest.empty();) {
        const std::size_t size = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
        chunk.resize(ZSTD_getFrameContentSize(rest.data(), size));
        ZSTD_decompress(chunk.data(), chunk.size(), rest.data(), size);
        rest.remove_prefix(size);
        for (recorder::VarintReader in(chunk); in.bytesLeft() > 0;) {
            const bool wanted = in.next() == entity.value;
            recorder::VarintReader first = in.section();
            for (std::int64_t sum = 0, step = 0, count = 0; wanted && first.bytesLeft() > 0;) {
                step = (count++ > 1 ? step : 0) +
                       static_cast<std::int64_t>(recorder::unzigzag(first.next()));
                sum += step;
                values.push_back(static_cast<double>(sum) / 100);
            }
            for (std::size_t slot = 0; slot < width; ++slot) {
                in.section();
            }
        }
    }
    return values;
}

} // namespace syncscope::bench
