#pragma once

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/record_log.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace syncscope::recorder {

/// What to do about a part of a file that cannot be read.
enum class OnDamage : std::uint8_t {
    Refuse, ///< Throw an Error.
    Skip,   ///< Leave it out, and note it among the problems.
};

/// A slice of a file.
struct StoredSlice {
    std::int64_t id = 0;
    std::size_t piece = 0;
    SliceSummary summary;
    /// Unreadable slices lie between this one and its piece's last, so records may be missing.
    bool followsDamage = false;
};

/// One file as it was when opened, piece by piece: for tools that convert. Analysis and views
/// use Match. It never changes the file. Copies are cheap, and any thread may read.
class RecordingFile {
public:
    /// Throws an Error for a file that is missing, foreign, damaged or of a newer format.
    static RecordingFile open(const std::filesystem::path& file,
                              OnDamage onDamage = OnDamage::Refuse);

    /// The same file with what its writer has added since.
    [[nodiscard]] RecordingFile reopened() const;

    [[nodiscard]] const std::filesystem::path& path() const;
    [[nodiscard]] int formatVersion() const;
    [[nodiscard]] const std::vector<Piece>& pieces() const;
    /// In the order written, which for each piece is the order of its records.
    [[nodiscard]] const std::vector<StoredSlice>& slices() const;
    /// Its writer finished it, so it will not grow.
    [[nodiscard]] bool finished() const;
    /// What OnDamage::Skip left out on opening.
    [[nodiscard]] const std::vector<std::string>& problems() const;

    /// A slice's records of the given kinds, in order. Throws an Error if they are damaged.
    [[nodiscard]] RecordLog read(const StoredSlice& slice,
                                 RecordSet kinds = RecordSet::all()) const;

    /// Calls `visit` with each of a slice's records of one kind; they borrow from `arena`.
    void read(const StoredSlice& slice, RecordKind kind, Arena& arena,
              const std::function<void(const Record&)>& visit) const;
    /// The same. With `only`, state records and frames have just that entity's rows. With
    /// kNoEntity they have none, and packets may lack their costs.
    void read(const StoredSlice& slice, RecordKind kind, std::optional<EntityId> only, Arena& arena,
              const std::function<void(const Record&)>& visit) const;

private:
    struct Impl;
    explicit RecordingFile(std::shared_ptr<const Impl> impl);
    std::shared_ptr<const Impl> impl_;
};

/// The given files, and the recordings directly in the given folders, each once. Throws an Error
/// for a path that does not exist, or a folder without recordings.
std::vector<std::filesystem::path> findRecordings(std::span<const std::filesystem::path> inputs);

struct MatchFiles {
    std::string matchId;
    std::vector<std::filesystem::path> files;
};

struct Grouping {
    std::vector<MatchFiles> matches;
    std::vector<std::string> unreadable; ///< An error message for each such file.
};

/// Sorts findRecordings() by match, reading only the files' headers.
Grouping groupByMatch(std::span<const std::filesystem::path> inputs);

} // namespace syncscope::recorder
