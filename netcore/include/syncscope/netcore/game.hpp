#pragma once

#include <syncscope/netcore/members.hpp>

#include <functional>
#include <string>
#include <string_view>

namespace syncscope::netcore {

/// What a step knows besides the state and the intent.
struct Step {
    Tick tick;               ///< The step's own: it leads to the state at this tick.
    double seconds = 0;      ///< The length of a tick.
    bool teleported = false; ///< Set it when the entity jumps, so that nobody blends across that.
};

template <class Input>
struct IntentRules {
    /// Clears what must happen only once, such as a shot. It makes the stand-in for a missing
    /// intent from the one before. Without it, an intent that has an action is never repeated.
    std::function<void(Input&)> clearOneOffs;
    /// Names an intent's action in recordings. The text must outlive the game, as a literal does.
    std::function<std::string_view(const Input&)> actionName;
};

/// A game's rules over rows, which is all that netcore sees of them.
struct Rules {
    using Row = std::span<Value>;
    using ConstRow = std::span<const Value>;

    std::vector<Value> idleIntent;
    std::function<void(Row intent)> clearOneOffs;
    std::function<std::string_view(ConstRow intent)> actionName;
    std::vector<std::function<void(Row state, ConstRow intent, Step&)>> steps; ///< By kind.
    std::vector<std::function<bool(Row into, ConstRow next)>> merges;          ///< By event type.
};

/// What the server and its clients share: the description and the rules. A game derives from it
/// and keeps its tables as members; see samples/minimal. It must outlive its servers and clients.
class Game {
public:
    Game(std::string name, double tickRate, MapOutline map = {});

    template <class T>
    Kind<T> addKind(std::string name, const std::vector<Member<T>>& members) {
        rules_.steps.emplace_back();
        return add<Kind<T>>(description_.kinds, std::move(name), members);
    }

    /// What a client sends for each tick. A game has one such type, and `Input{}` means that the
    /// player asks for nothing.
    template <class Input>
    IntentType<Input> setIntent(std::string name, const std::vector<Member<Input>>& members,
                                const IntentRules<Input>& rules = {}) {
        description_.intents.clear();
        const auto type = add<IntentType<Input>>(description_.intents, std::move(name), members);
        rules_.idleIntent.resize(type.bindings.size());
        type.write(Input{}, rules_.idleIntent);
        if (rules.clearOneOffs) {
            rules_.clearOneOffs = [type, clear = rules.clearOneOffs](Rules::Row row) {
                Input input = type.read(row);
                clear(input);
                type.write(input, row);
            };
        }
        if (rules.actionName) {
            rules_.actionName = [type, nameOf = rules.actionName](Rules::ConstRow row) {
                return nameOf(type.read(row));
            };
        }
        return type;
    }

    /// `merge(into, next)` may fold an event into an earlier one of the same tick and audience,
    /// and says whether it did.
    template <class T>
    EventType<T> addEvent(std::string name, const std::vector<Member<T>>& members,
                          std::type_identity_t<std::function<bool(T&, const T&)>> merge = {}) {
        const auto type = add<EventType<T>>(description_.events, std::move(name), members);
        rules_.merges.emplace_back();
        if (merge) {
            rules_.merges.back() = [type, merge](Rules::Row into, Rules::ConstRow next) {
                T event = type.read(into);
                const bool merged = merge(event, type.read(next));
                if (merged) {
                    type.write(event, into);
                }
                return merged;
            };
        }
        return type;
    }

    /// `step(State&, const Input&, Step&)` moves an entity that a client controls by one tick, on
    /// both sides. It sees the members that the table lists and the owner may see, snapped to their
    /// steps, and must depend on nothing else that changes.
    template <class State, class Input, class Function>
    void setStep(const Kind<State>& kind, const IntentType<Input>& type, Function step) {
        rules_.steps[kind.index] = [kind, type, step](Rules::Row row, Rules::ConstRow intent,
                                                      Step& context) {
            State state = kind.read(row);
            step(state, type.read(intent), context);
            kind.write(state, row);
        };
    }

    [[nodiscard]] const Description& description() const { return description_; }
    [[nodiscard]] const Rules& rules() const { return rules_; }

private:
    template <class Result, class T>
    static Result add(std::vector<Layout>& layouts, std::string name,
                      const std::vector<Member<T>>& members) {
        Result table{.index = static_cast<std::uint16_t>(layouts.size())};
        layouts.push_back({.name = std::move(name)});
        for (const Member<T>& member : members) {
            addField(layouts.back(), table.bindings, member.field, member.first);
        }
        return table;
    }

    static void addField(Layout& layout, std::vector<Binding>& bindings, const Field& field,
                         Binding first);

    Description description_;
    Rules rules_;
};

} // namespace syncscope::netcore
