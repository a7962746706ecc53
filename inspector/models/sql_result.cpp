#include "models/sql_result.hpp"
#include "state/short_ids.hpp"

#include <syncscope/recorder/convert/query.hpp>

namespace syncscope::inspector {
namespace {

/// What a string takes besides its characters.
constexpr std::size_t kSqlCellOverhead = 64;

std::optional<qint64> sqlInteger(const QString& text) {
    bool isNumber = false;
    const qint64 number = text.toLongLong(&isNumber);
    return isNumber ? std::optional(number) : std::nullopt;
}

} // namespace

SqlResult::SqlResult(const Match& match, const QString& sql, const recorder::Progress& progress) {
    recorder::Query query(match, sql.toStdString(), progress);
    for (const std::string& name : query.columns()) {
        columns_.push_back({exactText(name), true});
    }
    std::size_t bytes = 0;
    while (const auto* values = query.next()) {
        if (rows_.size() == kMostRows || bytes > kMostBytes) {
            cut_ = true;
            break;
        }
        QStringList& row = rows_.emplace_back();
        for (const recorder::SqlValue& value : *values) {
            columns_[row.size()].numeric &= !std::holds_alternative<std::string_view>(value);
            row << exactText(recorder::textOf(value));
            bytes += kSqlCellOverhead + sizeof(QChar) * row.back().size();
        }
    }
}

TextCell SqlResult::cell(int row, int column) const {
    const QString& text = rows_[row][column];
    const QString& title = columns_[column].title;
    if (title == "entity" || title == "source" || title == "target") {
        // SQLite's integers are signed, and the rest of the window shows ids as they are.
        if (const auto id = sqlInteger(text)) {
            return {.text = withShortIds(QString::number(static_cast<quint64>(*id))),
                    .toolTip = text};
        }
    }
    return {.text = columns_[column].numeric ? text : withShortIds(text), .toolTip = text};
}

QString SqlResult::valueOf(int row, const QString& column) const {
    const auto found = std::ranges::find_if(columns_, [&](const TextColumn& each) {
        return each.title.compare(column, Qt::CaseInsensitive) == 0;
    });
    return found == columns_.end() ? QString() : rows_[row][found - columns_.begin()];
}

std::optional<MatchTime> SqlResult::recordedTime(const Match& match, int row,
                                                 ClientId client) const {
    const auto micros = sqlInteger(valueOf(row, "time_us"));
    const QString role = valueOf(row, "recorded_by");
    if (!micros || *micros < -recorder::kMaxMagnitude || *micros > recorder::kMaxMagnitude) {
        return std::nullopt;
    }
    std::optional<MatchTime> found;
    for (const recorder::Side& side : match.sides()) {
        if (role != QLatin1String(nameOf(side.info.role).data()) ||
            (side.info.role == SideRole::Client && side.info.client != client)) {
            continue;
        }
        const Time time{Micros(*micros)};
        const bool within = !side.slices.empty() && side.slices.front().start <= time &&
                            time <= side.slices.back().end;
        // The views have times as stored, which a clock's steps or a restart leave in doubt.
        if (!side.clockSteps.empty() || (within && found)) {
            return std::nullopt;
        }
        found = within ? side.clock.toMatch(time) : found;
    }
    return found;
}

std::optional<MatchTime> SqlResult::tickTime(const Match& shown, int row) const {
    std::optional<qint64> number;
    for (const char* column : {"tick", "snapshot_tick", "first_tick"}) {
        number = number ? number : sqlInteger(valueOf(row, column));
    }
    if (!number) {
        return std::nullopt;
    }
    const Tick tick{std::clamp<qint64>(*number, -recorder::kMaxMagnitude, recorder::kMaxMagnitude)};
    const Match whole = shown.whole();
    const auto round =
        sqlInteger(valueOf(row, valueOf(row, "match_round").isEmpty() ? "round" : "match_round"));
    if (round >= 1 && *round <= std::ssize(whole.rounds())) {
        return momentOfTick(whole.round(static_cast<std::size_t>(*round)), tick);
    }
    return momentOfTick(shown.ticks() && shown.ticks()->contains(tick) ? shown : whole, tick);
}

SqlResult::Place SqlResult::placeOf(const Match& shown, int row) const {
    const Match whole = shown.whole();
    Place place;
    if (const auto client = sqlInteger(valueOf(row, "client"));
        client >= 0 && *client < kNoClient.value) {
        place.client = {static_cast<std::uint32_t>(*client)};
    } else {
        place.client =
            findClient(whole, valueOf(row, "client_name").toStdString()).value_or(kNoClient);
    }
    if (const auto entity = sqlInteger(valueOf(row, "entity"))) {
        place.entity = {static_cast<std::uint64_t>(*entity)};
    } else if (const QString name = valueOf(row, "entity_name"); !name.isEmpty()) {
        place.entity = entityMeant(whole, name.toStdString());
    } else if (const auto target = sqlInteger(valueOf(row, "target"))) {
        place.entity = {static_cast<std::uint64_t>(*target)};
    }
    bool isNumber = false;
    const double seconds = valueOf(row, "seconds").toDouble(&isNumber);
    place.time = isNumber ? timeAt(seconds) : recordedTime(whole, row, place.client);
    place.time = place.time ? place.time : tickTime(shown, row);
    return place;
}

} // namespace syncscope::inspector
