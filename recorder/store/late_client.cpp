#include "store/late_client.hpp"

#include <syncscope/schema/error.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

/// Reads the slice only where its summary leaves a doubt.
ClientId firstClientOfSlice(const RecordingFile& file, const StoredSlice& slice) {
    const SliceSummary& summary = slice.summary;
    const auto named = std::ranges::count_if(
        summary.play, [](const PlaySummary& play) { return play.client != kNoClient; });
    if (named == 0) {
        return kNoClient;
    }
    if (named == 1 && summary.count(RecordKind::Log) + summary.count(RecordKind::Counter) == 0) {
        return std::ranges::min(summary.play, {}, &PlaySummary::client).client;
    }
    try {
        return firstClientIn(file.read(slice).records());
    } catch (const Error&) {
        return kNoClient; // Whoever reads the slice's records is told of the damage.
    }
}

} // namespace

ClientId firstClientIn(std::span<const Record> records) {
    const auto first = std::ranges::find_if(records, [](const Record& record) {
        return kindOf(record) != RecordKind::Log && kindOf(record) != RecordKind::Counter &&
               clientOf(record) != kNoClient;
    });
    return first == records.end() ? kNoClient : clientOf(*first);
}

void adoptClient(Record& record, ClientId client) {
    std::visit(
        [&](auto& each) {
            if constexpr (requires { each.client; }) {
                each.client = each.client == kNoClient ? client : each.client;
            }
        },
        record);
}

std::map<std::uint64_t, ClientId> lateClientsOf(std::span<const RecordingFile> files) {
    std::map<std::uint64_t, ClientId> clients;
    for (const RecordingFile& file : files) {
        for (const Piece& piece : file.pieces()) {
            if (lacksClientId(piece.info)) {
                clients[piece.sideUid] = kNoClient;
            }
        }
    }
    for (const RecordingFile& file : files) {
        std::map<std::size_t, ClientId*> sought; // By piece.
        for (std::size_t number = 0; number < file.pieces().size(); ++number) {
            const Piece& piece = file.pieces()[number];
            const auto late = clients.find(piece.sideUid);
            if (late != clients.end() && late->second == kNoClient &&
                piece.info.role == SideRole::Client) {
                late->second = piece.info.client; // A clip's header may have it already.
                sought[number] = &late->second;
            }
        }
        for (auto slice = file.slices().begin(); slice != file.slices().end() && !sought.empty();
             ++slice) {
            if (const auto found = sought.find(slice->piece); found != sought.end()) {
                ClientId& client = *found->second;
                client = client == kNoClient ? firstClientOfSlice(file, *slice) : client;
                if (client != kNoClient) {
                    sought.erase(found);
                }
            }
        }
    }
    return clients;
}

} // namespace syncscope::recorder
