#include "fleet/collect/sender.hpp"

#include "fleet/collect/unpack.hpp"
#include "store/draft_file.hpp"
#include "text/byte_source.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <thread>

namespace syncscope::recorder::collect {
namespace {

constexpr std::chrono::milliseconds kFollowPeriod{200};
constexpr std::chrono::milliseconds kFolderPeriod{500};

/// Changes whenever a recording does.
using FileStamp = std::pair<std::optional<FileState>, std::optional<FileState>>;

FileStamp stampOf(const std::filesystem::path& file) {
    return {stateOf(file), stateOf(companionOf(file, "-wal"))};
}

/// One file on its way.
class Transfer {
public:
    enum class Step : std::uint8_t { Sent, Waiting, Done };

    Transfer(std::filesystem::path file, bool follow) : result{std::move(file)}, follow_(follow) {}

    /// Makes one request at most.
    Step advance(Uplink& uplink) {
        try {
            return source_ ? shipNext(uplink) : start(uplink);
        } catch (const UplinkLost&) {
            throw;
        } catch (const Refusal& refusal) {
            result.error = fmt::format("{}: refused: {}", result.file.string(), refusal.what());
        } catch (const Error& error) {
            // It may be arriving, or its recorder may be finishing it.
            if (follow_ && looksLive(result.file) && stateOf(result.file)) {
                return Step::Waiting;
            }
            result.error = error.what();
        }
        return Step::Done;
    }

    SentFile result;
    FileStamp stamp; ///< From before the last reading.

private:
    Step start(Uplink& uplink) {
        const std::filesystem::path& file = result.file;
        stamp = stampOf(file);
        if (!std::filesystem::is_regular_file(file)) {
            throw Error(file.string() + (stamp.first ? ": it is no regular file"
                                                     : ": there is no such file or folder"));
        }
        if (formOf(file) == FileForm::Database) {
            source_.emplace(file, false);
            return shipNext(uplink);
        }
        if (follow_ && looksLive(file)) {
            return Step::Waiting;
        }
        result.receipt = uplink.upload(file);
        return Step::Done;
    }

    Step shipNext(Uplink& uplink) {
        const std::filesystem::path& file = result.file;
        const FileStamp now = stampOf(file);
        // A recording that is copied or synced here has no recorder's lock.
        const bool mayGrow = follow_ && (looksLive(file) || isBeingRecorded(file));
        // A commit changes the log before readers see it, so an unchanged file is still read now
        // and then.
        constexpr int kMostSkips = 10;
        if (caughtUp_ && mayGrow && now == stamp && ++skips_ <= kMostSkips) {
            return Step::Waiting;
        }
        skips_ = 0;
        stamp = now;
        Shipment shipment = readShipment(*source_, after_, kShipmentBytes);
        const bool isOpen = shipment.reach == Shipment::Reach::Latest;
        if (isOpen && mayGrow && shipment.slices.empty() && (caughtUp_ || shipment.after == 0)) {
            caughtUp_ = true;
            return Step::Waiting;
        }
        caughtUp_ = false;
        shipment.copy = copy_;
        const bool gainedBefore = result.receipt.gained;
        try {
            result.receipt = uplink.ship(shipment);
        } catch (const Refusal& refusal) {
            if (refusal.status != Status::OtherRecording || copy_ == kMostCopies) {
                throw;
            }
            ++copy_;
            after_ = 0;
            return Step::Sent;
        }
        result.receipt.gained = result.receipt.gained || gainedBefore;
        after_ = result.receipt.slices;
        if (after_ < shipment.last() || shipment.reach == Shipment::Reach::Partway) {
            return Step::Sent;
        }
        caughtUp_ = true;
        return isOpen && mayGrow ? Step::Waiting : Step::Done;
    }

