#pragma once

// The three errors of a client's entities, at a moment or over time. They come from the joins and
// the tolerances by which the diagnosis judges, so what is shown agrees with what it finds.

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/analysis/scene.hpp>

namespace syncscope::recorder {

enum class ErrorType : std::uint8_t {
    Replication,  ///< Received, against the server's state of the same tick.
    Prediction,   ///< Predicted, against the server's state after the same input.
    Presentation, ///< Displayed, against the client's own snapshots or predictions.
};

inline constexpr std::array kErrorTypes{ErrorType::Replication, ErrorType::Prediction,
                                        ErrorType::Presentation};

/// The layer that has the error.
constexpr Layer layerOf(ErrorType type) {
    return static_cast<Layer>(static_cast<int>(type) + 1);
}

/// Such as "replication".
std::string_view errorName(ErrorType type);

/// One slot that differs. An orientation is one slot, its first, packed as by pack().
struct FieldError {
    std::size_t slot = 0;
    Value value; ///< These two are absent beyond the end of a list.
    Value expected;
    /// `value` less `expected`: in degrees for an orientation, and infinite if it has no size.
    double error = 0;
    double allowed = 0; ///< What rounding and the field's own tolerance account for.
    bool ofPosition = false;

    /// `scale` multiplies what is allowed.
    [[nodiscard]] bool exceeds(double scale = 1) const;
};

enum class Presence : std::uint8_t { BothSides, OnlyOnClient, OnlyOnServer };

/// One entity in one snapshot, predicted tick or frame. There is none if it cannot be compared.
struct EntityError {
    ErrorType type = ErrorType::Replication;
    EntityId entity;
    std::uint16_t kind = 0;
    MatchTime time;             ///< Of the snapshot's or the prediction's tick, or of the frame.
    std::optional<double> tick; ///< Of what it is held against, if that is of one tick.
    Layer against = Layer::Server;
    Presence presence = Presence::BothSides;
    std::optional<double> distance{};        ///< Between the two positions.
    std::optional<Position> expectedPlace{}; ///< In the world.
    std::vector<FieldError> fields{};        ///< By slot.

    /// Whether it is beyond rounding: in any field, or by existing on one side only.
    [[nodiscard]] bool exceeds(double scale = 1) const;
    [[nodiscard]] bool positionExceeds(double scale = 1) const;
    /// Null if the slot does not differ.
    [[nodiscard]] const FieldError* find(std::size_t slot) const;
};

struct ErrorQuery {
    ClientId client;
    TimeRange range;
    /// kNoEntity means all, and then some twenty frames a second are looked at.
    EntityId entity = kNoEntity;
};

/// The worst of one snapshot, predicted tick or frame.
struct ErrorPoint {
    MatchTime time;
    double distance = 0;  ///< The largest position error, rounding included.
    bool exceeds = false; ///< Some entity is beyond rounding, in its position or another field.
    EntityId entity;      ///< The farthest off of those that are, or else of all.
};

/// Reads the errors of one round. It learns each client's netcode once, from a few seconds, and
/// after that a question costs in proportion to its range. Copies are cheap and share what was
/// learned, and any thread may ask. Reading throws as the Match does.
class ErrorReader {
public:
    explicit ErrorReader(const Match& round);
    /// The reader for the same round with more in it. It keeps what was learned.
    [[nodiscard]] ErrorReader grown(const Match& round) const;

    using Visitor = std::function<void(const EntityError&)>;

    /// Visits every comparison in the range, those with no error too. An entity's come by time.
    void forEach(ErrorType type, const ErrorQuery& query, const Visitor& visit) const;
    /// By time. Ranges that adjoin give series that adjoin.
    [[nodiscard]] std::vector<ErrorPoint> series(ErrorType type, const ErrorQuery& query) const;

    /// The errors of just the rows that a scene holds: of one entity, or of all.
    [[nodiscard]] std::vector<EntityError> at(const Scene& scene,
                                              EntityId entity = kNoEntity) const;

    /// The first in the range in which a field goes beyond `scale` times what it is allowed, or an
    /// entity is left on one side only. Throws Cancelled.
    [[nodiscard]] std::optional<EntityError> firstNew(const ErrorQuery& query, double scale = 1,
                                                      const Progress& progress = {}) const;

private:
    struct Impl;
    std::shared_ptr<Impl> impl_;
};

/// Null if there is no such error among those of ErrorReader::at().
const EntityError* findError(std::span<const EntityError> errors, Layer layer, EntityId entity);

/// Why a client's records give no errors of a type, as a phrase; empty if they may.
std::string whyNoErrors(const Match& match, ClientId client, ErrorType type);

} // namespace syncscope::recorder
