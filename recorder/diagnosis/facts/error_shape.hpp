#pragma once

// What the values alone say of a traced error. A push or a bump is a single blow on the server; a
// wrong rule errs step after step, with nobody near.

#include "diagnosis/facts/error_trace.hpp"

namespace syncscope::recorder::diagnosis {

/// Another body that the entity may have run into, on the server or where the client had it.
struct Neighbour {
    EntityName name;
    double distance = 0;
    double contact = 0; ///< At which the two touch, by their shapes or else by a guess.
};

/// The nearest at the error's onset, if the error is one that a bump can make.
std::optional<Neighbour> neighbourOf(const ErrorTrace& trace);

/// Which side left its course at the onset, in the field that went wrong.
enum class Swerved : std::uint8_t { Neither, Server, Client };
Swerved whoSwerved(const ErrorTrace& trace);

/// How many snapshots in a row, this one among them, bring a new error in the fields of this one.
/// It counts no further than `most`.
std::size_t errorsInARow(const Comparison& comparison, std::size_t most);

/// Whether the replay before the error set out from where the client was by then, some steps on
/// from the server's state.
bool replaysFromPresent(const ErrorTrace& trace);

/// Whether most of a large error was there before the onset, so that nothing in it can be the
/// cause.
bool stoodBefore(const ErrorTrace& trace);

/// Whether the server is known to have run the client's own inputs since the error's start.
bool ranOwnInputs(const ErrorTrace& trace);

} // namespace syncscope::recorder::diagnosis
