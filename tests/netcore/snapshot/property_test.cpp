#include "support/suite.hpp"

#include "netcore/rig/random_game.hpp"

#include <syncscope/netcore/snapshot/quantiser.hpp>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::test;

namespace {

void insist(bool holds, const char* claim) {
    if (!holds) {
        throw std::logic_error(claim);
    }
}

/// Plays a random game over a random link, and checks each part against what the server held.
class RandomMatch {
public:
    explicit RandomMatch(std::uint64_t seed)
        : random_(seed), game_(randomGame(random_)), rig_(game_, randomSettings(random_)) {
        rig_.tick = {static_cast<std::int64_t>(random_.below(3)) * 5000000000 - 5000000020};
        rig_.options.roomBytes = rig_.format.minRoomBytes() + random_.below(2) * random_.below(900);
        rig_.options.budgetBytes = random_.chance(0.3) ? random_.below(300) : SIZE_MAX;
    }

    void playOnABadLink() {
        const double loss = random_.between(0, 0.5);
        const std::uint64_t delay = random_.below(8);
        const auto later = [&] { return rig_.tick + random_.below(3) + delay; };
        for (int tick = 0; tick < 80; ++tick) {
            stir(rig_, game_, random_);
            while (random_.chance(0.1)) {
                publishOnly();
            }
            for (const SentPart& part : send()) {
                for (int copy = random_.chance(0.1) ? 0 : 1; copy < 2; ++copy) {
                    if (!random_.chance(loss)) {
                        down_.emplace(later(), part);
                    }
                }
            }
            for (; !down_.empty() && down_.begin()->first <= rig_.tick;
                 down_.erase(down_.begin())) {
                if (receive(down_.begin()->second) && !random_.chance(loss)) {
                    up_.emplace(later(), down_.begin()->second);
                }
            }
            for (; !up_.empty() && up_.begin()->first <= rig_.tick; up_.erase(up_.begin())) {
                rig_.encoder.acknowledge(up_.begin()->second.tick, up_.begin()->second.part);
            }
        }
    }

    void convergeOnAGoodOne() {
        for (std::size_t tick = 0; tick < rig_.actors.size() + 6; ++tick) {
            for (const SentPart& part : send()) {
                insist(receive(part), "a part in order is applied");
                rig_.encoder.acknowledge(part.tick, part.part);
            }
        }
        const Truths& now = history_[rig_.tick];
        insist(rig_.decoder.entities().size() == now.size(), "the view holds what is visible");
        for (const ViewEntity& entity : rig_.decoder.entities()) {
            insist(std::ranges::equal(entity.values, now.at(entity.id).values), "values converge");
        }
    }

private:
    struct Truth {
        Actor actor;
        std::vector<Value> values; ///< As the client should see them.
        Tick born;
        Tick jumped;
    };
    using Truths = std::map<EntityId, Truth>;

    void noteFlags() {
        for (const auto& [id, actor] : rig_.actors) {
            born_[id] = (actor.flags & EntityRow::kSpawned) != 0 ? rig_.tick + 1 : born_[id];
            jumped_[id] = actor.flags != 0 ? rig_.tick + 1 : jumped_[id];
        }
    }

    void publishOnly() {
        noteFlags();
        rig_.publish();
    }

    std::vector<Value> expectedRow(const Actor& actor) const {
        std::vector<Value> row;
        for (const Field& field : game_.kinds[actor.kind].fields) {
            const bool shown = static_cast<int>(field.visibility) <= static_cast<int>(actor.access);
            for (int element = 0; element < field.count; ++element) {
                const Value value = actor.values[row.size()];
                if (field.type != FieldType::Entity) {
                    row.push_back(shown ? Quantiser(field).snap(value) : Value{});
                    continue;
                }
                const auto target = rig_.actors.find(value.bits);
                const bool known = actor.pace == Pace::Controlled ||
                                   (target != rig_.actors.end() && !target->second.hidden);
                row.push_back(shown && known ? value : Value::entity(kNoEntity));
            }
        }
        return row;
    }

    std::vector<SentPart> send() {
        noteFlags();
        std::vector<SentPart> parts = rig_.send();
        Truths& truths = history_[rig_.tick];
        for (const auto& [id, actor] : rig_.actors) {
            if (!actor.hidden) {
                truths[{id}] = {actor, expectedRow(actor), born_[id], jumped_[id]};
            }
        }
        for (const SentPart& part : parts) {
            insist(part.bytes.size() <= rig_.options.roomBytes, "a part fits its room");
            float bits = 0;
            for (const Cost& cost : part.costs) {
                insist(cost.bits > 0 && cost.bits * 8 == std::trunc(cost.bits * 8),
                       "whole eighths");
                insist(cost.part != Part::Rounding || cost.bits <= 8, "rounding is within a byte");
                bits += cost.bits;
            }
            insist(bits == static_cast<float>(part.bytes.size() * 8), "costs add up");
        }
        return parts;
    }

