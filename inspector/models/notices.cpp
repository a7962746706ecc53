#include "models/notices.hpp"
#include "models/match_charts.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

namespace syncscope::inspector {
namespace {

constexpr std::array<std::string_view, 5> kTroubleTopics{
    "rate-congested", "rate-no-acks", "rate-window-full", "send-refused", "receive-overflow"};

/// Calls `visit(notice, time, direction)`, where the direction is that in which its side sends.
template <class Visit>
void forEachNotice(const Match& match, ClientId client, TimeRange range, Visit visit) {
    recorder::forEachCovered<Notice>(
        match, serverSides(match), range, [&](const Notice& notice, MatchTime time) {
            if (notice.client == client || notice.client == kNoClient) {
                visit(notice, time, Direction::Down);
            }
        });
    recorder::forEachCovered<Notice>(
        match, ownSides(match, client), range,
        [&](const Notice& notice, MatchTime time) { visit(notice, time, Direction::Up); });
}

/// In kB/s.
std::optional<double> rateLimitIn(const Notice& notice) {
    return notice.topic.starts_with("rate-") && notice.amount ? std::optional(*notice.amount / 1000)
                                                              : std::nullopt;
}

} // namespace

std::vector<ChartPoint> noticePoints(const Match& match, ClientId client, TimeRange range) {
    std::vector<ChartPoint> points;
    forEachNotice(match, client, range, [&](const Notice& notice, MatchTime time, Direction) {
        const bool trouble = std::ranges::count(kTroubleTopics, notice.topic) > 0;
        points.push_back({secondsOf(time), trouble ? 1.0 : 0.0});
    });
    std::ranges::stable_sort(points, {}, &ChartPoint::x);
    return points;
}

QStringList describeNotices(const Match& match, ClientId client, TimeRange span) {
    constexpr int kMostLines = 10;
    QStringList lines;
    forEachNotice(match, client, span, [&](const Notice& notice, MatchTime, Direction direction) {
        if (lines.size() == kMostLines) {
            return;
        }
        QString line = (direction == Direction::Down ? "Server: " : "Client: ") +
                       plainText(notice.topic).left(40);
        if (const auto limit = rateLimitIn(notice)) {
            line += ", " + amountText(*limit, "kB/s");
        } else if (notice.amount) {
            line += ", " + QString::number(*notice.amount);
        }
        lines << line + ". " + plainText(notice.text).left(160);
    });
    return lines;
}

ChartSource rateLimitSource(const Match& match, ClientId client) {
    ChartSource source{{.title = chartName(ChartKind::RateLimit), .unit = "kB/s"}};
    const bool down = anySupplies(match, serverSides(match), RecordKind::Notice);
    const bool up = anySupplies(match, ownSides(match, client), RecordKind::Notice);
    source.chart.emptyText =
        down || up ? "No new limit here" : "Not recorded: neither side records notices";
    if (down != up) {
        source.chart.note = QString(down ? "up" : "down") + " was not recorded";
    }
    source.chart.series = {rateSeries("down", 0), rateSeries("up", 1)};
    for (ChartSeries& series : source.chart.series) {
        series.style = SeriesStyle::Stems;
    }
    source.read = [client](const Match& from, TimeRange range) {
        Channels channels(2);
        forEachNotice(from, client, range,
                      [&](const Notice& notice, MatchTime time, Direction direction) {
                          if (const auto limit = rateLimitIn(notice)) {
                              channels[direction == Direction::Down ? 0 : 1].push_back(
                                  {secondsOf(time), *limit});
                          }
                      });
        return channels;
    };
    return source;
}

} // namespace syncscope::inspector
