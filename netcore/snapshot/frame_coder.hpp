#pragma once

// The payload of one datagram:
//
//     [0xFF, part, parts]   three bytes, only if the snapshot is split
//     first id              only after part 0; from here on, all is range coded
//     baseline              its age and part, or none; the model starts from it
//     step ...              a walk through the ids in order, beside the baseline's entities
//     End | Cut id          the range of ids that the datagram speaks for ends here
//
// An entity of the baseline is named by its place in the walk, so its id travels only once.

#include "snapshot/prefetch.hpp"
#include "snapshot/row_coder.hpp"

namespace syncscope::netcore {

inline constexpr std::size_t kSplitHeaderBytes = 3;

enum class Op : std::uint8_t {
    // These take the baseline's next entity.
    Same,    ///< It is as it was.
    Changed, ///< Its changes follow.
    Held,    ///< It is still in view, and nothing is said of its values.
    Jumped,  ///< The tick of a teleport follows, then its changes.
    Dropped, ///< It left the view, unless the next step brings it in afresh.
    Removed,
    // These name an id before the baseline's next entity.
    Enter,   ///< Its stay and all its values follow.
    Mention, ///< Its stay follows, and its values must wait.
    Bury,    ///< It was removed, and the client may know it from another datagram.
    Rebase,  ///< From this id on there is another baseline.
    Cut,
    End,
};

/// What a writer passes in, and a reader gets back. Each Op uses only what it needs.
struct WalkStep {
    Op op = Op::End;
    Stay stay;
    const Code* codes = nullptr;
    const SnapshotFrame* baseline = nullptr;
};

/// Builds a frame step by step while writing or reading those steps.
template <class Coder>
class FrameCoder {
public:
    /// `frame` has its tick and part set, and for a writer its first id.
    FrameCoder(Coder& coder, const WireFormat& format, const FrameHistory& frames,
               SnapshotFrame& frame, BitAccounting* accounting)
        : coder_(coder), format_(format), frames_(frames), frame_(frame), accounting_(accounting),
          list_(frame.model.list), rows_(coder, frame.model, accounting) {}

    void start(const SnapshotFrame* baseline) {
        frame_.first = {frame_.part == 0 ? 0 : codeOpenNumber(coder_, frame_.first.value)};
        frame_.end = kNoEntity;
        prefetch(frame_.entities);
        prefetch(frame_.cells);
        frame_.entities.clear();
        frame_.cells.clear();
        frame_.removed.clear();
        coder_.require(frame_.first != kNoEntity);
        floor_ = frame_.first;
        codeBaseline(baseline);
        if (baseline_ != nullptr) {
            prefetch(baseline_->entities);
            prefetch(baseline_->cells);
        }
        frame_.model = baseline_ != nullptr ? baseline_->model : format_.freshModel;
        charge(coder_, accounting_, kProtocolAccount);
    }

    /// The baseline's entity that the walk has reached, or none.
    [[nodiscard]] const FrameEntity* next() const { return ahead_.empty() ? nullptr : &ahead_[0]; }
    [[nodiscard]] const Cell* nextCells() const {
        return baseline_->cells.data() + ahead_[0].firstCell;
    }

    /// Of the baselines named so far. The oldest is none if any range went without.
    [[nodiscard]] std::optional<Tick> newestBaseline() const { return newest_; }
    [[nodiscard]] std::optional<Tick> oldestBaseline() const {
        return gapless_ ? std::optional(oldest_) : std::nullopt;
    }

    /// Returns whether more steps follow.
    [[gnu::flatten]] bool code(const WalkStep& step) {
        const std::uint16_t kind =
            !ahead_.empty() && step.op <= Op::Removed ? ahead_[0].stay.kind : step.stay.kind;
        const Op op = codeOp(step.op);
        const bool known = !ahead_.empty() && ahead_[0].hasValues();
        const bool valid = op > Op::Removed                      ? op <= Op::End
                           : op == Op::Held || op >= Op::Dropped ? !ahead_.empty()
                                                                 : known;
        coder_.require(valid && (op != Op::End || ahead_.empty()));
        if (!valid) {
            return false;
        }
        if (op <= Op::Removed) {
            advance(op, step.stay.jumped, step.codes);
        } else if (op != Op::End) {
            insert(op, step);
        }
        if (accounting_ != nullptr) {
            charge(coder_, accounting_,
                   kind == kUnknownKind ? kProtocolAccount : format_.kinds[kind].account);
        }
        return op < Op::Cut;
    }

