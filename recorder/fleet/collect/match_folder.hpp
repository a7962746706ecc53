#pragma once

#include "fleet/collect/disk_space.hpp"
#include "fleet/collect/side_conflict.hpp"
#include "fleet/collect/stored_copy.hpp"

#include <list>

namespace syncscope::recorder::collect {

/// A plain id is its own folder's name. Any other gives its plain letters and a hash.
std::string folderNameOf(std::string_view matchId);

/// What the collector has of a recording, after a delivery.
struct Receipt {
    std::string file; ///< From the collector's folder; empty if it has nothing yet.
    /// Fewer than came before the delivery mean that it was not taken, and where to go on from.
    std::int64_t slices = 0;
    bool finished = false;
    bool gained = false;
    std::string setAside; ///< Why the file is not among those of its match, if that is so.
};

/// One match's files. Those that readers see always open together: the full token's have the say,
/// and a player's file that does not fit them is set aside. The files' names are all of its state,
/// so a crash loses none. One thread uses it at a time.
class MatchFolder {
public:
    MatchFolder(DiskSpace& disk, const std::string& name, const Limits& limits);

    /// Nothing if another recording has the delivery's copy number. Throws a Refusal, or an Error
    /// if it cannot write.
    std::optional<Receipt> take(Delivery& delivery);

    /// Closes the files that have gained nothing since.
    void closeIdle(std::chrono::steady_clock::time_point since);

private:
    enum class Place : std::uint8_t { Partial, SetAside, Shown };

    struct Entry {
        std::string stem;
        Place place = Place::Partial;
        std::optional<ClientId> player;
        std::vector<Piece> pieces;
        std::uint64_t headerBytes = 0;
        std::string whySetAside;
        std::unique_ptr<StoredCopy> open;
        std::chrono::steady_clock::time_point used;

        void describe(const std::vector<Piece>& all);
    };

    void load();
    void forgetDeleted();
    [[nodiscard]] std::filesystem::path pathOf(const Entry& entry) const;
    [[nodiscard]] std::uint64_t bytesOf(const Entry& entry) const;
    [[nodiscard]] RoomCheck roomFor(const Entry& entry) const;
    StoredCopy& opened(Entry& entry);

    Entry& create(const std::string& stem, Delivery& delivery);
    bool extend(Entry& entry, Delivery& delivery);
    Receipt settle(Entry& entry, const Delivery& delivery, bool gained);

    /// The sides that readers would see, if the entry had these pieces and were shown.
    [[nodiscard]] std::vector<FiledSide>
    shownWith(const Entry& entry, const std::vector<Piece>& pieces, bool withPlayers) const;
    void refuseConflict(const Entry& entry, const std::vector<Piece>& pieces) const;
    [[nodiscard]] std::string conflictOfRecords(const Entry& entry) const;
    /// The players' files that do not open with the server's, or lie far from them, with the cause.
    [[nodiscard]] std::map<Entry*, std::string>
    straysAmong(const std::vector<Entry*>& players) const;
    /// Shows the entry or sets it aside, and with the full token's decides on the players' too.
    void review(Entry& entry);
    /// Decides each player's place anew, as if `trusted` had these pieces and were shown.
    void makeWayFor(const Entry& trusted, const std::vector<Piece>& pieces);
    void move(Entry& entry, Place place, std::string why = {});

    DiskSpace& disk_;
    const std::filesystem::path folder_;
    const Limits limits_;
    bool loaded_ = false;
    std::list<Entry> entries_;
};

} // namespace syncscope::recorder::collect
