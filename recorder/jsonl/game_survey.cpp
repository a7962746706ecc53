#include "jsonl/game_survey.hpp"

#include "jsonl/json_rows.hpp"
#include "jsonl/line_kinds.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/record_log.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

using NamedSurvey = std::pair<std::string, FieldSurvey>;

bool lacksFields(const std::vector<Layout>& family) {
    return family.empty() ||
           std::ranges::any_of(family, [](const Layout& each) { return each.fields.empty(); });
}

void takeRecordMembers(JsonObject& line, RecordKind kind) {
    std::visit(
        [&]<class R>(const R&) {
            forEachMember(Of<R>(), [&](std::string_view name, auto) {
                if (!kIsBatch<R> || (name != "rows" && name != "values")) {
                    line.find(name);
                }
            });
        },
        blankRecord(kind));
}

/// Such as "assumed the kind 'tank': x (position_x), hp (integer, health)".
std::string assumedLayoutNote(const Layout& layout, std::string_view what) {
    constexpr std::size_t kMostListed = 24;
    std::vector<std::string> fields;
    for (const Field& field :
         std::span(layout.fields).first(std::min(layout.fields.size(), kMostListed))) {
        const bool isAxis = field.role >= Role::PositionX && field.role <= Role::PositionZ;
        fields.push_back(fmt::format(
            "{}{} ({}{})", excerpt(field.name),
            field.count > 1 ? fmt::format("[{}]", field.count) : "",
            isAxis ? "position" : nameOf(field.type),
            isAxis || field.role == Role::None ? "" : fmt::format(", {}", nameOf(field.role))));
    }
    if (layout.fields.size() > kMostListed) {
        fields.push_back(fmt::format("and {} more", layout.fields.size() - kMostListed));
    }
    const bool isHidden = what == "kind" && !layout.findSlot(Role::PositionX);
    return fmt::format("assumed the {} '{}' with {}{}", what, excerpt(layout.name),
                       fields.empty() ? "no fields" : joined(fields),
                       isHidden ? "; to be drawn, it needs x and y" : "");
}

} // namespace

FieldSurvey* GameSurvey::Family::find(std::optional<JsonValue> name, std::string_view list,
                                      std::size_t side, const std::vector<Layout>& described) {
    const bool isNamed = name && !name->isNull();
    std::string words = isNamed ? wordsOf(*name) : std::string(list);
    if (!described.empty()) {
        auto meant = std::ranges::find(described, words, &Layout::name);
        if (isNamed && name->isWhole() && name->number() >= 0 &&
            name->unsignedInteger() < described.size()) {
            meant = described.begin() + name->integer();
        } else if (!isNamed && described.size() == 1) {
            meant = described.begin();
        }
        if (meant == described.end() || !meant->fields.empty()) {
            return nullptr;
        }
        words = meant->name;
    }
    hasNames = hasNames || (isNamed && name->isText());
    (words.empty() ? sidesThatDoNot : sidesThatName).insert(side);
    const auto known = std::ranges::find(layouts, words, &NamedSurvey::first);
    if (known != layouts.end()) {
        return &known->second;
    }
    if (layouts.size() == kMaxLayouts) {
        throw Error(fmt::format("'{}' is one more than the limit of {} kinds or types",
                                excerpt(words), kMaxLayouts));
    }
    return &layouts.emplace_back(words, FieldSurvey()).second;
}

std::vector<NamedSurvey> GameSurvey::Family::named(std::string_view unnamed) const {
    std::vector<NamedSurvey> all = layouts;
    const auto nameless = std::ranges::find(all, "", &NamedSurvey::first);
    if (nameless == all.end()) {
        return all;
    }
    const bool meansTheOther =
        all.size() == 2 && std::ranges::none_of(sidesThatDoNot, [&](std::size_t side) {
            return sidesThatName.contains(side);
        });
    const auto home = meansTheOther ? all.begin() + (nameless == all.begin() ? 1 : 0)
                                    : std::ranges::find(all, unnamed, &NamedSurvey::first);
    if (home == all.end()) {
        nameless->first = unnamed;
    } else {
        home->second.merge(nameless->second);
        all.erase(nameless);
    }
    return all;
}

void GameSurvey::add(JsonObject& line, RecordKind kind, std::size_t side, const Description& game) {
    const auto addRow = [&](std::string_view kindMember, std::string_view member) {
        line.read(member, [&](JsonValue values) {
            if (FieldSurvey* fields = kinds_.find(line.peek(kindMember), {}, side, game.kinds)) {
                fields->add(JsonObject(values));
            }
        });
    };
    const auto addValues = [&](Family& family, const std::vector<Layout>& described) {
        if (FieldSurvey* fields = family.find(line.peek("type"), {}, side, described)) {
            takeRecordMembers(line, kind);
            line.has("values") ? fields->add(JsonObject(line.need("values"))) : fields->add(line);
        }
    };
    if (kind == RecordKind::Intent) {
        addValues(intents_, game.intents);
        addRow("claimed_kind", "claimed");
    } else if (kind == RecordKind::Event) {
        addValues(events_, game.events);
    } else if (kind == RecordKind::Rewind) {
        addRow("target_kind", "target_values");
    } else if (kind == RecordKind::Reconcile) {
        if (line.has("kind") && line.need("kind").isText()) {
            kinds_.find(line.peek("kind"), {}, side, game.kinds);
        }
        addRow("kind", "start");
    } else if (kStateKinds.has(kind) && lacksFields(game.kinds)) {
        takeRecordMembers(line, kind);
        line.find("tick"); // A frame has none, but it is no field either.
        forEachJsonRow(line, kind, [&](const JsonRow& row) {
            if (FieldSurvey* fields = kinds_.find(row.kind, row.list, side, game.kinds)) {
                row.values ? fields->add(JsonObject(*row.values)) : fields->add(row.object);
            }
        });
    }
}

void GameSurvey::complete(JsonSide& side, const JsonUnits& units,
                          std::vector<std::string>& notes) const {
    Description& game = side.info.description;
    const auto fill = [&](std::vector<Layout>& family, const Family& seen, std::string_view what) {
        const std::vector<NamedSurvey> surveys = seen.named(unnamedIn(family, game));
        // Types that have only numbers, and no values, need no description.
        const bool isInferred =
            family.empty() &&
            (&family == &game.kinds || seen.hasNames ||
             !std::ranges::all_of(surveys, &FieldSurvey::empty, &NamedSurvey::second));
        if (isInferred) {
            side.inferred.push_back(&family);
        }
        for (const auto& [name, survey] : surveys) {
            if (isInferred) {
                family.push_back({name, {}});
            }
            const auto layout = std::ranges::find(family, name, &Layout::name);
            if (layout != family.end() && layout->fields.empty() &&
                (isInferred || !survey.empty())) {
                layout->fields = survey.fields(&family == &game.kinds, units, notes);
                notes.push_back(assumedLayoutNote(*layout, what));
            }
        }
    };
    fill(game.kinds, kinds_, "kind");
    fill(game.intents, intents_, "intent type");
    fill(game.events, events_, "event type");
}

} // namespace syncscope::recorder
