#pragma once

// The rows of the Entities view.

#include "models/text_table.hpp"
#include "state/session.hpp"

#include <syncscope/recorder/internal/entity_list.hpp>

namespace syncscope::inspector {

class EntityRows {
public:
    enum Column : std::uint8_t { kName, kLifetime, kError, kBytes };

    struct Choice {
        bool wholeRound = false; ///< Every life, and not only the entities at the playhead.
        QString text;
        Column sortBy = kName;
        bool reversed = false; ///< Errors and bytes usually descend, and the others ascend.

        friend bool operator==(const Choice&, const Choice&) = default;
    };

    /// The session must outlive it.
    explicit EntityRows(const Session& session) : session_(session) {}

    /// Null while they are being read.
    [[nodiscard]] const std::shared_ptr<const recorder::EntityLives>& lives() const {
        return lives_;
    }
    void setLives(std::shared_ptr<const recorder::EntityLives> lives);
    /// Brings the rows up to date with the session.
    void update(const Choice& choice);

    [[nodiscard]] int count() const { return static_cast<int>(rows_.size()); }
    [[nodiscard]] TextCell cell(int row, int column) const;
    [[nodiscard]] EntityId entityAt(int row) const;
    /// Where to go to see a row's entity; nothing if it is there at the playhead.
    [[nodiscard]] std::optional<MatchTime> startAt(int row) const;
    /// The row of an entity's life at the playhead, or -1.
    [[nodiscard]] int rowOf(EntityId entity) const;

private:
    /// An entity that some layer has at the playhead.
    struct Present {
        EntityId id;
        std::uint16_t kind = 0;
        QString name;
        std::optional<std::size_t> life;
        TextCell error;
        double errorRank = -1;
        std::optional<double> bytes;
    };

    /// At least one of the two is set.
    struct Row {
        const Present* present = nullptr;
        const recorder::EntityLife* life = nullptr;
    };

    void readPresent();
    void listLives(const Choice& choice);
    [[nodiscard]] bool before(const Row& a, const Row& b, const Choice& choice) const;
    [[nodiscard]] QString nameOfLife(const recorder::EntityLife& life) const;
    [[nodiscard]] TextCell lifetimeCell(const recorder::EntityLife* life) const;

    const Session& session_;
    std::shared_ptr<const recorder::EntityLives> lives_;
    std::vector<Present> present_;
    std::optional<Choice> listedFor_; ///< What the next was searched and sorted for.
    std::vector<Row> listed_;
    std::vector<Row> rows_;
};

} // namespace syncscope::inspector
