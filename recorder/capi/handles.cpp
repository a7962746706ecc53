// Recorders, flight recorders, clips and folders behind their C handles.

#include "boundary.hpp"

#include <syncscope/recorder/flight_recorder.hpp>
#include <syncscope/recorder/recording_folder.hpp>

#include <deque>
#include <mutex>

using namespace syncscope;
using namespace syncscope::capi;
using namespace syncscope::recorder;

namespace {

std::filesystem::path pathOf(syncscope_text text) {
    const std::string utf8 = stringOf(text, "path");
    if (utf8.empty() || utf8.find('\0') != std::string::npos) {
        throw UsageError("the path is empty, or holds a NUL");
    }
    return pathOfUtf8(utf8);
}

QueueOptions queueOf(syncscope_queue_options given) {
    return {.bytes = given.bytes, .waitWhenFull = given.wait_when_full != 0};
}

FlightOptions flightOptionsOf(const syncscope_flight_options* pointer) {
    const auto given = sized(pointer, "syncscope_flight_options");
    FlightOptions options{.queue = queueOf(given.queue)};
    if (given.keep_us != 0) {
        options.keep = Micros(given.keep_us);
    }
    if (given.after_us.present != 0) {
        options.after = Micros(given.after_us.value);
    }
    if (given.memory_bytes != 0) {
        options.memoryBytes = given.memory_bytes;
    }
    if (given.clip_bytes != 0) {
        options.clipBytes = given.clip_bytes;
    }
    if (given.correction_threshold.present != 0) {
        options.correctionThreshold = given.correction_threshold.value;
    }
    if (given.correction_pause_us.present != 0) {
        options.correctionPause = Micros(given.correction_pause_us.value);
    }
    return options;
}

syncscope_status tellHealth(const RecorderStatus& status, syncscope_health* into) {
    const std::uint32_t size = required(into, "health").size;
    if (size < sizeof(size)) {
        throw UsageError("syncscope_health: set `size` to the struct's sizeof");
    }
    syncscope_health health{.size = size,
                            .failing = status.failing ? 1U : 0U,
                            .dropped_records = status.droppedRecords,
                            .bytes_written = status.bytesWritten};
    copyText(status.problem, health.problem);
    std::memcpy(into, &health, std::min<std::size_t>(size, sizeof(health)));
    return SYNCSCOPE_OK;
}

} // namespace

struct syncscope_recorder {
    explicit syncscope_recorder(std::unique_ptr<Recorder> opened)
        : recorder(std::move(opened)), path(utf8Of(recorder->path())) {}

    syncscope_tap* wrap(Tap& tap, const Description& description) {
        const std::scoped_lock lock(tapsMutex);
        return &taps.emplace_back(tap, description);
    }

    std::unique_ptr<Recorder> recorder;
    std::string path;
    std::mutex tapsMutex;
    std::deque<syncscope_tap> taps;
};

struct syncscope_flight {
    syncscope_flight(const SideInfo& info, const FlightOptions& options)
        : recorder(info, options), tap(recorder.tap(), info.description) {}

    FlightRecorder recorder;
    syncscope_tap tap;
};

struct syncscope_clip {
    Clip clip;
};

struct syncscope_folder {
    RecordingFolder folder;
};

syncscope_status syncscope_recorder_open(syncscope_text path,
                                         const syncscope_recorder_options* options,
                                         syncscope_recorder** recorder) {
    return guarded([&] {
        auto*& result = cleared(recorder, "recorder");
        const auto given = sized(options, "syncscope_recorder_options");
        result = new syncscope_recorder(std::make_unique<Recorder>(
            pathOf(path),
            RecorderOptions{.overwrite = given.overwrite != 0, .queue = queueOf(given.queue)}));
        return SYNCSCOPE_OK;
    });
}

syncscope_status syncscope_recorder_add_side(syncscope_recorder* recorder,
                                             const syncscope_side_info* info, syncscope_tap** tap) {
    return guarded([&] {
        auto*& result = cleared(tap, "tap");
        syncscope_recorder& handle = required(recorder, "recorder");
        const SideInfo side = sideInfoOf(info);
        result = handle.wrap(handle.recorder->addSide(side), side.description);
        return SYNCSCOPE_OK;
    });
}

syncscope_status syncscope_recorder_health(const syncscope_recorder* recorder,
                                           syncscope_health* health) {
    return guarded(
        [&] { return tellHealth(required(recorder, "recorder").recorder->status(), health); });
}

const char* syncscope_recorder_path(const syncscope_recorder* recorder) {
    return recorder == nullptr ? "" : recorder->path.c_str();
}

syncscope_status syncscope_recorder_finish(syncscope_recorder* recorder) {
    return guarded([&]() -> syncscope_status {
        const RecorderStatus status = required(recorder, "recorder").recorder->finish();
        return status.failing ? fail(SYNCSCOPE_FAILED, status.problem) : SYNCSCOPE_OK;
    });
}

