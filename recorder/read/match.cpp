#include <syncscope/recorder/match.hpp>

#include "read/left_out.hpp"
#include "read/match_parts.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <cmath>
#include <mutex>
#include <ranges>
#include <set>

namespace syncscope::recorder {

struct Match::Impl : MatchParts {
    using MatchParts::MatchParts;
    using LeftOut = std::map<std::filesystem::path, std::string>; ///< Each file with the reason.

    std::vector<std::filesystem::path> inputs;
    LeftOut leftOut;

    /// A round belongs to its whole match, and a Match of a round keeps that alive.
    const Impl* whole = this;
    mutable std::mutex roundsMutex;
    mutable std::map<std::size_t, std::unique_ptr<Impl>> roundsMade;
};

namespace {

/// Whether the stretches, which ascend, of the pieces that have a client leave none of a range out.
bool spans(const std::vector<CoveredSpan>& stretches, const ClockMap& clock, TimeRange range,
           ClientId client) {
    for (const CoveredSpan& stretch : stretches) {
        const std::vector<ClientId>& only = stretch.piece->onlyClients;
        const bool hasClient =
            client == kNoClient || only.empty() || std::ranges::count(only, client) > 0;
        const TimeRange covered{clock.toMatch(stretch.time.first),
                                clock.toMatch(stretch.time.last)};
        if (hasClient && covered.contains(range.first)) {
            if (covered.contains(range.last)) {
                return true;
            }
            range.first = covered.last + Micros(1);
        }
    }
    return false;
}

void refuseSeveralMatches(const std::vector<RecordingFile>& files) {
    std::map<std::string, std::string> fileOfMatch;
    for (const RecordingFile& file : files) {
        for (const Piece& piece : file.pieces()) {
            fileOfMatch.try_emplace(piece.info.matchId, sourceNameOf(file.path()));
        }
    }
    if (fileOfMatch.size() > 1) {
        const auto first = fileOfMatch.begin();
        const auto second = std::next(first);
        throw Error(fmt::format("the files are of {} different matches, such as {} in {} and {} in "
                                "{}; name the files of one match, or use `syncscope triage`",
                                fileOfMatch.size(), first->first, first->second, second->first,
                                second->second));
    }
}

} // namespace

Match::Match(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Match Match::open(const std::filesystem::path& input, const OpenOptions& options) {
    return open(std::span(&input, 1), options);
}

Match Match::open(std::span<const std::filesystem::path> inputs, const OpenOptions& options) {
    const std::vector<std::filesystem::path> found = findRecordings(inputs);
    const bool skips =
        options.onDamage == OnDamage::Skip || (options.skipBadFiles && found.size() > 1);
    std::vector<RecordingFile> files;
    Impl::LeftOut leftOut;
    for (const std::filesystem::path& path : found) {
        try {
            RecordingFile file = RecordingFile::open(path, options.onDamage);
            if (file.pieces().empty()) {
                leftOut[path] = path.string() + ": nothing was recorded in it";
            } else {
                files.push_back(std::move(file));
            }
        } catch (const Error& error) {
            if (!skips) {
                throw;
            }
            leftOut[path] = error.what();
        }
    }
    if (files.empty()) {
        // A `._` file sorts first, and is the least of the user's troubles.
        throw Error(leftOut.empty() ? "no recording was named" : leftOut.rbegin()->second);
    }
    refuseSeveralMatches(files);
    OpenOptions reading = options;
    reading.onDamage = skips ? OnDamage::Skip : OnDamage::Refuse;
    auto impl = std::make_shared<Impl>(std::move(files), reading,
                                       std::make_shared<BlockCache>(options.cacheBytes));
    impl->inputs.assign(inputs.begin(), inputs.end());
    impl->leftOut = std::move(leftOut);
    return Match(impl);
}

std::optional<Match> Match::refreshed() const {
    if (impl_->whole != impl_.get()) {
        const auto grown = whole().refreshed();
        const TimeRange time = rounds().front().time;
        const MatchTime middle = time.first + (time.last - time.first) / 2;
        return grown ? std::optional(grown->round(grown->roundAt(middle).number)) : std::nullopt;
    }
    std::vector<RecordingFile> now;
    std::set<std::filesystem::path> known;
    bool changed = false;
    for (const RecordingFile& before : files()) {
        const RecordingFile& file = now.emplace_back(before.reopened());
        known.insert(file.path());
        changed = changed || file.finished() != before.finished() ||
                  file.slices().size() != before.slices().size() ||
                  file.pieces().size() != before.pieces().size();
    }
    std::vector<std::filesystem::path> added = findRecordings(impl_->inputs);
    std::erase_if(added, [&](const std::filesystem::path& file) { return known.contains(file); });
    // A file that was left out may have been arriving, or its recorder starting.
    Impl::LeftOut leftOut = impl_->leftOut;
    for (const MatchFiles& group : groupByMatch(added).matches) {
        if (group.matchId != id()) {
            continue;
        }
        for (const std::filesystem::path& file : group.files) {
            try {
                now.push_back(RecordingFile::open(file, onDamage()));
                leftOut.erase(file);
                changed = true;
            } catch (const Error& error) {
                if (onDamage() == OnDamage::Refuse) {
                    throw;
                }
                changed = leftOut.insert_or_assign(file, error.what()).second || changed;
            }
        }
    }
    if (!changed) {
        return std::nullopt;
    }
    auto impl = std::make_shared<Impl>(std::move(now), impl_->options, impl_->cache);
    impl->inputs = impl_->inputs;
    impl->leftOut = std::move(leftOut);
    return Match(impl);
}

const std::string& Match::id() const {
    return sides().front().info.matchId;
}

const Description& Match::description() const {
    return sides().front().info.description;
}

const RowReader& Match::rows() const {
    return *impl_->rows;
}

const Names& Match::names() const {
    return impl_->whole->names;
}

const std::vector<RecordingFile>& Match::files() const {
    return impl_->whole->files;
}

const std::vector<Side>& Match::sides() const {
    return impl_->sides;
}

std::optional<SideId> Match::server() const {
    return impl_->server;
}

const std::vector<ClientInfo>& Match::clients() const {
    return impl_->clients;
}

std::optional<SideId> Match::sideOf(ClientId client, MatchTime when) const {
    const auto info = std::ranges::lower_bound(clients(), client, {}, &ClientInfo::id);
    if (info == clients().end() || info->id != client || info->sides.empty()) {
        return std::nullopt;
    }
    return std::ranges::min(info->sides, {}, [&](SideId each) {
        Micros nearest = Micros::max();
        for (const TimeRange covered : side(each).coverage) {
            nearest =
                std::min(nearest, std::max({covered.first - when, when - covered.last, Micros(0)}));
        }
        return nearest;
    });
}

bool Match::complete() const {
    return std::ranges::all_of(sides(), &Side::complete) && impl_->whole->leftOut.empty() &&
           !impl_->cache->anyDamage() &&
           std::ranges::none_of(
               files(), [](const RecordingFile& file) { return leftOutOf(file).has_value(); });
}

std::uint64_t Match::droppedRecords() const {
    std::uint64_t dropped = 0;
    for (const Side& each : sides()) {
        for (const Gap& gap : each.gaps) {
            dropped += gap.dropped;
        }
    }
    return dropped;
}

std::vector<std::string> Match::problems() const {
    std::vector<std::string> all;
    for (const auto& [file, reason] : impl_->whole->leftOut) {
        all.push_back(reason);
    }
    for (const RecordingFile& file : files()) {
        all.insert(all.end(), file.problems().begin(), file.problems().end());
        if (const auto names = leftOutOf(file)) {
            all.push_back(fmt::format("{}: it was made without {}, which could not be read",
                                      file.path().string(), *names));
        }
    }
    constexpr std::size_t kMostClashes = 10;
    for (const auto& [later, first] : names().clashes() | std::views::take(kMostClashes)) {
        all.push_back(fmt::format("{0}: the name '{1}' has the same key as '{2}', so both are "
                                  "shown as '{2}'",
                                  files().front().path().string(), later, first));
    }
    std::ranges::move(impl_->cache->damageMessages(), std::back_inserter(all));
    return all;
}

OnDamage Match::onDamage() const {
    return impl_->options.onDamage;
}

TimeRange Match::range() const {
    return impl_->range;
}

const std::vector<Round>& Match::rounds() const {
    return impl_->rounds;
}

const Round& Match::roundAt(MatchTime time) const {
    return *std::ranges::partition_point(rounds().begin(), rounds().end() - 1,
                                         [&](const Round& each) { return each.time.last < time; });
}

Match Match::round(std::size_t number) const {
    const Impl& all = *impl_->whole;
    if (number < 1 || number > all.rounds.size()) {
        throw Error(fmt::format("match {} has no round {}; its last is round {}", id(), number,
                                all.rounds.size()));
    }
    if (all.rounds.size() == 1) {
        return *this;
    }
    const std::scoped_lock lock(all.roundsMutex);
    std::unique_ptr<Impl>& made = all.roundsMade[number];
    if (!made) {
        made = std::make_unique<Impl>(all, all.rounds[number - 1]);
        made->whole = &all;
    }
    return Match(std::shared_ptr<const Impl>(impl_, made.get()));
}

Match Match::whole() const {
    return Match(std::shared_ptr<const Impl>(impl_, impl_->whole));
}

std::optional<TickRange> Match::ticks() const {
    return impl_->ticks;
}

double Match::tickAt(MatchTime time) const {
    return rounds().size() == 1
               ? impl_->tickTimes.tickAt(time)
               : impl_->roundIndices[roundAt(time).number - 1].tickTimes.tickAt(time);
}

MatchTime Match::timeOfTick(double tick) const {
    if (rounds().size() == 1) {
        return impl_->tickTimes.timeOf(tick);
    }
    const auto nearest = std::ranges::min_element(rounds(), {}, [&](const Round& each) {
        return each.ticks ? std::max({static_cast<double>(each.ticks->first.value) - tick,
                                      tick - static_cast<double>(each.ticks->last.value + 1), 0.0})
                          : HUGE_VAL;
    });
    return impl_->roundIndices[nearest->number - 1].tickTimes.timeOf(tick);
}

bool Match::recorded(SideId id, RecordKind kind, TimeRange range, ClientId client) const {
    const Side& own = side(id);
    if (!own.info.supplies.has(kind) ||
        !spans(impl_->indices[id.value].joined.stretches, own.clock, range, client)) {
        return false;
    }
    for (const Gap& gap : own.gaps) {
        if (RecordSet{gap.kinds}.has(kind) &&
            range.overlaps({own.clock.toMatch(gap.time), own.clock.toMatch(gap.until)})) {
            return false;
        }
    }
    for (const StrayRecord& stray : impl_->indices[id.value].strays) {
        if (stray.kind == kind && kind != RecordKind::Packet &&
            range.contains(own.clock.toMatch(stray.time))) {
            return false;
        }
    }
    if (impl_->cache->anyDamage()) {
        const auto [from, to] = slicesIn(id, range);
        for (std::size_t slice = from; slice < to; ++slice) {
            if (impl_->cache->isDamaged({own.uid, own.slices[slice], kind})) {
                return false;
            }
        }
    }
    return true;
}

std::pair<std::size_t, std::size_t> Match::slicesIn(SideId id, TimeRange range) const {
    return impl_->indices[id.value].byTime.find(range);
}

std::pair<std::size_t, std::size_t> Match::slicesIn(SideId id, TickRange range) const {
    return impl_->indices[id.value].byTick.find(range);
}

std::span<const std::uint32_t> Match::slicesWith(SideId id, RecordKind kind,
                                                 std::pair<std::size_t, std::size_t> among) const {
    return impl_->indices[id.value].byKind.find(kind, among);
}

RecordLog Match::read(SideId id, std::size_t slice, RecordSet kinds) const {
    try {
        return impl_->read(id, slice, kinds);
    } catch (const Error&) {
        if (impl_->options.onDamage == OnDamage::Refuse) {
            throw;
        }
    }
    RecordSet readable;
    for (std::size_t index = 0; index < kRecordKinds; ++index) {
        const auto kind = static_cast<RecordKind>(index);
        // Asking for the block notes its damage.
        if (kinds.has(kind) && anyBlock(id, slice, kind) &&
            !impl_->cache->isDamaged({side(id).uid, side(id).slices[slice], kind})) {
            readable.add(kind);
        }
    }
    return impl_->read(id, slice, readable);
}

std::shared_ptr<const AnyBlock> Match::anyBlock(SideId id, std::size_t slice,
                                                RecordKind kind) const {
    return impl_->anyBlock(id, slice, kind, focus_, withStrays_);
}

Match Match::focusedOn(EntityId entity) const {
    Match focused = *this;
    focused.focus_ = entity;
    return focused;
}

Match Match::withStrays() const {
    Match all = *this;
    all.withStrays_ = true;
    return all;
}

} // namespace syncscope::recorder
