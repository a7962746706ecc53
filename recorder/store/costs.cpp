#include "store/costs.hpp"

#include <algorithm>
#include <bit>

namespace syncscope::recorder {
namespace {

std::uint64_t keyOf(const Cost& cost) {
    return std::uint64_t{static_cast<std::uint8_t>(cost.part)} << 32U |
           std::uint64_t{cost.index} << 16U | cost.field;
}

/// Where a key is, or belongs. It mostly follows the key before.
std::size_t placeOf(std::uint64_t key, const std::vector<std::uint64_t>& keys, std::size_t before) {
    return before + 1 < keys.size() && keys[before + 1] == key
               ? before + 1
               : static_cast<std::size_t>(std::ranges::lower_bound(keys, key) - keys.begin());
}

void putAmount(Bytes& out, float bits) {
    const float eighths = bits * 8;
    const auto whole = eighths >= 0 && eighths < 0x1p24F ? static_cast<std::uint32_t>(eighths) : 0;
    if (std::bit_cast<std::uint32_t>(static_cast<float>(whole) / 8) ==
        std::bit_cast<std::uint32_t>(bits)) {
        putVarint(out, 1 + whole);
    } else {
        putVarint(out, 0);
        putVarint(out, std::bit_cast<std::uint32_t>(bits));
    }
}

float readAmount(VarintReader& in) {
    const std::uint64_t code = in.next();
    return code == 0 ? std::bit_cast<float>(static_cast<std::uint32_t>(in.next()))
                     : static_cast<float>(code - 1) / 8;
}

} // namespace

std::array<Bytes, 2> encodeCosts(std::span<const std::span<const Cost>> packets) {
    std::vector<std::uint64_t> keys;
    for (const std::span<const Cost> costs : packets) {
        std::size_t place = 0;
        for (const Cost& cost : costs) {
            place = placeOf(keyOf(cost), keys, place);
            if (place == keys.size() || keys[place] != keyOf(cost)) {
                keys.insert(keys.begin() + static_cast<std::ptrdiff_t>(place), keyOf(cost));
            }
        }
    }
    Bytes head;
    putVarint(head, keys.size());
    for (const std::uint64_t key : keys) {
        putVarint(head, key >> 32U);
        putVarint(head, key >> 16U & 0xFFFFU);
        putVarint(head, key & 0xFFFFU);
    }
    std::vector<Bytes> amounts(keys.size());
    for (Bytes& ofKey : amounts) {
        ofKey.reserve(std::min<std::size_t>(2 * packets.size(), 512));
    }
    for (const std::span<const Cost> costs : packets) {
        putVarint(head, costs.size());
        std::uint64_t before = 0;
        for (const Cost& cost : costs) {
            const std::size_t number = placeOf(keyOf(cost), keys, before);
            putVarint(head, zigzag(number - before));
            putAmount(amounts[number], cost.bits);
            before = number;
        }
    }
    Bytes body;
    for (const Bytes& ofKey : amounts) {
        body.insert(body.end(), ofKey.begin(), ofKey.end());
    }
    return {std::move(head), std::move(body)};
}

std::vector<std::span<const Cost>> readCosts(VarintReader head, VarintReader body,
                                             std::size_t packets, Arena& arena,
                                             std::size_t maxBytes) {
    std::size_t costsLeft = maxBytes / sizeof(Cost);
    std::vector<Cost> keys(head.below(std::min(costsLeft, head.bytesLeft())));
    for (Cost& key : keys) {
        key.part = static_cast<Part>(head.below(256));
        key.index = static_cast<std::uint16_t>(head.below(65536));
        key.field = static_cast<std::uint16_t>(head.below(65536));
    }
    std::vector<std::span<const Cost>> result;
    std::vector<std::vector<Cost*>> costsOfKey(keys.size());
    while (result.size() < packets) {
        const std::span<Cost> costs =
            arena.allocate<Cost>(head.below(std::min(costsLeft, head.bytesLeft())));
        costsLeft -= costs.size();
        std::uint64_t number = 0;
        for (Cost& cost : costs) {
            number += unzigzag(head.next());
            if (number >= keys.size()) {
                VarintReader::fail();
            }
            cost = keys[number];
            costsOfKey[number].push_back(&cost);
        }
        result.emplace_back(costs);
    }
    for (const std::vector<Cost*>& costs : costsOfKey) {
        for (Cost* cost : costs) {
            cost->bits = readAmount(body);
        }
    }
    return result;
}

} // namespace syncscope::recorder
