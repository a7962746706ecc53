#include "rail_game.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <algorithm>
#include <cmath>

namespace syncscope::test {
namespace {

using namespace recorder;

constexpr int kRailTicks = 100;
constexpr ClientId kDriver = RailGame::kClient;
constexpr Epoch kRide = RailGame::kEpoch;
constexpr std::array<EntityRow, 2> kCarts{{{.id = {1}}, {.id = {2}}}};

double strideOf(int intent) {
    return 0.25 * (1 + intent % 3);
}

template <class T>
T entryOf(const std::map<int, T>& table, int key) {
    return table.contains(key) ? table.at(key) : T();
}

bool isAmong(const std::vector<int>& numbers, int number) {
    return std::ranges::count(numbers, number) > 0;
}

SideInfo railSide(const RailGame& game, SideRole role) {
    RecordSet supplies = RecordSet::all();
    if (!game.withDecisions) {
        supplies.bits &= ~RecordSet::of({RecordKind::Influence, RecordKind::Reconcile}).bits;
    }
    const Field x{
        .name = "x", .unit = "m", .step = 0.01, .predicted = true, .role = Role::PositionX};
    const Field y{.name = "y", .unit = "m", .step = 0.01, .role = Role::PositionY};
    return {.matchId = "rail",
            .role = role,
            .client = role == SideRole::Client ? kDriver : kNoClient,
            .description = {.name = "rail", .tickRate = 20, .kinds = {{"cart", {x, y}}}},
            .supplies = supplies};
}

class RailRun {
public:
    RailRun(const RailGame& game, const std::filesystem::path& file) : game_(game), writer_(file) {
        client_ = writer_.addPiece({.info = railSide(game, SideRole::Client)});
        server_ =
            game.withServer ? writer_.addPiece({.info = railSide(game, SideRole::Server)}) : 0;
    }

    void run() {
        at(-20, [this] {
            const std::array own{kCarts[0].id};
            onServer(Control{serverTime(), kDriver, kRide, {0}, own});
            onClient(Control{clientTime(), kDriver, kRide, {0}, own});
        });
        for (int n = 1; n <= kRailTicks; ++n) {
            at(50 * n - 60, [this, n] { makeIntent(n); });
            at(50 * n, [this, n] { runTick(n); });
        }
        for (int ms = 505; ms < 50 * kRailTicks; ms += 10) {
            at(ms, [this] { showFrame(); });
        }
        for (const Record& record : game_.alsoOnServer) {
            at(static_cast<int>(timeOf(record).time_since_epoch().count() / 1000),
               [this, &record] { onServer(record); });
        }
        for (const auto& [ms, action] : agenda_) {
            nowMs_ = ms;
            action();
        }
        writer_.finish();
    }

private:
    void at(int ms, std::function<void()> action) { agenda_.emplace(ms, std::move(action)); }
    [[nodiscard]] Time serverTime() const { return Time(std::chrono::milliseconds(nowMs_)); }
    [[nodiscard]] Time clientTime() const { return serverTime() + std::chrono::hours(5); }

    void onClient(const Record& record) {
        if (game_.withDecisions || !std::holds_alternative<Reconcile>(record)) {
            writer_.append(client_, record);
        }
    }

    [[nodiscard]] std::array<Value, 4> cartValues(double x, double tick) const {
        return {Value::real(x), Value::real(0), Value::real(0.5 * tick),
                Value::real(game_.trackGap)};
    }

    void onServer(const Record& record) {
        const bool dropped = game_.dropped && game_.dropped->contains(nowMs_);
        if (game_.withServer && !dropped) {
            writer_.append(server_, record);
        } else if (dropped && !gapTold_) {
            gapTold_ = true;
            writer_.append(server_,
                           Gap{serverTime(), Time(std::chrono::milliseconds(game_.dropped->last)),
                               RecordSet::all().bits, 1, "full"});
        }
    }

