// A sound match with some members changed, and then every analysis of it. This reaches the sums
// and searches behind the parsers, where a stranger's times and counters are used.
//
// The input is a list of edits, each of 12 bytes: the kind of record, which of that kind, which
// member, how to change it, and a 64-bit operand.

#include "fuzz/sample_match.hpp"
#include "fuzz/target.hpp"
#include "store/record_check.hpp"
#include "store/scalar_bits.hpp"

#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/schema/members.hpp>

#include <algorithm>

namespace syncscope::fuzz {
namespace {

using namespace recorder;

struct Edit {
    std::uint8_t kind = 0;
    std::uint8_t which = 0;
    std::uint8_t member = 0;
    std::uint8_t how = 0; ///< Bit 0: add instead of set; 1: to all later ones too; above: a shift.
    std::array<std::byte, 8> operand{};

    [[nodiscard]] std::uint64_t applyTo(std::uint64_t bits) const {
        const std::uint64_t amount = std::bit_cast<std::uint64_t>(operand) << (how >> 2U);
        return (how & 1U) != 0 ? bits + amount : amount;
    }

    [[nodiscard]] bool concerns(std::size_t recordKind, std::size_t number) const {
        return kind % kRecordKinds == recordKind &&
               (number == which || ((how & 2U) != 0 && number > which));
    }
};

template <class M>
void change(M& member, const Edit& edit, Arena& arena) {
    if constexpr (kIsOptional<M>) {
        auto value = member.value_or(typename M::value_type{});
        change(value, edit, arena);
        member = edit.how == 0 ? std::nullopt : M(value);
    } else if constexpr (kIsSpan<M>) {
        const auto copy = arena.allocate<typename M::value_type>(member.size());
        std::ranges::copy(member, copy.begin());
        if (!copy.empty()) {
            change(copy[edit.which % copy.size()], edit, arena);
        }
        member = copy;
    } else if constexpr (HasMembers<M>) {
        std::size_t members = 0;
        forEachMember(Of<M>(), [&](auto /*name*/, auto /*pointer*/) { ++members; });
        Edit inner = edit;
        inner.member = static_cast<std::uint8_t>(edit.member / members);
        std::size_t index = 0;
        forEachMember(Of<M>(), [&](auto /*name*/, auto pointer) {
            if (index++ == edit.member % members) {
                change(member.*pointer, inner, arena);
            }
        });
    } else if constexpr (!std::is_same_v<M, std::string_view>) {
        member = scalar::fromBits<M>(edit.applyTo(scalar::toBits(member)));
    }
}

/// The first two seconds of each side.
const std::vector<RecordLog>& unedited() {
    static const std::vector<RecordLog> sides = [] {
        std::vector<RecordLog> logs;
        for (const Side& side : sampleMatch().sides()) {
            RecordLog& log = logs.emplace_back();
            for (std::size_t slice = 0; slice < 2; ++slice) {
                const RecordLog read = sampleMatch().read(side.id, slice);
                std::ranges::for_each(read.records(), [&](const Record& each) { log.add(each); });
            }
        }
        return logs;
    }();
    return sides;
}

/// An edit to the time of each kind of record, for the fuzzer to mix and alter.
std::vector<std::string> editSeeds() {
    std::vector<std::string> seeds;
    for (std::uint8_t kind = 0; kind < kRecordKinds; ++kind) {
        const Edit edit{.kind = kind, .which = kind, .how = 3, .operand = {std::byte{200}}};
        seeds.push_back(textOf(std::as_bytes(std::span(&edit, 1))));
    }
    return seeds;
}

bool runEdits(std::string_view input) {
    std::vector<Edit> edits(std::min<std::size_t>(input.size() / sizeof(Edit), 16));
    std::ranges::copy(bytesOf(input).first(edits.size() * sizeof(Edit)),
                      std::as_writable_bytes(std::span(edits)).begin());

    static const RecordCheck check(sampleMatch().description());
    RecordingWriter writer(scratch() / "edited.syncdb", true);
    std::array<std::size_t, kRecordKinds> numbers{};
    for (const Side& side : sampleMatch().sides()) {
        const std::size_t piece = writer.addPiece({.info = side.info});
        for (Record record : unedited()[side.id.value].records()) {
            Arena arena;
            const std::size_t number = numbers[record.index()]++;
            for (const Edit& edit : edits) {
                if (edit.concerns(record.index(), number)) {
                    std::visit([&](auto& each) { change(each, edit, arena); }, record);
                }
            }
            if (check.faultOf(record).empty()) {
                writer.append(piece, record);
            }
        }
    }
    writer.finish();
    examine(scratch() / "edited.syncdb");
    return true;
}

} // namespace

SYNCSCOPE_FUZZ_TARGET(edited_match, editSeeds, runEdits)

} // namespace syncscope::fuzz
