#pragma once

// One description for sides that describe their game differently, as an old client and a new
// server do. Kinds, types and fields are matched by name.

#include <syncscope/schema/side.hpp>

namespace syncscope::recorder {

/// The one kind of a table or a log that names none. It fits any kind of another side.
inline constexpr std::string_view kUnnamedKind = "entity";
/// A side that was imported from a table has this setting. Its enums are numbered by the alphabet,
/// not by the game, and its tick rate may be an estimate.
inline constexpr const char* kImportedFromSetting = "syncscope.imported_from";

/// Where the fields of one of a side's layouts are in the unified description.
struct LayoutFit {
    struct Place {
        std::size_t field = 0;
        std::size_t element = 0;             ///< A table has a column for each element of an array.
        std::vector<std::size_t> enumerants; ///< Each one's number there, if both are enums.
    };

    std::size_t from = 0; ///< The layout's index on the side, and in the unified description.
    std::size_t to = 0;
    std::vector<Place> fields;
};

/// Each list has a fit for each of the side's layouts, in their order.
struct SideFit {
    std::vector<LayoutFit>
        kinds; ///< For an unnamed kind, then one for each kind that it stands for.
    std::vector<LayoutFit> intents;
    std::vector<LayoutFit> events;
};

bool hasUnnamedKind(const Description& description);

/// Starts as the first side's description, and only grows: earlier fits stay valid.
class UnifiedDescription {
public:
    /// `standsFor` names the kinds that the entities of the side's unnamed kind have on another
    /// side. Throws an Error that names the field or the rate that conflicts.
    SideFit add(const SideInfo& side, std::span<const std::string> standsFor = {});

    [[nodiscard]] const Description& get() const { return game_; }

private:
    void addTickRate(const SideInfo& side);
    LayoutFit addLayout(std::vector<Layout>& known, std::string_view name, const Layout& layout,
                        std::size_t index) const;
    void addField(Field& known, const Field& field, LayoutFit::Place& place) const;
    void addEnumerants(Field& known, const Field& field, LayoutFit::Place& place) const;

    Description game_;
    bool started_ = false;
    bool rateIsSure_ = false;
    bool firstIsTable_ = false;
    bool addingTable_ = false;
};

} // namespace syncscope::recorder
