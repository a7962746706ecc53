#include "store/format1.hpp"

#include "store/chunk.hpp"
#include "store/costs.hpp"
#include "store/struct_reader.hpp"
#include "store/summary_members.hpp"

#include <syncscope/schema/record_log.hpp>
#include <syncscope/schema/recording.capnp.h>
#include <syncscope/schema/records.capnp.h>

namespace syncscope::recorder {
namespace {

template <class R>
const StructPlan& planOfKind() {
    static const StructPlan plan = [] {
        const auto field = capnp::Schema::from<stored::Records>()
                               .getUnionFields()[static_cast<capnp::uint>(kKindOf<R>)];
        StructPlan made(field.getType().asList().getStructElementType());
        assert(agreesWith<R>(made));
        return made;
    }();
    return plan;
}

template <class R>
std::vector<Record> readList(stored::Records::Reader root, VarintReader sections,
                             const RecordCheck& check, Arena& arena,
                             [[maybe_unused]] std::optional<EntityId> only) {
    const auto pointers = capnp::AnyStruct::Reader(kj::cp(root)).getPointerSection();
    if (static_cast<unsigned>(root.which()) != static_cast<unsigned>(kKindOf<R>) ||
        pointers.size() == 0) {
        throw Error("it holds records of another kind");
    }
    const auto list = structsOf(pointers[0]);
    if (list.size() > kMaxSliceRecords) {
        throw Error("it holds more records than a slice may");
    }
    std::vector<Batch> batches;
    std::vector<std::span<const Cost>> costs;
    if constexpr (IsBatch<R>) {
        batches = ColumnReader(sections, list.size(), check.rows(), kMaxSliceBytes)
                      .read(0, list.size(), only, arena);
    } else if constexpr (std::is_same_v<R, Packet>) {
        const VarintReader keys = sections.section();
        costs = readCosts(keys, sections.section(), list.size(), arena, kMaxSliceBytes);
    }

    const StructPlan& plan = planOfKind<R>();
    StructReader reader(arena, kMaxSliceBytes);
    std::vector<Record> records;
    records.reserve(list.size());
    DataWords words{};
    for (capnp::uint i = 0; i < list.size(); ++i) {
        const DataWords differences = loadWords(list[i]);
        for (std::size_t word = 0; word < plan.dataWords; ++word) {
            words[word] += unzigzag(differences[word]);
        }
        R record = reader.read<R>(words, plan, list[i]);
        if constexpr (IsBatch<R>) {
            record.rows = batches[i].rows;
            record.values = batches[i].values;
        } else if constexpr (std::is_same_v<R, Packet>) {
            record.costs = costs[i];
        }
        records.emplace_back(record);
    }
    return records;
}

} // namespace

std::vector<Record> readFormat1Chunk(VarintReader sections, RecordKind kind,
                                     const RecordCheck& check, Arena& arena,
                                     std::optional<EntityId> only) {
    std::vector<Record> records;
    unpack(
        sections.section().rest(), "its chunk", kMaxChunkBytes, [&](capnp::MessageReader& message) {
            const auto root = message.getRoot<stored::Records>();
            records = std::visit(
                [&]<class R>(const R&) { return readList<R>(root, sections, check, arena, only); },
                blankRecord(kind));
        });
    return records;
}

SliceSummary readFormat1Summary(std::span<const std::byte> message, Arena& arena) {
    static const StructPlan plan = [] {
        StructPlan made(capnp::Schema::from<stored::SliceSummary>());
        assert(agreesWith<SliceSummary>(made));
        return made;
    }();
    SliceSummary summary;
    unpack(message, "its summary", kFullSliceBytes, [&](capnp::MessageReader& reader) {
        const capnp::AnyStruct::Reader root(reader.getRoot<stored::SliceSummary>());
        summary =
            StructReader(arena, kFullSliceBytes).read<SliceSummary>(loadWords(root), plan, root);
    });
    return summary;
}

} // namespace syncscope::recorder
