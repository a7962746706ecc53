#include "analysis/part_ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

PartGroup groupOfPart(Part part) {
    switch (part) {
    case Part::IpUdp:
        return PartGroup::IpUdp;
    case Part::Protocol:
    case Part::Rounding:
        return PartGroup::Protocol;
    case Part::Acks:
        return PartGroup::Acks;
    case Part::Intent:
        return PartGroup::Intents;
    case Part::Event:
        return PartGroup::Events;
    case Part::IntentResend:
    case Part::EventResend:
        return PartGroup::Resends;
    case Part::Field:
    case Part::Entity:
        return PartGroup::State;
    case Part::Upload:
        return PartGroup::Upload;
    }
    return PartGroup::Unattributed;
}

template <class Named>
std::string nameAtIndex(const std::vector<Named>& list, std::size_t index) {
    return index < list.size() ? list[index].name : fmt::format("#{}", index);
}

std::string nameOfPart(const Description& game, Part part, std::size_t index, std::size_t field) {
    switch (part) {
    case Part::IpUdp:
        return "ip_udp";
    case Part::Protocol:
        return "protocol";
    case Part::Rounding:
        return "padding";
    case Part::Acks:
        return "acks";
    case Part::Intent:
        return "intent " + nameAtIndex(game.intents, index);
    case Part::IntentResend:
        return "resent intent " + nameAtIndex(game.intents, index);
    case Part::Event:
        return "event " + nameAtIndex(game.events, index);
    case Part::EventResend:
        return "resent event " + nameAtIndex(game.events, index);
    case Part::Entity:
        return "ids and flags " + nameAtIndex(game.kinds, index);
    case Part::Field:
        return fmt::format("field {}.{}", nameAtIndex(game.kinds, index),
                           index < game.kinds.size() ? nameAtIndex(game.kinds[index].fields, field)
                                                     : fmt::format("#{}", field));
    case Part::Upload:
        return "upload";
    }
    return "unattributed";
}

bool isUsableCost(const Cost& cost) {
    return cost.bits > 0 && std::isfinite(cost.bits);
}

} // namespace

std::string_view groupName(PartGroup group) {
    constexpr std::array<std::string_view, kPartGroups> kNames{
        "IP and UDP", "Protocol", "Acks",   "Intents",     "Events",
        "Resends",    "State",    "Upload", "Unattributed"};
    return kNames[static_cast<std::size_t>(group)];
}

double& PartLedger::bitsOf(const Cost& cost) {
    const std::uint64_t key =
        static_cast<std::uint64_t>(cost.part) << 32 | std::uint64_t{cost.index} << 16 | cost.field;
    auto& [recentKey, bits] = recent_[(key * 0x9E3779B97F4A7C15) >> 54];
    if (bits == nullptr || recentKey != key) {
        recentKey = key;
        bits = &bits_[key];
    }
    return *bits;
}

bool PartLedger::add(std::uint32_t bytes, std::span<const Cost> costs, Window& window) {
    const double size = 8.0 * bytes;
    double claimed = 0;
    for (const Cost& cost : costs) {
        claimed += isUsableCost(cost) ? cost.bits : 0;
    }
    const double scale = claimed > size ? size / claimed : 1;
    for (const Cost& cost : costs) {
        if (isUsableCost(cost)) {
            bitsOf(cost) += cost.bits * scale;
            window.groupBytes[static_cast<std::size_t>(groupOfPart(cost.part))] +=
                static_cast<float>(cost.bits * scale / 8);
        }
    }
    // Costs are floats, whose rounding is neither a part of its own nor the game's mistake.
    const double noise = size * 1e-6;
    if (size - claimed > noise) {
        unattributedBits_ += size - claimed;
        window.groupBytes.back() += static_cast<float>((size - claimed) / 8);
    }
    bytes_ += bytes;
    return claimed - size <= noise;
}

std::vector<PartBytes> PartLedger::parts(const Description& description,
                                         Direction direction) const {
    std::map<std::tuple<std::string, PartGroup, std::string>, double> named;
    double allBits = unattributedBits_;
    if (unattributedBits_ > 0) {
        named[{"unattributed", PartGroup::Unattributed, ""}] = unattributedBits_;
    }
    for (const auto& [key, bits] : std::map(bits_.begin(), bits_.end())) {
        const auto part = static_cast<Part>(key >> 32);
        const std::size_t index = (key >> 16) & 0xFFFF;
        const PartGroup group = groupOfPart(part);
        named[{nameOfPart(description, part, index, key & 0xFFFF), group,
               group == PartGroup::State ? nameAtIndex(description.kinds, index) : ""}] += bits;
        allBits += bits;
    }
    if (allBits == 0) {
        return {};
    }

    // Round all down, and give the bytes left over to those that lost most by it.
    std::vector<PartBytes> parts;
    std::vector<std::pair<double, std::size_t>> lost;
    std::uint64_t given = 0;
    for (const auto& [part, bits] : named) {
        const auto& [name, group, kind] = part;
        const double exact = bits * (static_cast<double>(bytes_) / allBits);
        const auto whole = std::min(static_cast<std::uint64_t>(exact), bytes_ - given);
        lost.emplace_back(static_cast<double>(whole) - exact, parts.size());
        parts.push_back({direction, group, name, whole, kind});
        given += whole;
    }
    std::ranges::sort(lost);
    for (std::size_t next = 0; given < bytes_; ++next, ++given) {
        ++parts[lost[next % lost.size()].second].bytes;
    }
    std::ranges::stable_sort(parts, std::greater(), &PartBytes::bytes);
    return parts;
}

std::vector<PartBytes> possiblePartsOf(const Description& description) {
    std::vector<PartBytes> parts{{.name = "unattributed"}};
    const auto add = [&](Part part, std::size_t index, std::size_t field = 0) {
        const PartGroup group = groupOfPart(part);
        parts.push_back({.group = group,
                         .name = nameOfPart(description, part, index, field),
                         .kind = group == PartGroup::State ? description.kinds[index].name : ""});
    };
    for (const Part part :
         {Part::IpUdp, Part::Protocol, Part::Rounding, Part::Acks, Part::Upload}) {
        add(part, 0);
    }
    for (std::size_t type = 0; type < description.intents.size(); ++type) {
        add(Part::Intent, type);
        add(Part::IntentResend, type);
    }
    for (std::size_t type = 0; type < description.events.size(); ++type) {
        add(Part::Event, type);
        add(Part::EventResend, type);
    }
    for (std::size_t kind = 0; kind < description.kinds.size(); ++kind) {
        add(Part::Entity, kind);
        for (std::size_t field = 0; field < description.kinds[kind].fields.size(); ++field) {
            add(Part::Field, kind, field);
        }
    }
    return parts;
}

} // namespace syncscope::recorder