    void predict(int intent, bool replay, bool moves = true) {
        const double share = !replay && isAmong(game_.slowedAtFirst, intent) ? 0.5 : 1;
        predicted_[intent] = predicted_[intent - 1] + (moves ? share * strideOf(intent) : 0);
        if (replay && !game_.withReplays) {
            return;
        }
        const auto values = cartValues(predicted_[intent], 0);
        onClient(PredictedState{clientTime(),
                                kDriver,
                                kRide,
                                {intent},
                                IntentSeq{intent},
                                replay,
                                std::span(kCarts).first(1),
                                std::span(values).first(2)});
    }

    void makeIntent(int n) {
        newestIntent_ = n;
        Packet packet{.time = clientTime(),
                      .client = kDriver,
                      .epoch = kRide,
                      .direction = Direction::Up,
                      .sequence = PacketSeq{n},
                      .bytes = 40,
                      .firstIntent = IntentSeq{n},
                      .intentCount = 1};
        Intent intent{.time = clientTime(),
                      .client = kDriver,
                      .epoch = kRide,
                      .sequence = {n},
                      .tick = Tick{n}};
        onClient(intent);
        predict(n, false);
        onClient(packet);
        if (const int delay = entryOf(game_.intentDelayMs, n); delay >= 0) {
            at(nowMs_ + 25 + delay, [=, this]() mutable {
                packet.time = intent.time = serverTime();
                packet.fate = Fate::Accepted;
                onServer(packet);
                onServer(intent);
                arrived_[n] = true;
            });
        }
    }

    void runTick(int n) {
        const bool refused = isAmong(game_.refused, n);
        const bool idle = game_.idles && !arrived_[n];
        onServer(TickTiming{serverTime(), {n}});
        const IntentApplied applied{
            .time = serverTime(),
            .client = kDriver,
            .epoch = kRide,
            .tick = {n},
            .sequence = IntentSeq{n},
            .source = arrived_[n] ? IntentSource::Own
                      : idle      ? IntentSource::Idle
                                  : IntentSource::Repeated,
            .repeated = arrived_[n] || idle ? std::nullopt : std::optional(IntentSeq{n - 1}),
            .verdict = refused ? Verdict::Refused : Verdict::Accepted,
            .reason = refused ? "no fuel" : ""};
        onServer(applied);
        if (isAmong(game_.runTwice, n) || isAmong(game_.runInParts, n)) {
            onServer(applied);
            x_ += isAmong(game_.runTwice, n) ? strideOf(n) : 0;
        }
        x_ += (refused || idle ? 0 : strideOf(arrived_[n] ? n : n - 1)) + entryOf(game_.moves, n);
        if (game_.statedMoves.contains(n)) {
            const std::array<std::uint16_t, 1> fields{0};
            onServer(Influence{.time = serverTime(),
                               .tick = {n},
                               .entity = kCarts[0].id,
                               .fields = fields,
                               .distance = game_.statedMoves.at(n),
                               .reason = "bump"});
        }
        onServer(ServerState{serverTime(), {n}, kCarts, cartValues(x_, n)});
        if (isAmong(game_.unsent, n)) {
            return;
        }
        const bool hidden = game_.fogged && game_.fogged->contains(n);
        const std::array fog{SnapshotEntry{kCarts[1].id, Coverage::Fog}};
        onServer(Packet{.time = serverTime(),
                        .client = kDriver,
                        .epoch = kRide,
                        .sequence = PacketSeq{n},
                        .bytes = 60,
                        .snapshotTick = Tick{n}});
        onServer(Snapshot{.time = serverTime(),
                          .client = kDriver,
                          .epoch = kRide,
                          .tick = {n},
                          .packet = PacketSeq{n},
                          .full = true,
                          .lastIntent = IntentSeq{n},
                          .entities = std::span(fog).first(hidden ? 1 : 0)});
        if (const int delay = entryOf(game_.snapshotDelayMs, n); delay >= 0) {
            at(nowMs_ + 25 + delay,
               [this, n, hidden, x = game_.wireRounds ? std::round(100 * x_) / 100 : x_] {
                   applySnapshot(n, x, hidden ? 1 : 2);
               });
        }
    }

