#pragma once

// Holds what one client decoded against the server's world. A wrong value that the server never
// had is a baseline-mismatch; an old one that outlives a loss is a change-never-repaired.

#include "analysis/causes/detectors.hpp"

#include <set>

namespace syncscope::recorder::causes {

/// One received state, with what the snapshot records say of it.
struct ViewMoment {
    const ReceivedState* state = nullptr;
    const ReceivedState* previous = nullptr; ///< The client's view before, of whatever epoch.
    const Snapshot* sent = nullptr;
    const Snapshot* applied = nullptr;
    const Snapshot* lost = nullptr; ///< The newest since the previous view that was not applied.
    std::optional<bool> hashesAgree;
    bool hashesTrusted = false; ///< They have agreed before, so both sides hash alike.

    [[nodiscard]] bool provenWrong() const { return hashesTrusted && hashesAgree == false; }
    [[nodiscard]] bool rejoins() const {
        return previous != nullptr && previous->epoch != state->epoch;
    }
};

/// A slot of the client's view that is not as the server had it.
struct WrongValue {
    EntityId entity;
    std::uint16_t kind = 0;
    std::optional<std::size_t> slot; ///< Absent if the entity should not be there at all.
    Value held;
    Value actual;
    bool kept = false;    ///< The client held the same before.
    bool wasSeen = false; ///< The view before had the entity.
    bool lagging = false; ///< The server had this value at a tick nearby.
    /// The server's value went back to the baseline's, so that the delta had no need to carry it.
    bool undone = false;
    bool fogged = false; ///< The entity lives, but the server has hidden it from this client.

    /// Such as "drone 7 has shield = 60, where the server has 40".
    [[nodiscard]] std::string text(const Inquiry& inquiry) const;
};

/// Whether sending can account for the difference.
bool closeEnough(const Field& field, Value held, Value actual);

/// Whether a snapshot says that fog hides an entity.
bool inFog(const Snapshot* sent, EntityId entity);

/// An occurrence that cites the moment's records. A wrong value gives it its entity and size.
Occurrence viewOccurrence(const Inquiry& inquiry, const ViewMoment& moment, const WrongValue* wrong,
                          Cause cause);

/// Finds values that the client decoded, and the server never sent.
class InventedValues {
public:
    /// Returns true if it reported the moment.
    bool follow(const Inquiry& inquiry, const ViewMoment& moment,
                const std::vector<WrongValue>& wrong, Ledger& ledger);

private:
    std::set<std::pair<EntityId, std::size_t>> invented_; ///< Those of the view before.
    /// Old values have stayed with no loss or fault to account for it, so this game may delay
    /// changes without saying so.
    bool delays_ = false;
};

/// Follows old values from one view to the next.
class StaleValues {
public:
    /// Returns true if they account for a differing hash.
    bool follow(const Inquiry& inquiry, const ViewMoment& moment,
                const std::vector<WrongValue>& wrong, Ledger& ledger);
    /// A new row that was decoded against a ghost proves that ghost.
    void confirmGhosts(const Inquiry& inquiry, const std::vector<WrongValue>& wrong,
                       Ledger& ledger);
    [[nodiscard]] bool empty() const { return stale_.empty(); }

private:
    struct Stale {
        Occurrence told;
        std::size_t views = 0;
        bool reported = false;
        std::optional<std::uint16_t> foggedKind;
    };

    void learnFog(const ViewMoment& moment);

    std::map<std::pair<EntityId, std::optional<std::size_t>>, Stale> stale_;
    /// A game may drop what fog hides, or keep it as last seen. These kinds were seen to do each.
    std::set<std::uint16_t> droppedInFog_;
    std::set<std::uint16_t> keptInFog_;
};

/// It is stateful: give it one client's windows in order.
class ViewWatch {
public:
    void scan(const Inquiry& inquiry, Ledger& ledger);

private:
    [[nodiscard]] bool provenSound(const Inquiry& inquiry) const;
    void compareViews(const Inquiry& inquiry, Ledger& ledger);
    void judge(const Inquiry& inquiry, ViewMoment moment, Ledger& ledger);

    Held<ReceivedState> previous_;
    std::optional<SideId> previousSide_;
    std::vector<EntityId> own_; ///< Their fields for the owner alone are checked too.
    bool hashesTrusted_ = false;
    InventedValues invented_;
    StaleValues stale_;
};

} // namespace syncscope::recorder::causes
