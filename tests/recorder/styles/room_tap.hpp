#pragma once

// What a game in the manner of Colyseus can record without touching its wire: strings for ids, a
// text field, messages without numbers, and on a client no tick at all.

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/namer.hpp>
#include <syncscope/schema/rows.hpp>

namespace syncscope::styles {

/// A player's session id, which names its client and its skiff, and the name that it chose.
std::string_view sessionOf(std::size_t player);
std::string_view nicknameOf(std::size_t player);

SideInfo roomSideOf(SideInfo side);

/// Takes the records of `side`, and passes on those of roomSideOf(side).
class RoomTap : public Tap {
public:
    RoomTap(const SideInfo& side, Tap& next);

    void record(const Record& record) noexcept override;

private:
    template <class R>
    void translate(R& record);
    template <class Batch>
    void translateRows(Batch& batch);
    EntityId named(Time now, EntityId entity);

    RowReader rows_;
    SideInfo room_;
    Tap& next_;
    Namer namer_;
    Arena arena_;
};

} // namespace syncscope::styles
