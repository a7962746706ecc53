#include "diagnosis/facts/presentation_errors.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

struct ScreenWindows {
    std::size_t count = 0;
};

EntityId parentIn(const Facts& facts, EntityView entity) {
    return facts.states.hasParents() ? parentOf(facts.match, entity) : kNoEntity;
}

bool isDue(const Facts& facts) {
    const std::size_t window = facts.memory<ScreenWindows>().count++;
    const auto hasMark = [&](std::optional<SideId> side) {
        return facts.first<Mark>(side, facts.around({}, kFilterMargin)) != nullptr;
    };
    return window < static_cast<std::size_t>(kScreenInFull / kWindow) ||
           window % kScreenEvery == 0 || hasMark(facts.own) || hasMark(facts.server);
}

} // namespace

PresentationErrors::PresentationErrors(const Facts& facts) {
    if (facts.own && isDue(facts)) {
        collect(facts, Sampling());
    }
}

void PresentationErrors::Track::add(Sample sample) {
    sample.kind = sample.row.row->kind;
    const bool goesOn = !samples.empty() && samples.back().kind == sample.kind &&
                        samples.back().parent == sample.parent;
    sample.steady = sample.row.row->flags != 0 ? 0 : 1 + (goesOn ? samples.back().steady : 0);
    samples.push_back(sample);
}

void PresentationErrors::Track::moveTo(const Frame& frame) {
    while (known < samples.size() && samples[known].order < frame.order) {
        ++known;
    }
    if (predicted || !frame.renderTick) {
        return;
    }
    // The render time moves little from frame to frame, but may go either way.
    while (after > 0 && *frame.renderTick < samples[after - 1].tick) {
        --after;
    }
    while (after < known && !(*frame.renderTick < samples[after].tick)) {
        ++after;
    }
}

void PresentationErrors::collect(const Facts& facts, const Sampling& sampling) {
    const TimeRange before = facts.around(sampling.back);
    frames_ = facts.read<Frame>(facts.own, facts.window);
    if (frames_.empty()) {
        return;
    }
    views_ = facts.read<ReceivedState>(facts.own, before);
    predictions_ = facts.read<PredictedState>(facts.own, before);
    // A frame may rest on a view that was not recorded.
    if (!facts.recorded(facts.own, RecordKind::ReceivedState,
                        {views_.empty() ? before.first : facts.onClient(views_[0].time),
                         facts.onClient(frames_[frames_.size() - 1].time)})) {
        return;
    }
    addSamples(facts, sampling.entity);

    std::vector<const Frame*> picked;
    std::size_t shownRows = 0;
    for (const Frame& frame : frames_) {
        if ((picked.empty() || frame.time - picked.back()->time >= sampling.betweenFrames) &&
            frame.bufferDepth.value_or(Micros()) >= Micros()) {
            picked.push_back(&frame);
            shownRows += frame.rows.size();
        }
    }
    showings.reserve(shownRows);
    for (const Frame* frame : picked) {
        const MatchTime time = facts.onClient(frame->time);
        facts.match.rows().forEach(*frame, [&](EntityView shown) {
            const auto found = tracks_.find(shown.row->id);
            if (found == tracks_.end()) {
                return;
            }
            Track& track = found->second;
            track.moveTo(*frame);
            const std::span known(track.samples.data(), track.known);
            if (known.size() >= sampling.least && known.front().kind == shown.row->kind &&
                known.back().kind == shown.row->kind) {
                const bool between = frame->renderTick && track.after < track.known;
                showings.push_back({frame, time, shown, known, track.predicted,
                                    parentIn(facts, shown), between ? track.after : 0});
            }
        });
    }
}

void PresentationErrors::addSamples(const Facts& facts, EntityId only) {
    const auto trackOf = [&](EntityId entity) -> Track& {
        const auto [place, fresh] = tracks_.try_emplace(entity);
        if (fresh) {
            place->second.predicted = facts.self.predicts && facts.self.lists(entity);
            place->second.samples.reserve(views_.size());
        }
        return place->second;
    };
    for (const ReceivedState& view : views_) {
        const MatchTime time = facts.onClient(view.time);
        facts.match.rows().forEach(view, [&](EntityView held) {
            if (only != kNoEntity && held.row->id != only) {
                return;
            }
            Track& track = trackOf(held.row->id);
            const auto tick = static_cast<double>((view.tick - held.row->age).value);
            if (!track.predicted && (track.samples.empty() || tick > track.samples.back().tick)) {
                track.add({tick, view.order, time, held, parentIn(facts, held), &view});
            }
        });
    }
    for (const PredictedState& each : predictions_) {
        const MatchTime time = facts.onClient(each.time);
        facts.match.rows().forEach(each, [&](EntityView own) {
            if (only != kNoEntity && own.row->id != only) {
                return;
            }
            if (Track& track = trackOf(own.row->id); track.predicted) {
                track.add({static_cast<double>(each.tick.value), each.order, time, own,
                           parentIn(facts, own), nullptr, &each});
            }
        });
    }
}

} // namespace syncscope::recorder::diagnosis
