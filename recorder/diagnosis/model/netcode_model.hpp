#pragma once

// What kind of netcode this is. It is inferred from the records as the match goes on, and a game
// may declare parts of it in its settings.

#include "diagnosis/model/input_model.hpp"
#include "diagnosis/model/side_fit.hpp"
#include "diagnosis/model/wire_precision.hpp"

namespace syncscope::recorder::diagnosis {

struct ClientModel {
    /// The entities that it predicts or controls at some time in the current window.
    std::vector<EntityId> listed;
    /// Those of them that its own inputs move. In a rollback game the rest follow guessed inputs.
    std::vector<EntityId> driven;
    bool drivenIsSure = true;
    bool predicts = false;
    bool replays = false;    ///< It has recorded a replay's states.
    bool corrects = false;   ///< It has recorded a replay or a correction.
    bool showsState = false; ///< Its side would show any prediction.

    [[nodiscard]] bool lists(EntityId entity) const {
        return std::ranges::count(listed, entity) > 0;
    }
    [[nodiscard]] bool drives(EntityId entity) const {
        return std::ranges::count(driven, entity) > 0;
    }

private:
    friend class NetcodeModel;

    void take(const Control& control, std::optional<SideId> from);

    std::vector<EntityId> inForce_;
    std::vector<EntityId> ownedInForce_;
    std::vector<EntityId> owned_;     ///< At some time in the current window.
    std::optional<SideId> saysOwned_; ///< The side that has last named any.
    std::optional<MatchTime> learnedUntil_;
    std::optional<SideId> side_;
    std::size_t windows_ = 0;
    std::map<EntityId, std::size_t> foreseen_; ///< Turns that it predicted before it heard of them.
};

class NetcodeModel {
public:
    explicit NetcodeModel(const Match& match);

    /// Each window takes both steps: the first for all of its clients, and then the second.
    void learnControl(const AnalysisWindow& window);
    void learn(const AnalysisWindow& window);
    /// A copy for any one window, earlier or later. It learns only what the client controls there.
    [[nodiscard]] NetcodeModel movedTo(const AnalysisWindow& window) const;

    [[nodiscard]] const ClientModel& of(ClientId client) const;
    [[nodiscard]] const std::map<ClientId, ClientModel>& clients() const { return clients_; }
    /// Whether any client has listed the entity.
    [[nodiscard]] bool isPlayer(EntityId entity) const {
        return listedBy_.contains(entity) || ownedBy_.contains(entity);
    }
    /// The client that last said it owns the entity, or the only one that has listed it, or else
    /// kNoClient.
    [[nodiscard]] ClientId ownerOf(EntityId entity) const;

    /// Whether the client's prediction of a field can be held against the server's.
    [[nodiscard]] bool isPredicted(FieldRef field) const {
        return predicted_[field.kind][field.slot];
    }
    /// The mean distance that a moving player of a kind covers in a second; 0 if none has moved.
    [[nodiscard]] double usualSpeed(std::uint16_t kind) const;
    /// The same for the fastest kind of player.
    [[nodiscard]] double usualSpeed() const;

    InputModel inputs;
    WirePrecision precision;
    /// The settings that were taken, by the name of the trait that they declare.
    std::vector<std::string> declared;
    std::vector<std::pair<std::string, std::string>> ignored; ///< Settings that declare nothing.

private:
    void learnPrediction(const AnalysisWindow& window, ClientModel& client);
    void countForeseen(const AnalysisWindow& window, const Selection<PredictedState>& predictions,
                       ClientModel& client) const;
    void chooseDriven(ClientId id, ClientModel& client) const;
    void learnSpeed(const AnalysisWindow& window, const ClientModel& client);

    std::map<ClientId, ClientModel> clients_;
    std::unordered_map<EntityId, std::vector<ClientId>> listedBy_; ///< The first two clients.
    std::unordered_map<EntityId, ClientId> ownedBy_;
    std::vector<std::vector<bool>> predicted_;
    std::vector<std::pair<double, double>> travel_; ///< By kind: distance, and seconds of moving.
    std::optional<MatchTime> learnedUntil_;
    MatchTime unbrokenSince_;
};

} // namespace syncscope::recorder::diagnosis
