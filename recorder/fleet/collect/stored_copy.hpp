#pragma once

#include "fleet/collect/delivery.hpp"

namespace syncscope::recorder {
class Tables;
}

namespace syncscope::recorder::collect {

/// Called with the bytes that a file is about to have. It throws a Refusal if they are too many.
using RoomCheck = std::function<void(std::uint64_t bytes)>;

/// The collector's copy of a recording, open for writing. It is made by the recorder's own code,
/// so it has none of a stranger's tables. Readers may follow it, and a crash at any moment leaves
/// all that was committed. One thread uses it at a time.
class StoredCopy {
public:
    /// Makes a file of a delivery that starts at the first slice. Throws, and leaves the file in
    /// any state, if it cannot.
    static void create(const std::filesystem::path& file, Delivery& delivery,
                       const RoomCheck& checkRoom);

    explicit StoredCopy(std::filesystem::path file);
    StoredCopy(const StoredCopy&) = delete;
    StoredCopy& operator=(const StoredCopy&) = delete;
    ~StoredCopy();

    /// How many the process has.
    static unsigned open();

    [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
    [[nodiscard]] std::int64_t slices() const { return slices_; }
    [[nodiscard]] bool finished() const { return finished_; }

    /// Whether a delivery that starts within these slices, or right after, is of this recording.
    [[nodiscard]] bool isSameAs(const Delivery& delivery);

    /// Commits what is new in such a delivery, and returns whether anything was. After it has
    /// thrown, this object must go.
    bool append(Delivery& delivery, const RoomCheck& checkRoom);

private:
    struct NewFile {};
    StoredCopy(std::filesystem::path file, NewFile);

    void write(Delivery& delivery, const RoomCheck& checkRoom);
    void writeEnd(const Shipment& shipment);
    void leaveLogMode();

    const std::filesystem::path file_;
    Database database_;
    std::unique_ptr<Tables> tables_; ///< From the first write on.
    std::vector<Piece> pieces_;
    std::int64_t slices_ = 0;
    bool finished_ = false;
    Delivery::History history_;
};

} // namespace syncscope::recorder::collect
