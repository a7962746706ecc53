#include "diagnosis/findings/notes.hpp"

#include "diagnosis/findings/recording_depth.hpp"
#include "diagnosis/findings/wording.hpp"
#include "diagnosis/rules/rule.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <set>

namespace syncscope::recorder::diagnosis {
namespace {

/// Such as "a, b and c", or "a, b, c and 5 more".
std::string shortList(const std::vector<std::string>& items, std::size_t most) {
    std::string text;
    const std::size_t shown = items.size() > most + 1 ? most : items.size();
    for (std::size_t index = 0; index < shown; ++index) {
        text += (index == 0 ? "" : index + 1 == items.size() ? " and " : ", ") + items[index];
    }
    return shown == items.size()
               ? text
               : fmt::format("{} and {} more", text, withThousands(items.size() - shown));
}

std::string clientsText(const Match& match, const std::set<ClientId>& clients) {
    std::vector<std::string> names;
    for (const ClientId client : clients) {
        names.push_back(match.names().of(client));
    }
    return (clients.size() == 1 ? "client " : "clients ") + shortList(names, 3);
}

NetcodeTrait predictionTrait(const NetcodeModel& model) {
    bool known = false;
    bool own = false;
    bool others = false;
    for (const auto& [id, client] : model.clients()) {
        known = known || client.showsState;
        own = own || client.predicts;
        others = others || (client.predicts && client.listed.size() > client.driven.size());
    }
    return others  ? NetcodeTrait{"prediction", "everyone", "clients predict other players too"}
           : own   ? NetcodeTrait{"prediction", "own", "clients predict their own entities"}
           : known ? NetcodeTrait{"prediction", "none", "no prediction is recorded"}
                   : NetcodeTrait{"prediction", "unknown", ""};
}

bool isRounded(const Match& match, const NetcodeModel& model, Viewer viewer) {
    for (std::size_t index = 0; index < match.rows().kindCount(); ++index) {
        const auto kind = static_cast<std::uint16_t>(index);
        for (std::size_t slot = 0; slot < match.rows().width(kind); ++slot) {
            if (model.precision.rounds({kind, slot}, viewer) &&
                (viewer == Viewer::Other ||
                 (model.usualSpeed(kind) > 0 && model.isPredicted({kind, slot})))) {
                return true;
            }
        }
    }
    return false;
}

std::string kindsText(const std::vector<UnmetNeed>& needs) {
    std::vector<std::string> kinds;
    for (const UnmetNeed& need : needs) {
        if (std::ranges::count(kinds, nameOf(need.kind)) == 0) {
            kinds.emplace_back(nameOf(need.kind));
        }
    }
    return shortList(kinds, 8);
}

} // namespace

std::vector<NetcodeTrait> traitsOf(const Match& match, const NetcodeModel& model) {
    const InputModel& inputs = model.inputs;
    const auto either = [&](const char* name, bool known, bool holds,
                            std::array<const char*, 4> words) {
        const bool declared = std::ranges::count(model.declared, name) > 0;
        return known || declared
                   ? NetcodeTrait{name, words[holds ? 0 : 2], words[holds ? 1 : 3], declared}
                   : NetcodeTrait{name, "unknown", ""};
    };
    const IntentSource standIn = inputs.standIn();
    const bool ran = inputs.seenRunning();
    bool compared = false;
    bool ownTicks = false;
    for (const Side& side : match.sides()) {
        const TickPlacement& placement = side.tickPlacement;
        if (side.info.role == SideRole::Client) {
            ownTicks =
                ownTicks || placement.basis != TickBasis::Recorded || placement.confirmed < 1;
            compared = compared || ownTicks || (match.server() && match.ticks());
        }
    }
    const bool anyClient = std::ranges::any_of(
        match.sides(), [](const Side& side) { return side.info.role == SideRole::Client; });
    const bool ownerRounded = isRounded(match, model, Viewer::Owner);
    return {
        either("inputs", ran || inputs.addressed(), inputs.tickLocked(),
               {"tick-locked", "one input runs in each tick", "on-arrival",
                "inputs run as they arrive"}),
        either("input_numbers", inputs.seen(), inputs.consecutive(),
               {"consecutive", "", "rising", "input numbers rise, but not by one"}),
        either("input_duration", inputs.seenMade(), inputs.haveDuration(),
               {"stated", "each input has a duration", "none", ""}),
        standIn != IntentSource::None
            ? either("missing_input", true, standIn == IntentSource::Repeated,
                     {"repeated", "the server repeats the last input for a missing one", "empty",
                      "the server runs an empty input for a missing one"})
            : either("missing_input", inputs.seenApplied() && !inputs.tickLocked(), true,
                     {"awaited", "the server runs nothing in place of a missing input", "", ""}),
        either("movement", ran, inputs.carryPosition(),
               {"client", "clients own their movement", "server", ""}),
        predictionTrait(model),
        either("owner_precision", anyClient, ownerRounded,
               {"rounded", "the wire rounds the players' own state", "exact", ""}),
        either("others_precision", anyClient, isRounded(match, model, Viewer::Other),
               {"rounded",
                ownerRounded ? "" : "the wire rounds other entities, but not the players' own",
                "exact", ""}),
        either("client_ticks", compared, ownTicks,
               {"own", "clients do not have the server's ticks", "server", ""})};
}

std::vector<std::string> misfitsOf(const Match& match, const NetcodeModel& model,
                                   const std::map<SideId, Misfit>& misfits) {
    std::vector<std::string> sentences;
    for (const auto& [name, value] : model.ignored) {
        sentences.push_back(fmt::format("The setting {} = {} is ignored. A game can declare "
                                        "netcode.inputs (tick-locked or on-arrival), "
                                        "netcode.input_numbers (consecutive or rising) and "
                                        "netcode.movement (server or client).",
                                        excerpt(name), excerpt(value)));
    }
    std::map<Misfit::Kind, std::pair<std::set<ClientId>, Sentence>> byKind;
    for (const auto& [id, misfit] : misfits) {
        if (id == match.server() || misfit.kind == Misfit::Kind::TicksLeap) {
            sentences.push_back(fmt::format(
                "The {} does not keep one time line: {}. Nothing from {:.1f} s on is judged.",
                id == match.server()
                    ? "server"
                    : "recording of " + clientsText(match, {match.side(id).info.client}),
                textOf(match, misfit.text),
                std::max(0.0, toSeconds(misfit.from.time_since_epoch()))));
        } else {
            byKind.try_emplace(misfit.kind, std::set<ClientId>(), misfit.text)
                .first->second.first.insert(match.side(id).info.client);
        }
    }
    for (const auto& [kind, each] : byKind) {
        const auto& [clients, text] = each;
        sentences.push_back(fmt::format(
            "What {} recorded cannot be held against the server{}: {}{}.",
            clientsText(match, clients), kind == Misfit::Kind::TicksRestart ? " to the end" : "",
            clients.size() > 1 ? "for the first of them, " : "", textOf(match, text)));
    }
    return sentences;
}

std::optional<std::string> differencesText(const Match& match,
                                           const std::map<ClientId, PairTally>& tallies) {
    PairTally all;
    ClientId worst;
    std::set<ClientId> clients;
    for (const auto& [client, tally] : tallies) {
        if (tally.differing > 0) {
            clients.insert(client);
            all.compared += tally.compared;
            all.differing += tally.differing;
            if (tally.largest > all.largest) {
                all.largest = tally.largest;
                all.largestAt = tally.largestAt;
                worst = client;
            }
        }
    }
    if (clients.empty()) {
        return std::nullopt;
    }
    const auto serverLacks = [&](RecordKind kind) {
        return !anySupplies(match, serverSides(match), kind);
    };
    std::vector<std::string> wanted{"the client's snapshot and reconcile records",
                                    "each prediction's input number"};
    for (const RecordKind kind : {RecordKind::IntentApplied, RecordKind::Influence}) {
        if (serverLacks(kind)) {
            wanted.push_back(fmt::format("the server's {} records", nameOf(kind)));
        }
    }
    return fmt::format(
        "Of {} of {} that could be compared, {} from the server's, by up to {} ({}{}tick {}). "
        "Predictions alone do not tell a wrong rule from a push or a late input. That takes {}.",
        counted(all.compared, "predicted position"), clientsText(match, clients),
        withThousands(all.differing) + (all.differing == 1 ? " differs" : " differ"),
        lengthText(match.description(), all.largest),
        clients.size() > 1 ? "client " + match.names().of(worst) + ", " : "",
        match.whole().rounds().size() > 1 ? fmt::format("round {}, ", match.rounds().front().number)
                                          : "",
        all.largestAt.value, shortList(wanted, wanted.size()));
}

std::vector<std::string> limitsOf(const Match& match, const NetcodeModel& model,
                                  const std::vector<const ClientInfo*>& clients) {
    std::vector<std::string> limits;
    std::vector<SideId> own;
    std::set<ClientId> absent;
    std::set<ClientId> unsure;
    for (const ClientInfo* client : clients) {
        own.insert(own.end(), client->sides.begin(), client->sides.end());
        if (client->sides.empty()) {
            absent.insert(client->id);
        } else if (!model.of(client->id).drivenIsSure) {
            unsure.insert(client->id);
        }
    }
    if (!match.server()) {
        limits.emplace_back(
            "The server's file is missing, so most corrections cannot be given a cause.");
    }
    if (!absent.empty()) {
        limits.push_back(fmt::format("No file holds the own side of {}, so what was predicted and "
                                     "shown there is not checked.",
                                     clientsText(match, absent)));
    }
    if (!unsure.empty()) {
        limits.push_back(
            fmt::format("It is not clear which entity is the own of {}, so its rules are "
                        "not checked. A control record that lists only that one would tell.",
                        clientsText(match, unsure)));
    }
    std::vector<UnmetNeed> unmet;
    std::vector<UnmetNeed> undeclared;
    for (UnmetNeed& need : depthOf(match, own).unmet) {
        if (!need.sideIsMissing) {
            (need.undeclared ? undeclared : unmet).push_back(std::move(need));
        }
    }
    if (!unmet.empty()) {
        std::vector<std::string> causes;
        for (const Cause cause : unmet.front().causes) {
            causes.emplace_back(causeName(cause));
        }
        limits.push_back(fmt::format("Not recorded: {}. The {} would add most: they show {}.",
                                     kindsText(unmet), recordsText(unmet.front()),
                                     shortList(causes, 3)));
    }
    if (!undeclared.empty()) {
        limits.push_back(fmt::format("Recorded, but not listed in 'supplies': {}. Nothing is "
                                     "concluded where such a record is missing.",
                                     kindsText(undeclared)));
    }
    if (match.droppedRecords() > 0) {
        limits.push_back(fmt::format(
            "{} records were dropped or damaged. Nothing is concluded from their absence.",
            match.droppedRecords()));
    }
    return limits;
}

} // namespace syncscope::recorder::diagnosis
