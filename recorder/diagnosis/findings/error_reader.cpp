#include <syncscope/recorder/internal/error_series.hpp>

#include "diagnosis/facts/entity_errors.hpp"
#include "diagnosis/facts/presentation_errors.hpp"
#include "diagnosis/facts/state_pairs.hpp"
#include "diagnosis/findings/diagnoser.hpp"

#include <syncscope/recorder/internal/rounds.hpp>

#include <mutex>

namespace syncscope::recorder {
namespace {

using namespace diagnosis;

/// How many windows are searched for a sign that a client's ticks are the server's.
constexpr std::size_t kWindowsForTickProof = 16;

/// A part of one of the diagnosis's windows that one side covers, and that it would judge.
struct JudgedPiece {
    SideId own;
    TimeRange range;
    TimeRange window; ///< All that the side covers of that window.
};

struct LearnedNetcode {
    NetcodeModel model;
    Memory memory{};
    std::size_t pieces = 0; ///< How many the client had then.
};

} // namespace

struct ErrorReader::Impl {
    explicit Impl(Match round) : match(std::move(round)), fits(match) {}

    [[nodiscard]] std::vector<JudgedPiece> piecesOf(ClientId client, TimeRange range) const;
    std::shared_ptr<const LearnedNetcode> netcodeOf(ClientId client);
    /// Calls `use(facts)`. `near` is the time whose control records and predictions count.
    template <class Use>
    void withFacts(const AnalysisWindow& window, TimeRange near, Use use);
    void visitPiece(RecordIndex& index, ErrorType type, ClientId client, const JudgedPiece& piece,
                    const ErrorSink& sink);
    void visitRecord(RecordIndex& index, ErrorType type, const Scene& scene, const SceneEntity& row,
                     const ErrorSink& sink);

