#pragma once

#include <syncscope/schema/records.hpp>
#include <syncscope/schema/side.hpp>

#include <array>
#include <map>

namespace syncscope::recorder {

/// Numbers the messages of a stream, of which the n-th sent is the n-th received. The numbers are
/// stored, so a clip keeps them. A connection has them only while its side has recorded every one
/// of its messages: it must have seen the connection begin, and had no gap since.
class MessageCounter {
public:
    /// Unless the records are `whole`, and no clip, it changes none.
    explicit MessageCounter(const SideInfo& side, bool whole = true);

    /// Takes each of the side's records in order. Fills in a message's sequence, and the message
    /// that a snapshot came in, where the game has not.
    void number(Record& record);

private:
    struct Stream {
        Epoch epoch;
        bool begun = false;
        bool closed = false;
        bool broken = false; ///< The count is in doubt, or the game numbers its messages itself.
        bool snapshotsFollow = true; ///< So far, each snapshot was recorded after its message.
        std::array<std::int64_t, 2> counts{}; ///< By direction.
        std::optional<Time> lastDown;
    };

    /// Null for a connection that a later one has replaced.
    Stream* streamOf(ClientId client, Epoch epoch);
    void note(const Connection& connection);
    void note(Packet& message);
    void note(Snapshot& snapshot);
    void note(const Gap& gap);

    bool counts_;
    bool isClient_;
    std::map<ClientId, Stream> streams_;
};

} // namespace syncscope::recorder
