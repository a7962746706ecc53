// Which of a match's files its readers see.

#include "fleet/collect/match_folder.hpp"
#include "fleet/collect/refusal.hpp"
#include "store/draft_file.hpp"
#include "store/unified_description.hpp"

#include <syncscope/recorder/match.hpp>

#include <fmt/format.h>

namespace syncscope::recorder::collect {
namespace {

void addSides(std::vector<FiledSide>& sides, const std::vector<Piece>& pieces, bool ofPlayer) {
    for (const Piece& piece : pieces) {
        sides.push_back({&piece, ofPlayer});
    }
}

bool hasServer(const std::vector<Piece>& pieces) {
    return std::ranges::any_of(
        pieces, [](const Piece& piece) { return piece.info.role == SideRole::Server; });
}

std::set<std::filesystem::path> filesFarFromServer(const Match& match) {
    std::optional<TimeRange> served;
    for (const Side& side : match.sides()) {
        if (side.info.role == SideRole::Server && !side.coverage.empty()) {
            const TimeRange own{side.coverage.front().first, side.coverage.back().last};
            served = {std::min(own.first, served.value_or(own).first),
                      std::max(own.last, served.value_or(own).last)};
        }
    }
    std::set<std::filesystem::path> files;
    for (const Side& side : match.sides()) {
        if (served && !side.coverage.empty() &&
            (side.coverage.front().first < served->first - kPlayerSpan ||
             side.coverage.back().last > served->last + kPlayerSpan)) {
            files.insert(side.files.begin(), side.files.end());
        }
    }
    return files;
}

} // namespace

std::vector<FiledSide> MatchFolder::shownWith(const Entry& entry, const std::vector<Piece>& pieces,
                                              bool withPlayers) const {
    std::vector<FiledSide> sides;
    for (const Entry& other : entries_) {
        if (&other != &entry && other.place == Place::Shown && (withPlayers || !other.player)) {
            addSides(sides, other.pieces, other.player.has_value());
        }
    }
    addSides(sides, pieces, entry.player.has_value());
    return sides;
}

void MatchFolder::refuseConflict(const Entry& entry, const std::vector<Piece>& pieces) const {
    if (const std::string why = conflictAmong(shownWith(entry, pieces, false)); !why.empty()) {
        throw Refusal(Status::Conflict, "it does not fit the match's other recordings: " + why);
    }
}

// Whether two servers ran in turn, and what an unnamed kind stands for, only their records tell.
std::string MatchFolder::conflictOfRecords(const Entry& entry) const {
    std::set<std::uint64_t> servers;
    std::set<bool> unnamed;
    for (const auto& [piece, ofPlayer] : shownWith(entry, entry.pieces, false)) {
        unnamed.insert(hasUnnamedKind(piece->info.description));
        if (piece->info.role == SideRole::Server) {
            servers.insert(piece->sideUid);
        }
    }
    if (servers.size() < 2 && unnamed.size() < 2) {
        return {};
    }
    std::vector<std::filesystem::path> files;
    for (const Entry& other : entries_) {
        if (&other == &entry || (other.place == Place::Shown && !other.player)) {
            files.push_back(pathOf(other));
        }
    }
    try {
        Match::open(files);
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

// Where a side lies in time, only its records tell. One that is years off would leave the match a
// speck on its own timeline.
std::map<MatchFolder::Entry*, std::string>
MatchFolder::straysAmong(const std::vector<Entry*>& players) const {
    std::vector<std::filesystem::path> files;
    for (const Entry& entry : entries_) {
        if (entry.place == Place::Shown && hasServer(entry.pieces)) {
            files.push_back(pathOf(entry));
        }
    }
    std::map<Entry*, std::string> strays;
    if (files.empty() || players.empty()) {
        return strays;
    }
    for (const Entry* player : players) {
        files.push_back(pathOf(*player));
    }
    try {
        const std::set<std::filesystem::path> far = filesFarFromServer(Match::open(files));
        for (Entry* player : players) {
            if (far.contains(pathOf(*player))) {
                strays[player] = fmt::format("its records lie over {} hours from the server's",
                                             kPlayerSpan.count());
            }
        }
    } catch (const Error& error) {
        if (players.size() == 1) {
            return {{players[0], error.what()}};
        }
        for (Entry* player : players) {
            strays.merge(straysAmong({player}));
        }
    }
    return strays;
}

void MatchFolder::review(Entry& entry) {
    std::erase_if(entries_,
                  [&](const Entry& each) { return &each != &entry && !stateOf(pathOf(each)); });
    std::string why = conflictAmong(shownWith(entry, entry.pieces, entry.player.has_value()));
    if (why.empty()) {
        why = entry.player                  ? straysAmong({&entry})[&entry]
              : entry.place == Place::Shown ? ""
                                            : conflictOfRecords(entry);
    }
    if (!why.empty() || entry.player) {
        move(entry, why.empty() ? Place::Shown : Place::SetAside, why);
        return;
    }
    makeWayFor(entry, entry.pieces);
    move(entry, Place::Shown);
    std::vector<Entry*> players;
    for (Entry& each : entries_) {
        if (each.player && each.place == Place::Shown) {
            players.push_back(&each);
        }
    }
    for (const auto& [player, cause] : straysAmong(players)) {
        move(*player, Place::SetAside, cause);
    }
}

void MatchFolder::makeWayFor(const Entry& trusted, const std::vector<Piece>& pieces) {
    const auto isAside = [](const Entry& each) {
        return each.player && each.place == Place::SetAside;
    };
    if (std::ranges::none_of(entries_, isAside) &&
        conflictAmong(shownWith(trusted, pieces, true)).empty()) {
        return;
    }
    // Those that are shown go first, so that none comes back while one that it clashes with is
    // there.
    std::vector<FiledSide> sides = shownWith(trusted, pieces, false);
    for (const Place place : {Place::Shown, Place::SetAside}) {
        for (Entry& entry : entries_) {
            if (entry.player && entry.place == place) {
                addSides(sides, entry.pieces, true);
                const std::string why = conflictAmong(sides);
                sides.resize(sides.size() - (why.empty() ? 0 : entry.pieces.size()));
                move(entry, why.empty() ? Place::Shown : Place::SetAside, why);
            }
        }
    }
}

void MatchFolder::move(Entry& entry, Place place, std::string why) {
    entry.whySetAside = std::move(why);
    if (entry.place == place) {
        return;
    }
    entry.open.reset();
    const std::filesystem::path from = pathOf(entry);
    const std::filesystem::path to = pathOf({.stem = entry.stem, .place = place});
    // A reader or a crash may have left a log. It has both names until the file has its new one.
    removeCompanions(to);
    if (const auto log = companionOf(from, "-wal"); sizeOnDisk(log) > 0) {
        std::filesystem::create_hard_link(log, companionOf(to, "-wal"));
    }
    std::filesystem::rename(from, to);
    entry.place = place;
    removeCompanions(from);
    flushToDisk(folder_);
}

} // namespace syncscope::recorder::collect