void syncscope_recorder_close(syncscope_recorder* recorder) {
    delete recorder;
}

syncscope_status syncscope_flight_open(const syncscope_side_info* info,
                                       const syncscope_flight_options* options,
                                       syncscope_flight** flight, syncscope_tap** tap) {
    return guarded([&] {
        auto*& result = cleared(flight, "flight");
        auto*& resultTap = cleared(tap, "tap");
        result = new syncscope_flight(sideInfoOf(info), flightOptionsOf(options));
        resultTap = &result->tap;
        return SYNCSCOPE_OK;
    });
}

syncscope_status syncscope_flight_take_mark(syncscope_flight* flight, syncscope_mark* mark) {
    return guarded([&] {
        syncscope_mark& result = required(mark, "mark");
        const std::optional<Mark> taken = required(flight, "flight").recorder.takeCorrectionMark();
        if (!taken) {
            return SYNCSCOPE_EMPTY;
        }
        result = {.time_us = taken->time.time_since_epoch().count(),
                  .client = {taken->client.value, taken->client != kNoClient ? 1 : 0},
                  .tick = {taken->tick.value_or(Tick()).value, taken->tick ? 1 : 0},
                  .source = static_cast<std::uint32_t>(taken->source),
                  .text = {taken->text.data(), taken->text.size()}};
        return SYNCSCOPE_OK;
    });
}

syncscope_status syncscope_flight_take_clip(syncscope_flight* flight, syncscope_clip** clip) {
    return guarded([&] {
        auto*& result = cleared(clip, "clip");
        std::optional<Clip> taken = required(flight, "flight").recorder.takeClip();
        if (!taken) {
            return SYNCSCOPE_EMPTY;
        }
        result = new syncscope_clip{std::move(*taken)};
        return SYNCSCOPE_OK;
    });
}

syncscope_status syncscope_flight_health(const syncscope_flight* flight, syncscope_health* health) {
    return guarded(
        [&] { return tellHealth(required(flight, "flight").recorder.status(), health); });
}

syncscope_status syncscope_flight_finish(syncscope_flight* flight) {
    return guarded([&]() -> syncscope_status {
        required(flight, "flight").recorder.finish();
        return flight->tap.owner.isThisOne() ? SYNCSCOPE_OK
                                             : fail(SYNCSCOPE_FAILED, kForkedProblem);
    });
}

void syncscope_flight_close(syncscope_flight* flight) {
    delete flight;
}

const void* syncscope_clip_data(const syncscope_clip* clip) {
    return clip == nullptr ? nullptr : clip->clip.bytes.data();
}

size_t syncscope_clip_size(const syncscope_clip* clip) {
    return clip == nullptr ? 0 : clip->clip.bytes.size();
}

void syncscope_clip_free(syncscope_clip* clip) {
    delete clip;
}

syncscope_status syncscope_folder_open(syncscope_text path, const syncscope_folder_options* options,
                                       syncscope_folder** folder) {
    return guarded([&] {
        auto*& result = cleared(folder, "folder");
        const auto given = sized(options, "syncscope_folder_options");
        result = new syncscope_folder{
            RecordingFolder(pathOf(path), {.quotaBytes = given.quota_bytes,
                                           .deleteOldest = given.delete_oldest != 0,
                                           .queue = queueOf(given.queue)})};
        return SYNCSCOPE_OK;
    });
}

syncscope_status syncscope_folder_record(syncscope_folder* folder, const syncscope_side_info* info,
                                         syncscope_recorder** recorder, syncscope_tap** tap) {
    return guarded([&] {
        auto*& result = cleared(recorder, "recorder");
        auto*& resultTap = cleared(tap, "tap");
        const SideInfo side = sideInfoOf(info);
        RecordingFolder::Started started = required(folder, "folder").folder.record(side);
        auto handle = std::make_unique<syncscope_recorder>(std::move(started.recorder));
        resultTap = handle->wrap(*started.tap, side.description);
        result = handle.release();
        return SYNCSCOPE_OK;
    });
}

syncscope_status syncscope_folder_store(syncscope_folder* folder, const void* clip,
                                        size_t clip_size, const syncscope_clip_sender* sender,
                                        char* path, size_t path_capacity) {
    return guarded([&] {
        const auto bytes = arrayOf(static_cast<const std::byte*>(clip), clip_size, "clip");
        std::string matchId;
        std::optional<ClipSender> from;
        if (sender != nullptr) {
            matchId = stringOf(sender->match_id, "match_id");
            from = ClipSender{.matchId = matchId, .client = {sender->client}};
        }
        const std::filesystem::path file = required(folder, "folder").folder.store(bytes, from);
        copyText(utf8Of(file), {path, path == nullptr ? 0 : path_capacity});
        return SYNCSCOPE_OK;
    });
}

void syncscope_folder_close(syncscope_folder* folder) {
    delete folder;
}