    bool receive(const SentPart& part) {
        const DecodeOutcome outcome = rig_.receive(part);
        insist(outcome != DecodeOutcome::Undecodable, "what was sent decodes");
        if (outcome != DecodeOutcome::Applied) {
            return false;
        }
        insist(rig_.decoder.viewHash() == part.viewHash, "both ends have the same hash");
        for (const Departure& departure : rig_.decoder.departures()) {
            const ViewEntity& gone = departure.entity;
            const bool unbroken = std::all_of(
                history_.find(gone.sampled), history_.upper_bound(part.tick), [&](const auto& at) {
                    return at.second.contains(gone.id) && at.second.at(gone.id).born <= gone.since;
                });
            insist(!unbroken, "nothing departs while it is in view");
        }
        for (const ViewEntity& entity : rig_.decoder.entities()) {
            const Truth& truth = history_.at(entity.sampled).at(entity.id);
            insist(entity.kind == truth.actor.kind && entity.access == truth.actor.access &&
                       std::ranges::equal(entity.values, truth.values),
                   "an entity is as the server had it at its sample tick");
            insist(entity.since >= truth.born, "a stay is of one life");
            insist(entity.jumped == std::max(entity.since, truth.jumped), "teleports arrive");
            insist(!entity.updated || part.coverageOf(entity.id.value) == Coverage::Sent,
                   "what is reported as left out is left out");
            Tick& newest = newest_.try_emplace(entity.id, entity.sampled).first->second;
            insist(entity.sampled >= newest, "no entity goes back in time");
            newest = entity.sampled;
        }
        for (const SnapshotEntry& entry : part.leftOut) {
            const Truths& truths = history_.at(part.tick);
            insist(entry.coverage == Coverage::Fog
                       ? !truths.contains(entry.entity) &&
                             rig_.decoder.find(entry.entity) == nullptr
                       : truths.at(entry.entity).actor.pace != Pace::Controlled,
                   "fog hides, and a controlled entity is never left out");
        }
        return true;
    }

    Random random_;
    Description game_;
    CodecRig rig_;
    std::multimap<Tick, SentPart> down_;
    std::multimap<Tick, SentPart> up_;
    std::map<Tick, Truths> history_;
    std::map<std::uint64_t, Tick> born_;
    std::map<std::uint64_t, Tick> jumped_;
    std::map<EntityId, Tick> newest_;
};

std::vector<std::byte> damaged(std::vector<std::byte> bytes, Random& random) {
    const auto anyByte = [&] { return static_cast<std::byte>(random.next()); };
    if (random.chance(0.3)) {
        bytes.resize(random.below(2 * bytes.size() + 2), anyByte());
    }
    const std::size_t from = bytes.empty() ? 0 : random.below(bytes.size());
    const std::size_t end = random.chance(0.5) ? bytes.size() : std::min(from + 1, bytes.size());
    std::generate(bytes.data() + from, bytes.data() + end, anyByte);
    return bytes;
}

/// Damage that happens to be well formed is applied, as only the session can tell it from the
/// server's word. So a copy of the client takes the damage, and is replaced when that happens.
void feedDamage(std::uint64_t seed) {
    Random random(seed);
    const Description game = randomGame(random);
    CodecRig rig(game, randomSettings(random));
    rig.options.roomBytes = rig.format.minRoomBytes() + random.below(900);
    SnapshotDecoder target(rig.format);
    std::vector<SentPart> applied;
    for (int tick = 0; tick < 12; ++tick) {
        stir(rig, game, random);
        for (const SentPart& part : rig.send()) {
            for (int round = 0; round < 30; ++round) {
                const Decoded decoded = target.decode(part.tick, damaged(part.bytes, random));
                if (decoded.outcome != DecodeOutcome::Applied) {
                    insist(target.viewHash() == rig.decoder.viewHash(), "the view is intact");
                    continue;
                }
                insist(std::ranges::adjacent_find(target.entities(), std::ranges::greater_equal(),
                                                  &ViewEntity::id) == target.entities().end(),
                       "the view stays in order");
                target.decode(part.tick + 1, damaged(part.bytes, random));
                target = SnapshotDecoder(rig.format);
                for (const SentPart& earlier : applied) {
                    target.decode(earlier.tick, earlier.bytes);
                }
            }
            rig.deliver(applied.emplace_back(part));
            insist(target.decode(part.tick, part.bytes).outcome == DecodeOutcome::Applied &&
                       target.viewHash() == part.viewHash,
                   "the baselines are intact");
        }
    }
}

/// How many seeds a property runs: `usual`, or what SYNCSCOPE_SEEDS says.
std::uint64_t seedCount(std::uint64_t usual) {
    const int wanted = qEnvironmentVariableIntValue("SYNCSCOPE_SEEDS");
    return wanted > 0 ? static_cast<std::uint64_t>(wanted) : usual;
}

template <class Property>
void forEachSeed(std::uint64_t usualCount, Property property) {
    for (std::uint64_t seed = 1; seed <= seedCount(usualCount); ++seed) {
        try {
            property(seed);
        } catch (const std::exception& error) {
            QFAIL(qPrintable(QString("seed %1 breaks: %2").arg(seed).arg(error.what())));
        }
    }
}

} // namespace

class PropertyTest : public QObject {
    Q_OBJECT
private slots:
    void anyGameArrivesOverAnyLink() {
        forEachSeed(60, [](std::uint64_t seed) {
            RandomMatch match(seed);
            match.playOnABadLink();
            match.convergeOnAGoodOne();
        });
    }

    void anyBytesLeaveTheBaselinesIntact() { forEachSeed(60, feedDamage); }
};

SYNCSCOPE_SUITE(PropertyTest)
#include "property_test.moc"