    /// A shorter way to write the usual steps, Same, Changed and Held, of an entity with values.
    [[gnu::flatten]] void update(Op op, const Code* codes) {
        const std::uint16_t kind = ahead_[0].stay.kind;
        codeOp(op);
        advance(op, {}, codes);
        charge(coder_, accounting_, format_.kinds[kind].account);
    }

private:
    void codeBaseline(const SnapshotFrame* wanted) {
        constexpr std::uint32_t kNearlyAlways = BitModel::kCertain / 32 * 31;
        const bool unusual = coder_.fixedBit(kNearlyAlways, wanted == nullptr || wanted->part != 0);
        baseline_ = nullptr;
        ahead_ = {};
        if (unusual && coder_.chunk(1, wanted == nullptr ? 1 : 0) != 0) {
            gapless_ = false;
            return;
        }
        const auto part = static_cast<std::uint16_t>(
            unusual ? coder_.chunk(8, wanted != nullptr ? wanted->part : 0) : 0);
        const std::int64_t skipped = wanted != nullptr ? frame_.tick - wanted->tick - 1 : 0;
        const Tick tick = before(1 + codeSmallNumber(coder_, static_cast<std::uint64_t>(skipped)));
        oldest_ = newest_ ? std::min(oldest_, tick) : tick;
        newest_ = std::max(newest_.value_or(tick), tick);

        baseline_ = Coder::kWrites ? wanted : frames_.find(tick, part);
        coder_.require(baseline_ != nullptr);
        if (baseline_ != nullptr) {
            const auto idOf = [](const FrameEntity& entity) { return entity.stay.id; };
            ahead_ = {std::ranges::lower_bound(baseline_->entities, floor_, {}, idOf),
                      baseline_->entities.end()};
        }
    }

    Op codeOp(Op op) {
        if (ahead_.empty()) {
            if (coder_.bit(list_.end, op == Op::End)) {
                return Op::End;
            }
        } else if (const FrameEntity& entity = ahead_[0]; entity.hasValues()) {
            KindModel& probs = frame_.model.kinds[entity.stay.kind];
            const std::size_t context =
                changePatternOf(entity.history) + (entity.held ? kChangePatterns : 0);
            if (coder_.bit(probs.same[context], op == Op::Same)) {
                return Op::Same;
            }
            if (coder_.bit(probs.changed[context], op == Op::Changed)) {
                return Op::Changed;
            }
            if (coder_.bit(probs.held, op == Op::Held)) {
                return Op::Held;
            }
        } else if (coder_.bit(list_.stillUnknown, op == Op::Held)) {
            return Op::Held;
        }
        return static_cast<Op>(
            coder_.symbol(list_.rareStep[ahead_.empty() ? 0 : 1], static_cast<unsigned>(op)));
    }

    void advance(Op op, Tick jumped, const Code* codes) {
        const FrameEntity& old = ahead_[0];
        const Cell* oldCells = nextCells();
        ahead_ = ahead_.subspan(1);
        floor_ = {old.stay.id.value + (op == Op::Dropped ? 0 : 1)};
        if (op == Op::Removed) {
            frame_.removed.push_back(old.stay.id);
        }
        if (op >= Op::Dropped) {
            return;
        }

        FrameEntity& entity = frame_.entities.emplace_back(old);
        entity.firstCell = static_cast<std::uint32_t>(frame_.cells.size());
        entity.held = op == Op::Held;
        if (!old.hasValues()) {
            return;
        }
        const WireKind& kind = format_.kinds[old.stay.kind];
        const std::size_t count = kind.slotsFor(old.stay.access).size();
        const std::span cells(frame_.cells.append(oldCells, count), count);
        if (op == Op::Held) {
            return;
        }
        entity.sampled = frame_.tick;
        entity.interval = static_cast<std::uint16_t>(
            std::clamp<std::int64_t>(frame_.tick - old.sampled, 1, UINT16_MAX));
        entity.history = static_cast<std::uint8_t>(old.history << 1U | (op == Op::Same ? 0 : 1));
        entity.restHistory = static_cast<std::uint8_t>(old.restHistory << 1U);
        if (op == Op::Same) {
            return;
        }
        if (op == Op::Jumped) {
            entity.stay.jumped = codePastTick(list_.jumpAge, jumped);
        }
        if (rows_.codeChanges(kind, old, entity.interval, codes, cells.data())) {
            entity.restHistory |= 1U;
        }
        if (op == Op::Jumped) {
            // A jump is no velocity.
            for (Cell& cell : cells) {
                cell.delta = 0;
            }
        }
    }

