#include "bench.hpp"
#include "codec_match.hpp"

#include <syncscope/netcore/snapshot/quantiser.hpp>
#include <syncscope/schema/error.hpp>

#include <zstd.h>

namespace syncscope::bench {
namespace {

/// Packs a row into as few whole bytes as its id, its kind and each of its fields need.
class RowPacker {
public:
    explicit RowPacker(const CodecMatch& match)
        : quantisers_(netcore::quantisersOf(match.description.kinds[0])) {
        const EntityId top = std::ranges::max(match.rows, {}, &EntityRow::id).id;
        idBytes_ = bytesFor(64 - std::countl_zero(top.value));
        kindBytes_ = match.description.kinds.size() > 256 ? 2 : 1;
        rowBytes_ = idBytes_ + kindBytes_;
        for (const netcore::Quantiser& quantiser : quantisers_) {
            // A column that never changes has no range, and gets a byte.
            fieldBytes_.push_back(quantiser.isOpen() ? 1 : bytesFor(quantiser.bits()));
            rowBytes_ += fieldBytes_.back();
        }
    }

    [[nodiscard]] std::size_t idBytes() const { return idBytes_; }
    [[nodiscard]] std::size_t rowBytes() const { return rowBytes_; }

    void pack(const ServerState& state, std::vector<std::uint8_t>& packed) const {
        packed.resize(state.rows.size() * rowBytes_);
        std::uint8_t* out = packed.data();
        const auto put = [&](std::uint64_t number, std::size_t bytes) {
            for (; bytes > 0; --bytes, number >>= 8U) {
                *out++ = static_cast<std::uint8_t>(number);
            }
        };
        const Value* value = state.values.data();
        for (const EntityRow& row : state.rows) {
            put(row.id.value, idBytes_);
            put(row.kind, kindBytes_);
            for (std::size_t field = 0; field < quantisers_.size(); ++field) {
                put(static_cast<std::uint64_t>(quantisers_[field].encode(*value++)),
                    fieldBytes_[field]);
            }
        }
    }

private:
    static std::size_t bytesFor(int bits) { return static_cast<std::size_t>(bits + 7) / 8; }

    std::vector<netcore::Quantiser> quantisers_;
    std::vector<std::size_t> fieldBytes_;
    std::size_t idBytes_ = 0;
    std::size_t kindBytes_ = 0;
    std::size_t rowBytes_ = 0;
};

struct PackedState {
    std::span<const EntityRow> rows;
    std::vector<std::uint8_t> bytes;
};

/// Values are set against the same entity's, and an id against the one in the same place.
void xorIntoPlanes(const RowPacker& packer, const PackedState& now, const PackedState& base,
                   std::vector<std::uint8_t>& planes) {
    const std::size_t width = packer.rowBytes();
    planes.resize(now.bytes.size());
    std::size_t same = 0;
    for (std::size_t row = 0; row < now.rows.size(); ++row) {
        while (same < base.rows.size() && base.rows[same].id < now.rows[row].id) {
            ++same;
        }
        const bool known = same < base.rows.size() && base.rows[same].id == now.rows[row].id;
        for (std::size_t byte = 0; byte < width; ++byte) {
            const bool isId = byte < packer.idBytes();
            const bool hasBase = isId ? row < base.rows.size() : known;
            const std::uint8_t before =
                hasBase ? base.bytes[(isId ? row : same) * width + byte] : 0;
            planes[byte * now.rows.size() + row] = now.bytes[row * width + byte] ^ before;
        }
    }
}

} // namespace

ZstdRun runZstdBaseline(const CodecMatch& match, std::int64_t lag) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                       ZSTD_freeCCtx);
    const RowPacker packer(match);
    std::vector<PackedState> ring(static_cast<std::size_t>(lag) + 1);
    const PackedState nothing;
    std::vector<std::uint8_t> planes;
    std::vector<std::uint8_t> compressed;
    ZstdRun run;
    std::size_t acknowledged = 0;
    const double start = threadCpuSeconds();
    for (std::size_t at = 0; at < match.moments.size(); ++at) {
        const ServerState state = match.stateAt(match.moments[at]);
        PackedState& now = ring[at % ring.size()];
        now.rows = state.rows;
        packer.pack(state, now.bytes);
        while (match.moments[acknowledged].tick <= state.tick - lag) {
            ++acknowledged;
        }
        xorIntoPlanes(packer, now,
                      acknowledged > 0 ? ring[(acknowledged - 1) % ring.size()] : nothing, planes);
        compressed.resize(ZSTD_compressBound(planes.size()));
        const std::size_t size = ZSTD_compressCCtx(
            context.get(), compressed.data(), compressed.size(), planes.data(), planes.size(), 3);
        if (ZSTD_isError(size) != 0) {
            throw Error(std::string("zstd failed: ") + ZSTD_getErrorName(size));
        }
        run.bytes.push_back(static_cast<double>(size));
    }
    run.cpuSeconds = threadCpuSeconds() - start;
    return run;
}

} // namespace syncscope::bench
