#pragma once

#include "diagnosis/model/netcode_model.hpp"

#include <any>
#include <typeindex>

namespace syncscope::recorder::diagnosis {

/// What is carried from one window to the next: one value of each type. A live diagnosis copies it.
class Memory {
public:
    template <class T>
    T& get() {
        std::any& value = values_[typeid(T)];
        return value.has_value() ? *std::any_cast<T>(&value) : value.emplace<T>();
    }

private:
    std::map<std::type_index, std::any> values_;
};

/// A window with the model, and with the joins that several rules share.
class Facts : public AnalysisWindow {
public:
    Facts(const AnalysisWindow& of, const NetcodeModel& netcode, Memory& ofClient, Memory& ofMatch)
        : AnalysisWindow(of), model(netcode), self(netcode.of(of.client)), ofClient_(ofClient),
          ofMatch_(ofMatch) {}

    const NetcodeModel& model;
    const ClientModel& self;

    /// A join of this window, made from these facts when it is first asked for.
    template <class T>
    [[nodiscard]] const T& once() const {
        std::shared_ptr<const void>& made = joins_[typeid(T)];
        if (!made) {
            made = std::make_shared<const T>(*this);
        }
        return *static_cast<const T*>(made.get());
    }

    /// What a rule remembers of this client, or of all.
    template <class T>
    [[nodiscard]] T& memory() const {
        return ofClient_.get<T>();
    }
    template <class T>
    [[nodiscard]] T& matchMemory() const {
        return ofMatch_.get<T>();
    }

    [[nodiscard]] const Field& fieldOf(FieldRef field) const {
        return slotsOf(field.kind)[field.slot].field;
    }
    /// What sending can put between two positions of a kind.
    [[nodiscard]] double positionSlack(std::uint16_t kind, Viewer viewer = Viewer::Other) const {
        return model.precision.positionSlack(kind, viewer);
    }
    [[nodiscard]] std::string lengthUnit() const { return positionUnitOf(match.description()); }

private:
    Memory& ofClient_;
    Memory& ofMatch_;
    mutable std::map<std::type_index, std::shared_ptr<const void>> joins_;
};

} // namespace syncscope::recorder::diagnosis
