#include <syncscope/schema/version.hpp>

const char* syncscope::version() {
    return SYNCSCOPE_VERSION;
}
