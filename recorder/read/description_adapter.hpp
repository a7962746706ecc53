#pragma once

#include "read/record_adapter.hpp"
#include "store/unified_description.hpp"

namespace syncscope::recorder {

/// Reads a side's records as those of its match's unified description.
class DescriptionAdapter final : public RecordAdapter {
public:
    /// `fitOfEntity` holds indices into `fit.kinds`, for where a record does not tell the kind.
    /// `keepsHashes` says whether the side's view hashes can be held against the server's.
    DescriptionAdapter(const Description& own, const Description& unified, const SideFit& fit,
                       std::map<EntityId, std::size_t> fitOfEntity, bool keepsHashes);

    [[nodiscard]] bool changesRecords() const { return changes_; }

    void adapt(Record& record, Arena& arena) const override;
    void adapt(SliceSummary& /*summary*/, Arena& /*arena*/) const override {}
    [[nodiscard]] std::uint64_t signature(const SliceSummary& /*slice*/) const override {
        return signature_;
    }

private:
    struct SlotMap {
        std::uint16_t to = 0;
        FieldType ownType = FieldType::Real;
        FieldType type = FieldType::Real;
        double scale = 1;               ///< From one angle's unit to another's.
        std::vector<Value> ofEnumerant; ///< Empty unless the side's field is an enum.

        [[nodiscard]] Value converted(Value value) const;
    };

    struct LayoutMap {
        std::uint16_t to = 0;
        std::size_t width = 0;
        std::vector<std::uint16_t> fields;
        std::vector<SlotMap> slots;

        void convert(std::span<const Value> values, std::span<Value> into) const;
    };

    LayoutMap mapOf(const Layout& own, const Layout& unified, const LayoutFit& fit);
    /// Null for a kind that the side does not describe.
    [[nodiscard]] const LayoutMap* kindMap(EntityId entity, std::uint16_t kind) const;
    static void adaptRow(const LayoutMap* map, std::uint16_t& type, std::span<const Value>& values,
                         Arena& arena);

    template <class R>
    void change(R& record, Arena& arena) const;
    void change(Packet& packet, Arena& arena) const;
    void change(Intent& intent, Arena& arena) const;
    void change(Event& event, Arena& arena) const;
    void change(Rewind& rewind, Arena& arena) const;
    void change(Reconcile& reconcile, Arena& arena) const;
    void change(Influence& influence, Arena& arena) const;
    void change(Snapshot& snapshot, Arena& arena) const;

    std::vector<LayoutMap> kinds_;
    std::vector<LayoutMap> intents_;
    std::vector<LayoutMap> events_;
    std::map<EntityId, std::size_t> fitOfEntity_;
    bool kindsGoByEntity_;
    bool keepsHashes_;
    bool changes_;
    std::uint64_t signature_ = 0;
};

} // namespace syncscope::recorder
