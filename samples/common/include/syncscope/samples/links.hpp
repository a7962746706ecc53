#pragma once

// LINK, as the sample programs take it. docs/links.md has the whole syntax.

#include <syncscope/netcore/sim/link_model.hpp>

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace syncscope::samples {

/// What `--link` takes, for a program's help.
inline constexpr const char* kLinkHelp =
    "A profile (perfect, broadband, wifi, mobile, awful), a description such as "
    "rtt=120,jitter=20,loss=3, or a trace file; several are assigned to the clients in turn";

/// Is told, once each, what had to be assumed of a trace file.
using AssumptionHandler = std::function<void(const std::string&)>;

/// Writes it to standard error.
void printAssumption(const std::string& assumption);

/// Reads one LINK. Throws a UsageError for a wrong description, and an Error for a wrong file.
netcore::DuplexModel parseLink(std::string_view link,
                               const AssumptionHandler& tell = printAssumption);

/// The LINK that falls to a client, counted from 0; `broadband` if none is given.
std::string linkOf(std::span<const std::string> links, std::size_t client);

/// A link for each client, dealt in turn. Clients that share a trace start at even distances along
/// it, so that they do not all suffer at the same moment.
std::vector<netcore::DuplexModel> dealLinks(std::span<const std::string> links,
                                            std::size_t clients);

} // namespace syncscope::samples
