#pragma once

// The member tables (schema/members.hpp) of a slice's summary.

#include <syncscope/recorder/recording_file.hpp>
#include <syncscope/schema/members.hpp>

namespace syncscope::recorder {

constexpr void forEachMember(Of<TickMark>, auto&& visit) {
    visit("tick", &TickMark::tick);
    visit("time_us", &TickMark::time);
}

constexpr void forEachMember(Of<FlowSummary>, auto&& visit) {
    visit("client", &FlowSummary::client);
    visit("epoch", &FlowSummary::epoch);
    visit("direction", &FlowSummary::direction);
    visit("packets", &FlowSummary::packets);
    visit("unusable", &FlowSummary::unusable);
    visit("bytes", &FlowSummary::bytes);
    visit("first_sequence", &FlowSummary::firstSequence);
    visit("last_sequence", &FlowSummary::lastSequence);
}

constexpr void forEachMember(Of<PlaySummary>, auto&& visit) {
    visit("client", &PlaySummary::client);
    visit("stand_ins", &PlaySummary::standIns);
    visit("corrections", &PlaySummary::corrections);
    visit("largest_correction", &PlaySummary::largestCorrection);
    visit("frames", &PlaySummary::frames);
    visit("starved_frames", &PlaySummary::starvedFrames);
    visit("least_buffer_depth_us", &PlaySummary::leastBufferDepth);
}

constexpr void forEachMember(Of<SliceSummary>, auto&& visit) {
    visit("second", &SliceSummary::second);
    visit("start_us", &SliceSummary::start);
    visit("end_us", &SliceSummary::end);
    visit("first_order", &SliceSummary::firstOrder);
    visit("last_order", &SliceSummary::lastOrder);
    visit("least_tick", &SliceSummary::leastTick);
    visit("greatest_tick", &SliceSummary::greatestTick);
    visit("counts", &SliceSummary::counts);
    visit("ticks", &SliceSummary::ticks);
    visit("flows", &SliceSummary::flows);
    visit("play", &SliceSummary::play);
}

constexpr void forEachMember(Of<StoredSlice>, auto&& visit) {
    visit("id", &StoredSlice::id);
    visit("piece", &StoredSlice::piece);
    visit("summary", &StoredSlice::summary);
}

} // namespace syncscope::recorder
