#pragma once

#include <syncscope/schema/error.hpp>

#include <string>

namespace syncscope::recorder::collect {

/// The HTTP statuses that docs/collect.md lists.
enum class Status : int {
    Ok = 200,
    SetAside = 202,
    NoContent = 204,
    Unauthorised = 401,
    Forbidden = 403,
    NotFound = 404,
    WrongMethod = 405,
    Conflict = 409,
    OtherRecording = 412,
    TooLarge = 413,
    Unreadable = 422,
    TooFast = 429,
    Unavailable = 503,
    NoRoom = 507,
};

/// An answer for the sender to read. Any other Error is the collector's own trouble.
class Refusal : public Error {
public:
    Refusal(Status why, const std::string& message) : Error(message), status(why) {}

    Status status;
};

/// Runs what reads an upload, so that its Errors are the sender's.
auto readingUpload(auto read) {
    try {
        return read();
    } catch (const Refusal&) {
        throw;
    } catch (const Error& error) {
        throw Refusal(Status::Unreadable, error.what());
    }
}

} // namespace syncscope::recorder::collect
