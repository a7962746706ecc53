#include "read/block_cache.hpp"

namespace syncscope::recorder {

std::size_t BlockCache::KeyHash::operator()(const BlockKey& key) const {
    std::uint64_t hash = key.sideUid;
    for (const std::uint64_t part : {key.firstOrder, static_cast<std::uint64_t>(key.kind),
                                     key.adapters, key.only.value_or(EntityId()).value}) {
        hash = hash * 0x9E3779B97F4A7C15 + part;
    }
    return hash;
}

std::shared_ptr<const AnyBlock> BlockCache::find(const BlockKey& key) {
    const std::scoped_lock lock(mutex_);
    const auto place = places_.find(key);
    if (place == places_.end()) {
        return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, place->second);
    return place->second->block;
}

void BlockCache::put(const BlockKey& key, std::shared_ptr<const AnyBlock> block,
                     std::size_t bytes) {
    constexpr std::size_t kEntryBytes = 512;
    const std::scoped_lock lock(mutex_);
    if (places_.contains(key)) {
        return; // Another thread decoded it meanwhile.
    }
    entries_.push_front({key, std::move(block), bytes + kEntryBytes});
    places_.emplace(key, entries_.begin());
    bytes_ += entries_.front().bytes;
    while (bytes_ > maxBytes_ && entries_.size() > 1) {
        bytes_ -= entries_.back().bytes;
        places_.erase(entries_.back().key);
        entries_.pop_back();
    }
}

void BlockCache::noteDamage(const BlockKey& key, std::string message) {
    const std::scoped_lock lock(mutex_);
    damage_.emplace(key, std::move(message));
}

bool BlockCache::isDamaged(const BlockKey& key) const {
    const std::scoped_lock lock(mutex_);
    return damage_.contains(key);
}

bool BlockCache::anyDamage() const {
    const std::scoped_lock lock(mutex_);
    return !damage_.empty();
}

std::vector<std::string> BlockCache::damageMessages() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> messages;
    for (const auto& [key, message] : damage_) {
        if (std::find(messages.begin(), messages.end(), message) == messages.end()) {
            messages.push_back(message);
        }
    }
    return messages;
}

} // namespace syncscope::recorder
