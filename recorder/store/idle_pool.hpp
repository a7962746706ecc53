#pragma once

#include <list>
#include <map>
#include <mutex>
#include <optional>

namespace syncscope::recorder {

/// Things that are dear to open and are not in use, for any thread. Beyond a total cost, the one
/// that has waited longest goes.
template <class Key, class Item>
class IdlePool {
public:
    explicit IdlePool(std::size_t mostCost) : mostCost_(mostCost) {}

    /// The first item whose key is from `least` to `greatest`.
    std::optional<Item> take(const Key& least, const Key& greatest) {
        const std::scoped_lock lock(mutex_);
        const auto found = places_.lower_bound(least);
        if (found == places_.end() || greatest < found->first) {
            return std::nullopt;
        }
        Item item = std::move(found->second->item);
        erase(found);
        return item;
    }

    void put(const Key& key, Item item, std::size_t cost) {
        const std::scoped_lock lock(mutex_);
        if (places_.contains(key)) {
            return; // Another thread opened the same meanwhile.
        }
        entries_.push_front({key, std::move(item), cost});
        places_.emplace(key, entries_.begin());
        for (cost_ += cost; cost_ > mostCost_ && entries_.size() > 1;) {
            erase(places_.find(entries_.back().key));
        }
    }

private:
    struct Entry {
        Key key;
        Item item;
        std::size_t cost = 0;
    };
    using Places = std::map<Key, typename std::list<Entry>::iterator>;

    void erase(typename Places::iterator place) {
        cost_ -= place->second->cost;
        entries_.erase(place->second);
        places_.erase(place);
    }

    const std::size_t mostCost_;
    std::mutex mutex_;
    std::list<Entry> entries_; ///< The latest used is first.
    Places places_;
    std::size_t cost_ = 0;
};

} // namespace syncscope::recorder
