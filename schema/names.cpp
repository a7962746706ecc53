#include <syncscope/schema/capnp.hpp>
#include <syncscope/schema/description.capnp.h>
#include <syncscope/schema/names.hpp>
#include <syncscope/schema/recording.capnp.h>
#include <syncscope/schema/records.capnp.h>

#include <capnp/schema.h>

namespace syncscope {
namespace {

template <class Members>
std::vector<std::string> namesOfMembers(Members members) {
    std::vector<std::string> names;
    for (const auto member : members) {
        names.push_back(snakeCase(toString(member.getProto().getName())));
    }
    return names;
}

template <class Stored>
std::span<const std::string> enumerantsOf() {
    static const auto names = namesOfMembers(capnp::Schema::from<Stored>().getEnumerants());
    return names;
}

} // namespace

std::string snakeCase(std::string_view camelCase) {
    std::string result;
    for (const char letter : camelCase) {
        if (letter >= 'A' && letter <= 'Z') {
            result += '_';
            result += static_cast<char>(letter - 'A' + 'a');
        } else {
            result += letter;
        }
    }
    return result;
}

std::span<const std::string> namesOf(RecordKind) {
    static const auto names =
        namesOfMembers(capnp::Schema::from<stored::Records>().getUnionFields());
    return names;
}

// clang-format off
std::span<const std::string> namesOf(ConnectionChange) { return enumerantsOf<stored::ConnectionChange>(); }
std::span<const std::string> namesOf(MarkSource) { return enumerantsOf<stored::MarkSource>(); }
std::span<const std::string> namesOf(Direction) { return enumerantsOf<stored::Direction>(); }
std::span<const std::string> namesOf(Fate) { return enumerantsOf<stored::Fate>(); }
std::span<const std::string> namesOf(Purpose) { return enumerantsOf<stored::Purpose>(); }
std::span<const std::string> namesOf(Part) { return enumerantsOf<stored::Part>(); }
std::span<const std::string> namesOf(Coverage) { return enumerantsOf<stored::Coverage>(); }
std::span<const std::string> namesOf(SnapshotOutcome) { return enumerantsOf<stored::SnapshotOutcome>(); }
std::span<const std::string> namesOf(IntentSource) { return enumerantsOf<stored::IntentSource>(); }
std::span<const std::string> namesOf(Verdict) { return enumerantsOf<stored::Verdict>(); }
std::span<const std::string> namesOf(ActionPhase) { return enumerantsOf<stored::ActionPhase>(); }
std::span<const std::string> namesOf(Clamp) { return enumerantsOf<stored::Clamp>(); }
std::span<const std::string> namesOf(DisplayMode) { return enumerantsOf<stored::DisplayMode>(); }
std::span<const std::string> namesOf(BufferMode) { return enumerantsOf<stored::BufferMode>(); }
std::span<const std::string> namesOf(Decision) { return enumerantsOf<stored::Decision>(); }
std::span<const std::string> namesOf(SideRole) { return enumerantsOf<stored::SideRole>(); }
std::span<const std::string> namesOf(ByteCounting) { return enumerantsOf<stored::ByteCounting>(); }
std::span<const std::string> namesOf(FieldType) { return enumerantsOf<stored::FieldType>(); }
std::span<const std::string> namesOf(SyncLayer) { return enumerantsOf<stored::SyncLayer>(); }
std::span<const std::string> namesOf(Visibility) { return enumerantsOf<stored::Visibility>(); }
std::span<const std::string> namesOf(Axis) { return enumerantsOf<stored::Axis>(); }
std::span<const std::string> namesOf(Role) { return enumerantsOf<stored::Role>(); }
std::span<const std::string> namesOf(NameSubject) { return enumerantsOf<stored::NameSubject>(); }
std::span<const std::string> namesOf(LogLevel) { return enumerantsOf<stored::LogLevel>(); }
std::span<const std::string> namesOf(Transport) { return enumerantsOf<stored::Transport>(); }
std::span<const std::string> namesOf(TickSource) { return enumerantsOf<stored::TickSource>(); }
std::span<const std::string> namesOf(ShapeType) { return enumerantsOf<stored::ShapeType>(); }
// clang-format on

} // namespace syncscope
