#pragma once

#include "wire/game_model.hpp"

#include <syncscope/netcore/snapshot/decoder.hpp>

namespace syncscope::netcore {

struct DisplayedRow {
    EntityRow row;
    ConstRow values;
};

/// The render buffer: each entity's recent samples, and its values at any time between them.
class Interpolator {
public:
    Interpolator(const GameModel& model, const ClientSettings& settings);

    /// Takes the part that the decoder has just applied.
    void add(const SnapshotDecoder& decoder);
    /// Drops what no frame from `renderTick` on can need.
    void forgetBefore(double renderTick);

    /// Everything that is to be seen at `renderTick`, in order of id, with `own` in place of its
    /// samples. Valid until the next call.
    ViewBatch show(double renderTick, const std::optional<DisplayedRow>& own);

private:
    struct Sample {
        Tick tick;
        Tick jumped;                ///< Only samples that agree in this are blended.
        std::size_t firstValue = 0; ///< A sample that repeats the one before shares its values.
    };

    /// One stay of an entity in the view.
    struct Track {
        EntityId id;
        Tick since;
        std::uint16_t kind = 0;
        bool spawned = false;
        std::size_t width = 0;
        std::optional<Tick> ended;
        std::optional<Tick> shownJump; ///< `jumped` of the sample in the last frame.
        std::vector<Sample> samples;
        std::vector<Value> values;
        std::size_t deadValues = 0; ///< Those at the start, which no sample has any more.

        void add(const ViewEntity& entity);
        void forgetBefore(double renderTick);

        [[nodiscard]] bool isOver(double tick) const {
            return ended && static_cast<double>(ended->value) <= tick;
        }
        [[nodiscard]] bool rests(std::size_t sample) const {
            return samples[sample].firstValue == samples[sample + 1].firstValue;
        }
        [[nodiscard]] double tickOf(std::size_t sample) const {
            return static_cast<double>(samples[sample].tick.value);
        }
        [[nodiscard]] ConstRow row(std::size_t sample) const {
            return ConstRow(values).subspan(samples[sample].firstValue, width);
        }
        /// Whether a path leads from this sample to a next one.
        [[nodiscard]] bool continues(std::size_t sample) const {
            return sample + 1 < samples.size() &&
                   samples[sample].jumped == samples[sample + 1].jumped;
        }
        /// In units a tick, from this sample to the next.
        [[nodiscard]] double slope(std::size_t sample, std::size_t slot) const {
            return (row(sample + 1)[slot].asReal() - row(sample)[slot].asReal()) /
                   (tickOf(sample + 1) - tickOf(sample));
        }
    };

    void prefetchTracks() const;
    Row claimValues(std::size_t width);
    void showTrack(Track& track, double renderTick);
    DisplayMode evaluate(const Track& track, std::size_t sample, double tick, Row result) const;
    void bend(const Track& track, std::size_t sample, double share, Row result) const;
    DisplayMode extrapolate(const Track& track, std::size_t sample, double tick, Row result) const;

    const GameModel& model_;
    const ClientSettings& settings_;
    Tick newest_;
    std::vector<Track> tracks_; ///< In order of id, then of `since`.

    std::vector<EntityRow> rows_;
    std::vector<Value> values_;
    std::size_t usedValues_ = 0;
};

} // namespace syncscope::netcore
