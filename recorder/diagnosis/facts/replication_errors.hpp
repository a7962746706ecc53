#pragma once

// The replication error: what one client decoded, held against the server's world.

#include "diagnosis/facts/facts.hpp"

#include <set>

namespace syncscope::recorder::diagnosis {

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
    [[nodiscard]] Sentence text() const;
};

/// One received state, with what the snapshot records say of it.
struct ViewMoment {
    const ReceivedState* state = nullptr;
    const ReceivedState* previous = nullptr; ///< The client's view before, of whatever epoch.
    const Snapshot* sent = nullptr;
    const Snapshot* applied = nullptr;
    const Snapshot* lost = nullptr; ///< The newest since the previous view that was not applied.
    std::optional<bool> hashesAgree;
    bool hashesTrusted = false; ///< They have agreed before, so both sides hash alike.
    std::vector<WrongValue> wrong;
    /// The first of those that the server never sent.
    std::optional<std::size_t> invented;
    /// Set by the rule that finds why the hashes differ.
    mutable bool accountedFor = false;

    [[nodiscard]] Tick tick() const { return state != nullptr ? state->tick : applied->tick; }
    [[nodiscard]] bool namesOtherBaseline() const {
        return hashesAgree != true && (provenWrong() || !wrong.empty()) && sent != nullptr &&
               sent->baseline && applied->baseline && sent->baseline != applied->baseline;
    }
    /// A value that is wrong from the start may be one that this client is not meant to see.
    [[nodiscard]] bool isMisdecoded() const {
        const WrongValue* value = invented ? &wrong[*invented] : nullptr;
        return namesOtherBaseline() ||
               (value != nullptr && (provenWrong() || (value->kept && value->undone) ||
                                     (value->wasSeen && value->held != Value())));
    }
    [[nodiscard]] bool provenWrong() const { return hashesTrusted && hashesAgree == false; }
    [[nodiscard]] bool rejoins() const {
        return previous != nullptr && previous->epoch != state->epoch;
    }
};

/// How far sending can put a received value from the server's; infinite if it clamps that.
double sendingSlack(const Facts& facts, FieldRef named, Value held, Value actual, bool owned);
/// Whether sending can account for the difference.
bool closeEnough(const Facts& facts, FieldRef field, Value held, Value actual, bool owned = false);

/// Positions on different parents cannot be compared, and the parent's slot tells of it.
bool haveSameParent(const Facts& facts, EntityView held, EntityView actual);
/// Whether the client is sure to be sent a field, and in the server's terms.
bool isSentAlike(const Field& field, bool owned, bool sameParent);
/// Whether the server says that it did not bring the entity up to date.
bool isLeftOut(const Snapshot* sent, const EntityRow& row, bool fogCounts = true);

/// Whether a snapshot says that fog hides an entity.
bool inFog(const Snapshot* sent, EntityId entity);

/// The records of a moment, and of a wrong value if there is one.
std::vector<Citation> citeView(const Facts& facts, const ViewMoment& moment,
                               const WrongValue* wrong);

class ReplicationErrors {
public:
    explicit ReplicationErrors(const Facts& facts);

    /// In order. Seconds that hashes prove sound are left out.
    std::vector<ViewMoment> moments;
    /// The fields that this client has been seen to follow as the server changed them, and under a
    /// kind's width, the kinds that it has been seen to remove.
    const std::set<FieldRef>* followed = nullptr;

private:
    struct History;

    void compareViews(const Facts& facts, TimeRange second, History& history);
    void judge(const Facts& facts, ViewMoment moment, History& history);

    std::vector<std::shared_ptr<const void>> held_; ///< What the moments point into.
};

} // namespace syncscope::recorder::diagnosis
