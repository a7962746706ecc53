#include <syncscope/schema/records.hpp>

namespace syncscope {

static_assert(kKindOf<CounterSample> == RecordKind::Counter,
              "RecordKind must list the alternatives of Record");

Time timeOf(const Record& record) {
    return std::visit([](const auto& each) { return each.time; }, record);
}

std::uint64_t orderOf(const Record& record) {
    return std::visit([](const auto& each) { return each.order; }, record);
}

ClientId clientOf(const Record& record) {
    return std::visit(
        [](const auto& each) {
            if constexpr (requires { each.client; }) {
                return each.client;
            } else {
                return kNoClient;
            }
        },
        record);
}

} // namespace syncscope
