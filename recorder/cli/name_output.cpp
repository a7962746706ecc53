#include "cli/name_output.hpp"

namespace syncscope::cli {

void writeClient(recorder::JsonWriter& json, const std::string& key, const recorder::Names& names,
                 ClientId client) {
    const bool isOne = client != kNoClient;
    json.member(key, isOne ? std::optional(client.value) : std::nullopt);
    json.member(key + "_name", isOne ? std::optional(names.of(client)) : std::nullopt);
}

void writeEntity(recorder::JsonWriter& json, const std::string& key, const recorder::Names& names,
                 EntityId entity) {
    const bool isOne = entity != kNoEntity;
    json.member(key, isOne ? std::optional(std::to_string(entity.value)) : std::nullopt);
    json.member(key + "_name", isOne ? std::optional(names.of(entity)) : std::nullopt);
}

std::string nameOrNothing(const recorder::Names& names, ClientId client) {
    return client == kNoClient ? "" : names.of(client);
}

std::string nameOrNothing(const recorder::Names& names, EntityId entity) {
    return entity == kNoEntity ? "" : names.of(entity);
}

} // namespace syncscope::cli