    void applySnapshot(int n, double x, std::size_t carts) {
        newestTick_ = n;
        const auto values = cartValues(x, n);
        onClient(Packet{.time = clientTime(),
                        .client = kDriver,
                        .epoch = kRide,
                        .sequence = PacketSeq{n},
                        .bytes = 60,
                        .fate = Fate::Accepted,
                        .snapshotTick = Tick{n}});
        onClient(Snapshot{.time = clientTime(),
                          .client = kDriver,
                          .epoch = kRide,
                          .tick = {n},
                          .packet = PacketSeq{n},
                          .full = true,
                          .lastIntent = IntentSeq{n},
                          .outcome = SnapshotOutcome::Applied});
        onClient(ReceivedState{clientTime(),
                               kDriver,
                               kRide,
                               {n},
                               std::span(kCarts).first(carts),
                               std::span(values).first(2 * carts)});

        if (n <= game_.correctsUntil) {
            reconcile(n, x);
        }
    }

    void reconcile(int n, double x) {
        const double compared = predicted_[std::min(n + game_.comparesAhead, newestIntent_)];
        const double error = std::abs(x - compared);
        const bool wrong = error > 1e-9;
        const bool adopts = isAmong(game_.adopted, n);
        const bool replays = wrong || adopts;
        const std::array differences{Difference{0, Value::real(compared), Value::real(x)}};
        onClient(Reconcile{.time = clientTime(),
                           .client = kDriver,
                           .epoch = kRide,
                           .tick = {n},
                           .entity = kCarts[0].id,
                           .ackedIntent = IntentSeq{n},
                           .comparedIntent = IntentSeq{n},
                           .decision = adopts  ? Decision::Adopted
                                       : wrong ? Decision::Corrected
                                               : Decision::Matched,
                           .firstReplayed = IntentSeq{n + 1},
                           .replayed = replays ? static_cast<std::uint32_t>(newestIntent_ - n) : 0,
                           .magnitude = wrong ? error : 0,
                           .visibleJump = wrong ? error : 0,
                           .differences = std::span(differences).first(wrong ? 1 : 0)});
        if (game_.correctsInVain) {
            return;
        }
        predicted_[n] = x;
        for (int intent = n + 1; replays && intent <= newestIntent_; ++intent) {
            predict(intent, true, !game_.replayDropsFirst || intent != n + 1);
        }
    }

    void showFrame() {
        if (game_.frozen && game_.frozen->contains(nowMs_)) {
            return;
        }
        const int renderMs = nowMs_ - 25 - game_.bufferMs;
        onClient(Frame{.time = clientTime(),
                       .client = kDriver,
                       .epoch = kRide,
                       .renderTick = renderMs / 50.0,
                       .bufferDepth = std::chrono::milliseconds(50 * newestTick_ - renderMs),
                       .rows = kCarts,
                       .values = cartValues(predicted_[newestIntent_], renderMs / 50.0)});
    }

    const RailGame& game_;
    RecordingWriter writer_;
    std::size_t client_ = 0;
    std::size_t server_ = 0;
    std::multimap<int, std::function<void()>> agenda_;
    int nowMs_ = 0;
    bool gapTold_ = false;
    double x_ = 0;
    std::map<int, bool> arrived_;
    std::map<int, double> predicted_;
    int newestIntent_ = 0;
    int newestTick_ = 0;
};

} // namespace

Match RailGame::play(const std::filesystem::path& file) const {
    std::filesystem::remove(file);
    RailRun(*this, file).run();
    return Match::open(file);
}

} // namespace syncscope::test