    const bool follow_;
    std::optional<FileSource> source_;
    std::uint64_t copy_ = 0;
    std::int64_t after_ = 0;
    bool caughtUp_ = false;
    int skips_ = 0;
};

std::vector<std::filesystem::path> filesBelow(const std::filesystem::path& folder, bool withLogs) {
    std::vector<std::filesystem::path> files;
    std::error_code failure;
    for (std::filesystem::recursive_directory_iterator
             each(folder, std::filesystem::directory_options::skip_permission_denied, failure),
         end;
         !failure && each != end; each.increment(failure)) {
        const std::string type = lowerCase(withoutCompressionSuffix(*each).extension().string());
        if (std::error_code gone; each->path().filename().string().starts_with('.')) {
            each.disable_recursion_pending();
        } else if ((type == kExtension || (withLogs && (type == ".jsonl" || type == ".ndjson"))) &&
                   each->is_regular_file(gone)) {
            files.push_back(*each);
        }
    }
    std::ranges::sort(files);
    return files;
}

/// The files that are on their way. Each gets a request in turn, so that none waits for a long one.
class Outbox {
public:
    Outbox(const SendOptions& options, const std::function<void(const SentFile&)>& done)
        : uplink_(options), follow_(options.follow), done_(done) {}

    /// Unless it is on its way, or was sent as it is.
    void add(const std::filesystem::path& file) {
        const auto sent = sent_.find(file);
        if (sent == sent_.end() || sent->second != stampOf(file)) {
            active_.try_emplace(file, file, follow_);
        }
    }

    /// Returns whether the folder has any file to send.
    bool addBelow(const std::filesystem::path& folder) {
        const std::vector<std::filesystem::path> files = filesBelow(folder, !follow_);
        std::ranges::for_each(files, [&](const std::filesystem::path& file) { add(file); });
        return !files.empty();
    }

    /// Returns whether there is more to send at once.
    bool advance() {
        bool busy = false;
        for (auto each = active_.begin(); each != active_.end();) {
            Transfer& transfer = each->second;
            const Transfer::Step step = transfer.advance(uplink_);
            busy = busy || step == Transfer::Step::Sent;
            if (step == Transfer::Step::Done) {
                sent_[each->first] = transfer.stamp;
                done_(transfer.result);
            }
            each = step == Transfer::Step::Done ? active_.erase(each) : std::next(each);
        }
        return busy;
    }

    void forgetDeleted() {
        std::erase_if(sent_, [](const auto& each) { return !stateOf(each.first); });
    }

    [[nodiscard]] bool empty() const { return active_.empty(); }

private:
    Uplink uplink_;
    const bool follow_;
    const std::function<void(const SentFile&)>& done_;
    std::map<std::filesystem::path, Transfer> active_;
    std::map<std::filesystem::path, FileStamp> sent_;
};

} // namespace

void sendFiles(std::span<const std::filesystem::path> inputs, const SendOptions& options,
               const std::function<void(const SentFile&)>& done) {
    Outbox outbox(options, done);
    std::vector<std::filesystem::path> watched; // Folders, and what is not there yet.
    for (const std::filesystem::path& input : inputs) {
        std::error_code unknown;
        const bool isFolder = std::filesystem::is_directory(input, unknown);
        if (options.follow && (isFolder || !stateOf(input))) {
            watched.push_back(input);
            options.tell(input.string() + (isFolder ? ": watching the folder until interrupted"
                                                    : ": waiting for it to appear"));
        } else if (!isFolder) {
            outbox.add(input);
        } else if (!outbox.addBelow(input)) {
            done({.file = input,
                  .error = input.string() + ": the folder has no .syncdb or .jsonl file"});
        }
    }
    const auto isDone = [&] { return outbox.empty() && watched.empty(); };
    for (std::chrono::steady_clock::time_point nextLook; !isDone();) {
        if (const auto now = std::chrono::steady_clock::now(); now >= nextLook) {
            outbox.forgetDeleted();
            std::erase_if(watched, [&](const std::filesystem::path& path) {
                std::error_code unknown;
                const bool isFile = std::filesystem::is_regular_file(path, unknown);
                isFile ? outbox.add(path) : void(outbox.addBelow(path));
                return isFile;
            });
            nextLook = now + kFolderPeriod + 10 * (std::chrono::steady_clock::now() - now);
        }
        if (!outbox.advance() && !isDone()) {
            std::this_thread::sleep_for(kFollowPeriod);
        }
    }
}

} // namespace syncscope::recorder::collect