    [[gnu::noinline]] void insert(Op op, const WalkStep& step) {
        const std::uint64_t gap =
            codeNumber(coder_, list_.idGap, step.stay.id.value - floor_.value);
        const EntityId id{floor_.value + gap};
        const EntityId limit = ahead_.empty() ? kNoEntity : ahead_[0].stay.id;
        coder_.require(id >= floor_ && id != kNoEntity &&
                       (op >= Op::Rebase ? id <= limit : id < limit));
        floor_ = {id.value + (op >= Op::Rebase ? 0 : 1)};
        if (op == Op::Cut) {
            frame_.end = id;
        } else if (op == Op::Rebase) {
            codeBaseline(step.baseline);
        } else if (op == Op::Bury) {
            frame_.removed.push_back(id);
        } else {
            Stay stay{.id = id, .since = codePastTick(list_.stayAge, step.stay.since)};
            stay.jumped = stay.since;
            stay.spawned = coder_.bit(list_.spawned, step.stay.spawned);
            if (op == Op::Enter) {
                enter(stay, step);
            } else {
                frame_.entities.push_back({.stay = stay, .held = true});
            }
        }
    }

    void enter(Stay stay, const WalkStep& step) {
        if (coder_.bit(list_.jumped, step.stay.jumped != step.stay.since)) {
            stay.jumped = codePastTick(list_.jumpAge, step.stay.jumped);
        }
        const std::uint64_t kindIndex = codeNumber(coder_, list_.kind, step.stay.kind);
        const unsigned access =
            codeTwoBits(coder_, list_.access, static_cast<unsigned>(step.stay.access));
        if (kindIndex >= format_.kinds.size() || access > static_cast<unsigned>(Access::Owner)) {
            coder_.require(false);
            return;
        }
        stay.kind = static_cast<std::uint16_t>(kindIndex);
        stay.access = static_cast<Access>(access);
        const WireKind& kind = format_.kinds[stay.kind];
        charge(coder_, accounting_, kind.account);

        const std::size_t firstCell = frame_.cells.size();
        const std::span<const WireSlot> slots = kind.slotsFor(stay.access);
        Cell* cells = frame_.cells.grow(slots.size());
        std::fill_n(cells, slots.size(), Cell{});
        rows_.codeWhole(slots, siblingOf(stay.kind), step.codes, cells);
        frame_.entities.push_back({.stay = stay,
                                   .sampled = frame_.tick,
                                   .firstCell = static_cast<std::uint32_t>(firstCell),
                                   .history = 1});
    }

    /// The cells of a recent entity of this kind, if there is one.
    [[nodiscard]] std::span<const Cell> siblingOf(std::uint16_t kind) const {
        constexpr std::size_t kReach = 16;
        const std::size_t count = format_.settings.deltas ? frame_.entities.size() : 0;
        for (std::size_t back = 1; back <= std::min(count, kReach); ++back) {
            const FrameEntity& entity = frame_.entities[count - back];
            if (entity.stay.kind == kind) {
                return {frame_.cells.data() + entity.firstCell,
                        format_.kinds[kind].slotsFor(entity.stay.access).size()};
            }
        }
        return {};
    }

    [[gnu::noinline]] Tick codePastTick(SymbolModel& probs, Tick tick) {
        const auto age = static_cast<std::uint64_t>(frame_.tick - tick);
        return before(codeNumber(coder_, probs, age));
    }

    Tick before(std::uint64_t ticks) {
        constexpr std::uint64_t kMaxAge = std::uint64_t{1} << 48U;
        coder_.require(ticks <= kMaxAge);
        return frame_.tick - static_cast<std::int64_t>(std::min(ticks, kMaxAge));
    }

    Coder& coder_;
    const WireFormat& format_;
    const FrameHistory& frames_;
    SnapshotFrame& frame_;
    BitAccounting* accounting_;
    ListModel& list_;
    RowCoder<Coder> rows_;

    const SnapshotFrame* baseline_ = nullptr;
    std::span<const FrameEntity> ahead_; ///< What the walk has yet to reach of the baseline.
    EntityId floor_;                     ///< The least id that a step may still name.
    std::optional<Tick> newest_;
    Tick oldest_;
    bool gapless_ = true;
};

} // namespace syncscope::netcore
