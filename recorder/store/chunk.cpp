#include "store/chunk.hpp"

#include "store/costs.hpp"
#include "store/struct_codec.hpp"

#include <syncscope/schema/record_log.hpp>
#include <syncscope/schema/records.capnp.h>

#include <utility>

namespace syncscope::recorder {
namespace {

/// Stored, a list of small structs can take twice its size in memory.
constexpr std::size_t kMaxMessageBytes = 2 * kMaxSliceBytes;
/// No writer has counted a record as less than this towards a full slice.
constexpr std::size_t kLeastRecordBytes = 128;
static_assert(sizeof(Record) >= kLeastRecordBytes);
constexpr std::size_t kMaxChunkRecords = kFullSliceBytes / kLeastRecordBytes + 2;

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

/// Records in one group change slowly from one to the next.
template <class R>
std::uint64_t groupOf([[maybe_unused]] const R& record) {
    if constexpr (requires { record.direction; }) {
        return std::uint64_t{record.client.value} * 2 + static_cast<unsigned>(record.direction);
    } else if constexpr (requires { record.client; } && !IsBatch<R>) {
        return record.client.value;
    } else {
        return 0;
    }
}

/// Returns the packets' costs, which it leaves out.
template <class R>
std::vector<std::span<const Cost>> writeList(std::vector<const Record*>& records,
                                             stored::Records::Builder root) {
    std::ranges::stable_sort(records, {},
                             [](const Record* each) { return groupOf(std::get<R>(*each)); });

    // The union's discriminant is the root's first field of data, and its list the first pointer.
    const StructPlan& plan = planOfKind<R>();
    capnp::AnyStruct::Builder any(kj::cp(root));
    storeWords({static_cast<std::uint64_t>(kKindOf<R>)}, any);
    auto list = any.getPointerSection()[0].initAsListOfAnyStruct(
        plan.dataWords, plan.pointers, static_cast<capnp::uint>(records.size()));

    std::vector<std::span<const Cost>> costs;
    DataWords before{};
    for (capnp::uint i = 0; i < list.size(); ++i) {
        R record = std::get<R>(*records[i]);
        if constexpr (std::is_same_v<R, Packet>) {
            costs.push_back(std::exchange(record.costs, {}));
        }
        DataWords words = writeStruct(record, plan, list[i]);
        for (std::size_t word = 0; word < plan.dataWords; ++word) {
            words[word] = zigzag(words[word] - std::exchange(before[word], words[word]));
        }
        storeWords(words, list[i]);
    }
    return costs;
}

template <class R>
std::vector<Record> readList(stored::Records::Reader root, VarintReader& sections,
                             const RecordCheck& check, Arena& arena) {
    const auto pointers = capnp::AnyStruct::Reader(kj::cp(root)).getPointerSection();
    if (static_cast<unsigned>(root.which()) != static_cast<unsigned>(kKindOf<R>) ||
        pointers.size() == 0) {
        throw Error("it holds records of another kind");
    }
    const auto list = structsOf(pointers[0]);
    if (list.size() > kMaxChunkRecords) {
        throw Error("it holds more records than a slice may");
    }
    std::vector<Batch> batches;
    std::vector<std::span<const Cost>> costs;
    if constexpr (IsBatch<R>) {
        batches = readColumns(sections, list.size(), check.rows(), arena, kMaxSliceBytes);
    } else if constexpr (std::is_same_v<R, Packet>) {
        costs = readCosts(sections, list.size(), arena, kMaxSliceBytes);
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

Bytes encodeChunk(std::vector<const Record*> records, const ColumnWriter& columns,
                  const RecordCheck& check) {
    std::size_t bytes = 0;
    for (const Record* record : records) {
        bytes += kindOf(*record) == RecordKind::Packet ? sizeof(Packet) : sizeOf(*record);
    }
    // A first segment that is large enough spares the message far pointers.
    capnp::MallocMessageBuilder message(static_cast<capnp::uint>(16 + bytes / sizeof(capnp::word)));
    auto root = message.initRoot<stored::Records>();
    Sections sections;
    std::visit(
        [&]<class R>(const R&) {
            const auto costs = writeList<R>(records, root);
            sections.push_back(pack(message));
            if constexpr (IsBatch<R>) {
                columns.appendTo(sections, check.rows(),
                                 std::is_same_v<R, Frame> ? Precision::AtStep : Precision::Exact);
            } else if constexpr (std::is_same_v<R, Packet>) {
                appendCosts(sections, costs);
            }
        },
        *records.front());
    return compress(sections);
}

std::vector<Record> decodeChunk(std::span<const std::byte> chunk, RecordKind kind,
                                const RecordCheck& check, Arena& arena) {
    const Bytes content = decompress(chunk, "its chunk", kMaxMessageBytes);
    VarintReader sections(content);
    std::vector<Record> records;
    unpack(sections.section().rest(), "its chunk", kMaxMessageBytes,
           [&](capnp::MessageReader& message) {
               const auto root = message.getRoot<stored::Records>();
               records = std::visit(
                   [&]<class R>(const R&) { return readList<R>(root, sections, check, arena); },
                   blankRecord(kind));
           });

    std::vector<std::pair<std::uint64_t, const Record*>> ordered;
    ordered.reserve(records.size());
    for (const Record& record : records) {
        if (const std::string fault = check.faultOf(record); !fault.empty()) {
            throw Error("it holds " + fault);
        }
        ordered.emplace_back(orderOf(record), &record);
    }
    if (std::ranges::is_sorted(ordered)) {
        return records;
    }
    std::ranges::sort(ordered);
    std::vector<Record> sorted;
    sorted.reserve(records.size());
    for (const auto& [order, record] : ordered) {
        sorted.push_back(*record);
    }
    return sorted;
}

} // namespace syncscope::recorder
