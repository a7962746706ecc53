#include "state/folder_watch.hpp"

#include <QDir>

namespace syncscope::inspector {
namespace {

constexpr int kWatchRetries = 5;

} // namespace

FolderWatch::FolderWatch(Session& session, Loader& loader, std::function<void(const Files&)> open)
    : session_(session), loader_(loader), open_(std::move(open)) {
    timer_.setInterval(std::chrono::seconds(1));
    QObject::connect(&timer_, &QTimer::timeout, &timer_, [this] { poll(); });
}

void FolderWatch::start(const QString& folder) {
    stop();
    folder_ = QDir(folder).absolutePath();
    timer_.start();
    poll();
}

void FolderWatch::stop() {
    timer_.stop();
    job_ = {};
    folder_.clear();
    waiting_.clear();
    listing_ = {};
    passed_.clear();
    shown_.clear();
}

/// A game that records under one name replaces its file, so the newest is always read again.
FolderWatch::Listing FolderWatch::list(const QString& folder, const Listing& before) {
    Listing listing;
    if (!QDir(folder).isReadable()) {
        listing.problem = "The folder cannot be read.";
    }
    for (const QFileInfo& entry :
         QDir(folder).entryInfoList({"*.syncdb"}, QDir::Files | QDir::CaseSensitive, QDir::Time)) {
        const std::array file{entry.filesystemFilePath()};
        if (const auto known = before.matchOf.find(file[0]);
            known != before.matchOf.end() && !listing.newestFirst.empty()) {
            listing.matchOf.insert(*known);
        } else if (const recorder::Grouping read = recorder::groupByMatch(file);
                   !read.matches.empty()) {
            listing.matchOf[file[0]] = read.matches[0].matchId;
        } else {
            listing.problem = "Not readable as yet: " + plainText(read.unreadable.at(0));
            continue;
        }
        listing.newestFirst.push_back(file[0]);
    }
    return listing;
}

void FolderWatch::poll() {
    if (job_.running()) {
        return;
    }
    job_ = session_.jobs().start(
        {},
        [this, folder = folder_, before = listing_](const recorder::Progress&) -> Jobs::Finish {
            return [this, listing = list(folder, before)] {
                listing_ = listing;
                act();
            };
        },
        [](const QString&) {}); // A file went while it was listed; the next poll will do.
}

FolderWatch::Files FolderWatch::filesOf(const std::string& matchId) const {
    Files files;
    for (const auto& [file, id] : listing_.matchOf) {
        if (id == matchId) {
            files.push_back(file);
        }
    }
    return files;
}

void FolderWatch::act() {
    waiting_.clear();
    if (shown_.empty() && listing_.newestFirst.empty()) {
        waiting_ = "Waiting for a recording (.syncdb) in " + plainText(folder_.toStdString()) +
                   ". " + listing_.problem;
        return;
    }
    if (loader_.opening()) {
        return;
    }
    const auto fresh = std::ranges::find_if(listing_.newestFirst, [&](const auto& file) {
        return !passed_.contains(listing_.matchOf.at(file));
    });
    if (fresh != listing_.newestFirst.end() && (shown_.empty() || !loader_.live())) {
        for (const auto& [file, id] : listing_.matchOf) {
            passed_.insert(id);
        }
        shown_ = listing_.matchOf.at(*fresh);
        retriesLeft_ = kWatchRetries;
        open_(shownFiles_ = filesOf(shown_));
        return;
    }
    const Files files = filesOf(shown_);
    const bool more = !std::ranges::includes(std::exchange(shownFiles_, files), files);
    if (session_.isOpen() && session_.match().id() == shown_) {
        if (more) {
            loader_.extend(files);
        }
    } else if (!files.empty() && (more || retriesLeft_ > 0)) {
        --retriesLeft_;
        open_(files);
    }
}

} // namespace syncscope::inspector
