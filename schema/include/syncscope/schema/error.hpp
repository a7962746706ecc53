#pragma once

#include <stdexcept>

namespace syncscope {

/// Bad input or a failure of I/O. The message is one line that a user can act on.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Arguments that make no sense; programs exit with 2.
class UsageError : public Error {
public:
    using Error::Error;
};

} // namespace syncscope
