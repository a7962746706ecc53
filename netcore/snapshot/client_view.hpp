#pragma once

#include "snapshot/snapshot_frame.hpp"

#include <syncscope/netcore/snapshot/decoder.hpp>

namespace syncscope::netcore {

/// The newest that a client has heard of each entity. It can be ahead of any one frame, as a
/// frame knows only what its baseline knew of the entities that it holds back.
class ClientView {
public:
    explicit ClientView(const WireFormat& format) : format_(format) {}

    void apply(const SnapshotFrame& frame);

    [[nodiscard]] std::span<const ViewEntity> entities() const { return now_.entities; }
    [[nodiscard]] std::span<const Departure> departures() const { return departures_; }
    [[nodiscard]] ViewBatch batch();

private:
    struct Contents {
        std::vector<ViewEntity> entities;
        std::vector<std::uint8_t> flags; ///< Of EntityRow, for each entity.
        AppendBuffer<Value> values;
    };

    void keep(const ViewEntity& entity);
    void update(const SnapshotFrame& frame, const FrameEntity& entity, std::uint8_t flags);

    const WireFormat& format_;
    Tick tick_;
    Contents now_;
    Contents before_; ///< Departures borrow their values from it.
    std::vector<Departure> departures_;
    std::vector<EntityRow> batchRows_;
    AppendBuffer<Value> batchValues_;
};

} // namespace syncscope::netcore
