// Stands for capture/, which needs libpcap.

#include "import/importers.hpp"
#include "text/byte_source.hpp"

namespace syncscope::recorder {

Imported importCapture(ByteSource source, const std::string& /*name*/, RecordingWriter& /*writer*/,
                       const ImportOptions& /*options*/) {
    throw Error(source.name() + ": packet captures cannot be imported on Windows; run 'syncscope "
                                "import' on Linux or in WSL 2, and its recording opens here");
}

} // namespace syncscope::recorder
