#pragma once

namespace syncscope {

/// Of the libraries that the program is linked with, such as "0.1.0".
const char* version();

} // namespace syncscope
