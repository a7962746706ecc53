#pragma once

#include <syncscope/recorder/selection.hpp>
#include <syncscope/recorder/slice.hpp>

#include <list>
#include <map>
#include <mutex>
#include <typeindex>
#include <unordered_map>

namespace syncscope::recorder {

/// Names a block by what it holds, so that the name stays good while a live match grows.
struct BlockKey {
    std::uint64_t sideUid = 0;
    std::uint64_t firstOrder = 0;
    std::uint64_t lastOrder = 0;
    std::uint32_t records = 0;
    RecordKind kind = RecordKind::Connection;
    std::uint64_t adapters = 0;   ///< Their signatures; 0 for the block as it is stored.
    std::optional<EntityId> only; ///< The one entity whose rows it has.

    BlockKey(std::uint64_t uid, const SliceSummary& slice, RecordKind recordKind)
        : sideUid(uid), firstOrder(slice.firstOrder), lastOrder(slice.lastOrder),
          records(slice.count(recordKind)), kind(recordKind) {}

    friend auto operator<=>(const BlockKey&, const BlockKey&) = default;
};

/// The blocks used last, up to a size, and those found damaged. Any thread may use it.
class BlockCache {
public:
    explicit BlockCache(std::size_t maxBytes) : maxBytes_(maxBytes) {}

    [[nodiscard]] std::shared_ptr<const AnyBlock> find(const BlockKey& key);
    void put(const BlockKey& key, std::shared_ptr<const AnyBlock> block, std::size_t bytes);

    void noteDamage(const BlockKey& key, std::string message);
    [[nodiscard]] bool isDamaged(const BlockKey& key) const;
    [[nodiscard]] bool anyDamage() const;
    [[nodiscard]] std::vector<std::string> damageMessages() const;

    /// Keeps something that was worked out for a side, one of each type, for the match's refreshes.
    template <class T>
    void remember(std::uint64_t sideUid, std::shared_ptr<const T> value) {
        const std::scoped_lock lock(mutex_);
        remembered_[{sideUid, typeid(T)}] = std::move(value);
    }

    template <class T>
    [[nodiscard]] std::shared_ptr<const T> recall(std::uint64_t sideUid) const {
        const std::scoped_lock lock(mutex_);
        const auto found = remembered_.find({sideUid, typeid(T)});
        return found == remembered_.end() ? nullptr
                                          : std::static_pointer_cast<const T>(found->second);
    }

private:
    struct Entry {
        BlockKey key;
        std::shared_ptr<const AnyBlock> block;
        std::size_t bytes = 0;
    };

    struct KeyHash {
        std::size_t operator()(const BlockKey& key) const;
    };

    const std::size_t maxBytes_;
    mutable std::mutex mutex_;
    std::list<Entry> entries_; ///< The latest used is first.
    std::unordered_map<BlockKey, std::list<Entry>::iterator, KeyHash> places_;
    std::size_t bytes_ = 0;
    std::map<BlockKey, std::string> damage_;
    std::map<std::pair<std::uint64_t, std::type_index>, std::shared_ptr<const void>> remembered_;
};

} // namespace syncscope::recorder
