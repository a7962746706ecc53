#include "netcore/rig/codec_rig.hpp"

namespace syncscope::test {

using namespace netcore;

Coverage SentPart::coverageOf(std::uint64_t id) const {
    const auto found = std::ranges::find(leftOut, EntityId{id}, &SnapshotEntry::entity);
    return found == leftOut.end() ? Coverage::Sent : found->coverage;
}

double SentPart::bitsOf(std::uint16_t field) const {
    double bits = 0;
    for (const Cost& cost : costs) {
        bits += cost.part == Part::Field && cost.field == field ? cost.bits : 0;
    }
    return bits;
}

CodecRig::CodecRig(const Description& description, const CodecSettings& settings)
    : format(description, settings), world(format), encoder(format), decoder(format) {}

void CodecRig::publish() {
    std::vector<EntityRow> rows;
    std::vector<Value> values;
    for (auto& [id, actor] : actors) {
        rows.push_back({.id = {id}, .kind = actor.kind, .flags = actor.flags});
        values.insert(values.end(), actor.values.begin(), actor.values.end());
        actor.flags = 0;
    }
    world.publish(++tick, rows, values);
}

std::vector<SentPart> CodecRig::send() {
    publish();
    std::vector<Visible> visible;
    std::uint32_t index = 0;
    for (const auto& [id, actor] : actors) {
        if (!actor.hidden) {
            visible.push_back({index, actor.access, actor.pace, actor.priority});
        }
        ++index;
    }
    std::vector<SentPart> sent;
    for (const EncodedPart& part : encoder.encode(world, visible, options)) {
        sent.push_back({.tick = tick,
                        .part = static_cast<std::uint16_t>(sent.size()),
                        .bytes = {part.bytes.begin(), part.bytes.end()},
                        .baseline = part.baseline,
                        .viewHash = part.viewHash,
                        .costs = {part.costs.begin(), part.costs.end()},
                        .leftOut = {part.leftOut.begin(), part.leftOut.end()}});
    }
    return sent;
}

DecodeOutcome CodecRig::receive(const SentPart& part) {
    return decoder.decode(part.tick, part.bytes).outcome;
}

DecodeOutcome CodecRig::deliver(const SentPart& part) {
    const DecodeOutcome outcome = receive(part);
    if (outcome == DecodeOutcome::Applied) {
        encoder.acknowledge(part.tick, part.part);
    }
    return outcome;
}

SentPart CodecRig::exchange() {
    const std::vector<SentPart> parts = send();
    for (const SentPart& part : parts) {
        deliver(part);
    }
    return parts[0];
}

Description boatGame(double threshold) {
    const auto axis = [&](const char* name, Role role) {
        return Field{
            .name = name, .max = 16'000, .step = 0.25, .threshold = threshold, .role = role};
    };
    const auto count = [](const char* name, SyncLayer layer, Visibility visibility) {
        return Field{.name = name,
                     .type = FieldType::Integer,
                     .max = 1000,
                     .layer = layer,
                     .visibility = visibility};
    };
    return {.name = "boats",
            .kinds = {{"boat",
                       {axis("x", Role::PositionX),
                        axis("y", Role::PositionY),
                        count("hull", SyncLayer::Dynamic, Visibility::Everyone),
                        count("rank", SyncLayer::Slow, Visibility::Everyone),
                        count("fuel", SyncLayer::Dynamic, Visibility::Team),
                        count("cargo", SyncLayer::Slow, Visibility::Owner),
                        count("secret", SyncLayer::Dynamic, Visibility::Server),
                        {.name = "target", .type = FieldType::Entity}}}}};
}

Actor boatAt(double x, double y) {
    return {.values = {Value::real(x), Value::real(y), Value::integer(100), Value::integer(1),
                       Value::integer(50), Value::integer(7), Value::integer(42),
                       Value::entity(kNoEntity)}};
}

std::size_t bytesOf(const std::vector<SentPart>& parts) {
    std::size_t bytes = 0;
    for (const SentPart& part : parts) {
        bytes += part.bytes.size();
    }
    return bytes;
}

} // namespace syncscope::test