    const Match match;
    const SideFits fits;
    std::mutex mutex;
    std::map<ClientId, std::shared_ptr<const LearnedNetcode>> learned;
    /// What was learned while a live match was shorter.
    std::map<ClientId, std::shared_ptr<const LearnedNetcode>> earlier;
};

std::vector<JudgedPiece> ErrorReader::Impl::piecesOf(ClientId client, TimeRange range) const {
    const TimeRange steady = steadyTimeOf(match, client);
    const MatchTime origin = match.range().first;
    std::vector<JudgedPiece> pieces;
    for (const SideId side : ownSides(match, client)) {
        const auto misfit = fits.misfits.find(side);
        const MatchTime until =
            std::min({steady.last, fits.until,
                      misfit == fits.misfits.end() ? steady.last : misfit->second.from});
        for (const TimeRange covered : match.side(side).coverage) {
            const TimeRange judged{std::max(covered.first, steady.first),
                                   std::min(covered.last, until)};
            for (MatchTime from = std::max(judged.first, range.first);
                 from <= std::min(judged.last, range.last);
                 from = pieces.back().window.last + 1us) {
                const MatchTime start = origin + (from - origin) / kWindow * kWindow;
                const TimeRange window{std::max(start, judged.first),
                                       std::min(start + kWindow - 1us, judged.last)};
                pieces.push_back({side, {from, std::min(window.last, range.last)}, window});
            }
        }
    }
    return pieces;
}

/// From the windows that teach the diagnosis most, and one more in case play starts late.
std::shared_ptr<const LearnedNetcode> ErrorReader::Impl::netcodeOf(ClientId client) {
    const std::scoped_lock lock(mutex);
    std::shared_ptr<const LearnedNetcode>& known = learned[client];
    if (known) {
        return known;
    }
    const std::vector<JudgedPiece> pieces = piecesOf(client, kAllTime);
    if (const auto before = earlier[client]; before && pieces.size() < 2 * before->pieces) {
        return known = before;
    }
    LearnedNetcode netcode{.model = NetcodeModel(match), .pieces = pieces.size()};
    RecordIndex index(match, fits.until);
    for (std::size_t place = 0; place < pieces.size(); ++place) {
        if (place < 2 || place == (pieces.size() + 1) / 2) {
            const AnalysisWindow window(index, client, pieces[place].own, pieces[place].range);
            netcode.model.learnControl(window);
            netcode.model.learn(window);
            if (place >= 2) {
                netcode.model.precision.learn(window, netcode.model.of(client).driven);
            }
        }
    }
    Memory unused;
    for (const JudgedPiece& piece : pieces | std::views::take(kWindowsForTickProof)) {
        const AnalysisWindow window(index, client, piece.own, piece.range);
        const NetcodeModel model = netcode.model.movedTo(window);
        const Facts facts(window, model, netcode.memory, unused);
        if (facts.supplies(piece.own, RecordKind::Reconcile) ||
            !facts.supplies(piece.own, RecordKind::PredictedState) ||
            StatePairs::areAllThereIs(facts) ||
            (facts.self.predicts && PredictionLog(facts).isComparable())) {
            break;
        }
    }
    return known = std::make_shared<const LearnedNetcode>(std::move(netcode));
}

template <class Use>
void ErrorReader::Impl::withFacts(const AnalysisWindow& window, TimeRange near, Use use) {
    const auto netcode = netcodeOf(window.client);
    const NetcodeModel model = netcode->model.movedTo(
        {window.index, window.client, window.own, widened(near, kEasingLag, {})});
    Memory ofClient = netcode->memory;
    Memory ofMatch;
    use(Facts(window, model, ofClient, ofMatch));
}

void ErrorReader::Impl::visitPiece(RecordIndex& index, ErrorType type, ClientId client,
                                   const JudgedPiece& piece, const ErrorSink& sink) {
    index.records.moveOnTo(piece.range.first - 2 * kWindow);
    index.states.trim(wholeTick(match.tickAt(piece.range.first - kWindow)));
    withFacts({index, client, piece.own, piece.range}, piece.range, [&](const Facts& facts) {
        if (type == ErrorType::Replication) {
            for (const ReceivedState& view : facts.read<ReceivedState>(
                     facts.server ? facts.own : std::nullopt, ticksBeginningIn(facts))) {
                listReplicationErrors(facts, view, sink);
            }
        } else if (type == ErrorType::Presentation) {
            listPresentationErrors(facts, sink.entity == kNoEntity ? kBetweenFrames : Micros(),
                                   std::nullopt, sink);
        } else if (!StatePairs::areAllThereIs(facts)) {
            listPredictionErrors(PredictionLog(facts, kEasingLag), sink);
        } else {
            const auto isInRange = [&](const PredictedState& each) {
                return piece.range.contains(facts.onClient(each.time));
            };
            withFacts({index, client, piece.own, piece.window}, piece.window,
                      [&](const Facts& whole) { listPairedErrors(whole, isInRange, sink); });
        }
    });
}

void ErrorReader::Impl::visitRecord(RecordIndex& index, ErrorType type, const Scene& scene,
                                    const SceneEntity& row, const ErrorSink& sink) {
    const TimeRange made{row.time, row.time};
    const auto isThatRecord = [&](const auto& each) { return each.order == row.order; };
    const bool ahead = type == ErrorType::Prediction;
    const MatchTime time = ahead ? match.timeOfTick(*row.tick) : row.time;
    for (const JudgedPiece& piece : piecesOf(scene.client, made)) {
        withFacts({index, scene.client, piece.own, {time, time}}, made, [&](const Facts& facts) {
            if (type == ErrorType::Replication) {
                if (const auto view = facts.first<ReceivedState>(piece.own, made, isThatRecord)) {
                    listReplicationErrors(facts, *view, sink);
                }
            } else if (!ahead) {
                listPresentationErrors(facts, {}, row.order, sink);
            } else if (!StatePairs::areAllThereIs(facts)) {
                listPredictionErrors(PredictionLog(facts, kEasingLag), row.order,
                                     wholeTick(*row.tick), sink);
            } else {
                withFacts({index, scene.client, piece.own, piece.window}, piece.window,
                          [&](const Facts& whole) { listPairedErrors(whole, isThatRecord, sink); });
            }
        });
    }
}

ErrorReader::ErrorReader(const Match& round) : impl_(std::make_shared<Impl>(round)) {}

ErrorReader ErrorReader::grown(const Match& round) const {
    ErrorReader reader(round);
    // A side that joins may bring kinds and fields of its own.
    if (round.sides().size() == impl_->match.sides().size()) {
        const std::scoped_lock lock(impl_->mutex);
        reader.impl_->earlier = impl_->learned;
        reader.impl_->earlier.insert(impl_->earlier.begin(), impl_->earlier.end());
    }
    return reader;
}

void ErrorReader::forEach(ErrorType type, const ErrorQuery& query, const Visitor& visit) const {
    RecordIndex index(impl_->match, impl_->fits.until);
    for (const JudgedPiece& piece : impl_->piecesOf(query.client, query.range)) {
        impl_->visitPiece(index, type, query.client, piece, {query.entity, visit});
    }
}

std::vector<EntityError> ErrorReader::at(const Scene& scene, EntityId entity) const {
    std::vector<EntityError> errors;
    RecordIndex index(impl_->match, impl_->fits.until);
    for (const ErrorType type : kErrorTypes) {
        const SceneLayer& layer = scene.layers[layerOf(type)];
        std::optional<std::uint64_t> done;
        for (const SceneEntity& row : layer.entities) {
            // A snapshot also tells of the entities that it lacks.
            const bool wanted =
                entity == kNoEntity || entity == row.row.id || type == ErrorType::Replication;
            if (!wanted || std::exchange(done, row.order) == row.order) {
                continue;
            }
            // Under SameTick, predicted entities and the others come from two frames.
            const Visitor ofThatRow = [&](const EntityError& each) {
                const SceneEntity* shown = layer.find(each.entity);
                if (shown != nullptr ? shown->order == row.order
                                     : each.presence == Presence::OnlyOnServer) {
                    errors.push_back(each);
                }
            };
            impl_->visitRecord(index, type, scene, row, {entity, ofThatRow});
        }
    }
    return errors;
}

} // namespace syncscope::recorder
