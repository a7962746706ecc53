#include "models/entity_rows.hpp"
#include "charts/theme.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/error_series.hpp>

namespace syncscope::inspector {
namespace {

using recorder::EntityError;
using recorder::EntityLife;

/// Above any distance, so that an entity which is wrong in another way sorts first.
constexpr double kUnmeasuredError = 1e300;

/// One error as a cell, and how it ranks. Within rounding it is 0.
std::pair<QString, double> presentErrorText(const Match& match, const EntityError& error,
                                            double scale) {
    if (error.presence != recorder::Presence::BothSides) {
        return {error.presence == recorder::Presence::OnlyOnClient ? "ghost" : "missing",
                kUnmeasuredError};
    }
    if (error.positionExceeds(scale) && error.distance) {
        return {amountText(*error.distance, positionUnit(match)), *error.distance};
    }
    for (const recorder::FieldError& field : error.fields) {
        if (field.exceeds(scale)) {
            return {plainText(match.rows().slotsOfKind(error.kind)[field.slot].name) + " ≠",
                    std::numeric_limits<double>::min()};
        }
    }
    return {"0", 0};
}

/// The whole second that has the playhead, as in the bandwidth chart, kept within the match.
TimeRange secondAround(const Match& match, MatchTime time) {
    constexpr std::chrono::seconds kSecond(1);
    const MatchTime start = std::max(
        match.range().first, std::min<MatchTime>(std::chrono::floor<std::chrono::seconds>(time),
                                                 match.range().last - kSecond));
    return {start, start + kSecond - Micros(1)};
}

} // namespace

void EntityRows::setLives(std::shared_ptr<const recorder::EntityLives> lives) {
    rows_.clear();
    listed_.clear();
    listedFor_.reset();
    lives_ = std::move(lives);
}

void EntityRows::readPresent() {
    const Match& match = session_.match();
    const auto bytes =
        entityBytes(match, session_.client(), secondAround(match, session_.playhead()));
    std::map<EntityId, Present> found;
    for (const recorder::SceneLayer& layer : session_.scene().layers.items) {
        for (const recorder::SceneEntity& entity : layer.entities) {
            const EntityId id = entity.row.id;
            if (!found.contains(id)) {
                found[id] = {.id = id,
                             .kind = entity.row.kind,
                             .name = entityText(match, entity),
                             .life = lives_ ? lives_->find(id, session_.playhead()) : std::nullopt,
                             .error = {"–", "There is nothing to compare here", {}, true},
                             .bytes = !bytes
                                          ? std::nullopt
                                          : std::optional(bytes->contains(id) ? bytes->at(id) : 0)};
            }
        }
    }
    std::map<EntityId, QStringList> told;
    const std::vector<EntityError> errors = session_.errors().at(session_.scene());
    for (const EntityError& error : errors) {
        const auto each = found.find(error.entity);
        if (each == found.end()) {
            continue;
        }
        const auto [text, rank] = presentErrorText(match, error, session_.tolerance());
        Present& entity = each->second;
        if (rank > entity.errorRank) {
            entity.errorRank = rank;
            entity.error = {
                .text = text, .muted = true, .colour = rank > 0 ? theme().bad : QColor()};
        }
        told[error.entity] << capitalised(plainText(errorName(error.type))) + " error: " + text;
        entity.error.toolTip = told[error.entity].join('\n');
    }
    // That its snapshot is right says nothing of an entity's prediction.
    for (const recorder::SceneEntity& entity : session_.scene().layers[Layer::Predicted].entities) {
        Present& predicted = found[entity.row.id];
        if (predicted.errorRank == 0 &&
            findError(errors, Layer::Predicted, entity.row.id) == nullptr) {
            predicted.error.text = "–";
            predicted.error.toolTip += "\nThe prediction cannot be compared here";
        }
    }
    present_.clear();
    for (auto& [id, entity] : found) {
        present_.push_back(std::move(entity));
    }
}

QString EntityRows::nameOfLife(const EntityLife& life) const {
    const Match& match = session_.match();
    std::vector<Value> values(match.rows().width(life.kind), life.label);
    return entityText(match, {.row = {life.id, life.kind}, .values = values});
}

bool EntityRows::before(const Row& a, const Row& b, const Choice& choice) const {
    const auto key = [&](const Row& row) {
        const double first = row.life != nullptr ? secondsOf(row.life->time.first) : 0;
        const double amount = row.present == nullptr    ? -1
                              : choice.sortBy == kError ? row.present->errorRank
                                                        : row.present->bytes.value_or(-1);
        return std::tuple(choice.sortBy == kName       ? 0
                          : choice.sortBy == kLifetime ? first
                                                       : -amount,
                          row.present != nullptr ? row.present->kind : row.life->kind,
                          row.present != nullptr ? row.present->id : row.life->id, first);
    };
    return choice.reversed ? key(b) < key(a) : key(a) < key(b);
}

void EntityRows::listLives(const Choice& choice) {
    if (listedFor_ == choice) {
        return;
    }
    listedFor_ = choice;
    listed_.clear();
    for (const EntityLife& life : lives_->all()) {
        if (choice.text.isEmpty() || QString::number(life.id.value) == choice.text ||
            nameOfLife(life).contains(choice.text, Qt::CaseInsensitive)) {
            listed_.push_back({.life = &life});
        }
    }
    std::ranges::sort(listed_, [&](const Row& a, const Row& b) { return before(a, b, choice); });
}

void EntityRows::update(const Choice& choice) {
    readPresent();
    const auto inOrder = [&](const Row& a, const Row& b) { return before(a, b, choice); };
    std::vector<Row> present;
    std::vector<bool> isPresent(lives_ ? lives_->all().size() : 0);
    for (const Present& each : present_) {
        if (each.name.contains(choice.text, Qt::CaseInsensitive) ||
            QString::number(each.id.value) == choice.text) {
            present.push_back({&each, each.life ? &lives_->all()[*each.life] : nullptr});
        }
        if (each.life) {
            isPresent[*each.life] = true;
        }
    }
    std::ranges::sort(present, inOrder);
    if (!choice.wholeRound || !lives_) {
        rows_ = std::move(present);
        return;
    }
    // The lives are sorted once, and each seek only merges the few that are present into them.
    listLives(choice);
    rows_.clear();
    auto next = listed_.begin();
    const auto takeUntil = [&](auto end) {
        for (; next != end; ++next) {
            if (!isPresent[next->life - lives_->all().data()]) {
                rows_.push_back(*next);
            }
        }
    };
    for (const Row& row : present) {
        takeUntil(std::lower_bound(next, listed_.end(), row, inOrder));
        rows_.push_back(row);
    }
    takeUntil(listed_.end());
}

TextCell EntityRows::lifetimeCell(const EntityLife* life) const {
    if (!lives_ || !lives_->layer()) {
        return {};
    }
    const QString layer = "the " + layerText(*lives_->layer(), true).toLower() + " layer";
    if (life == nullptr) {
        return {.text = "–", .toolTip = "It is never in " + layer, .muted = true};
    }
    const auto clock = [](MatchTime time) { return clockText(std::floor(secondsOf(time)), 0); };
    return {.text = clock(life->time.first) + "–" + (life->ended ? clock(life->time.last) : "end"),
            .toolTip = QString("In %1 from tick %2 to %3%4, for %5")
                           .arg(layer, QString::number(life->ticks.first.value),
                                QString::number(life->ticks.last.value),
                                life->ended ? "" : " (the last recorded)",
                                amountText(toSeconds(life->time.last - life->time.first), "s")),
            .muted = true};
}

TextCell EntityRows::cell(int row, int column) const {
    const auto [present, life] = rows_[row];
    if (column == kName) {
        const QString name = present != nullptr ? present->name : nameOfLife(*life);
        return {.text = name,
                .toolTip = name + "\nid " + QString::number(entityAt(row).value),
                .muted = present == nullptr};
    }
    if (column == kLifetime) {
        return lifetimeCell(life);
    }
    if (present == nullptr) {
        return {};
    }
    if (column == kError) {
        return present->error;
    }
    if (!present->bytes) {
        return {.text = "–",
                .toolTip = "Not recorded: this needs the server's costs by kind and field",
                .muted = true};
    }
    return {
        .text = QString::number(*present->bytes, 'f', 0),
        .toolTip =
            "An estimate of the bytes sent to this client in this second: each field's "
            "cost is shared among the kind's entities by how often it changed or was sent in full"};
}

EntityId EntityRows::entityAt(int row) const {
    return rows_[row].present != nullptr ? rows_[row].present->id : rows_[row].life->id;
}

std::optional<MatchTime> EntityRows::startAt(int row) const {
    if (rows_[row].present != nullptr) {
        return std::nullopt;
    }
    const EntityLife& life = *rows_[row].life;
    return lives_->layer() == Layer::Server ? momentOfTick(session_.match(), life.ticks.first)
                                            : life.time.first;
}

int EntityRows::rowOf(EntityId entity) const {
    const auto found = std::ranges::find_if(
        rows_, [&](const Row& row) { return row.present != nullptr && row.present->id == entity; });
    return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

} // namespace syncscope::inspector
