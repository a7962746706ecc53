// A game that records through the DLL, as the lines of its standard input tell it to. It is built
// from the zip alone and has no manifest, so its code page is not UTF-8, as in most games.

#include <syncscope/syncscope.h>

#include <filesystem>
#include <iostream>
#include <string>
#include <thread>

namespace {

using namespace std::chrono_literals;

syncscope_text textOf(const std::string& text) {
    return {text.data(), text.size()};
}

/// One ship, which is at x = tick / 10. A tick takes 20 ms.
class Game {
public:
    Game() = default;
    Game(const Game&) = delete;
    Game& operator=(const Game&) = delete;
    ~Game() {
        syncscope_recorder_close(recorder_);
        syncscope_flight_close(flight_);
        syncscope_folder_close(folder_);
    }

    syncscope_status obey(const std::string& command, const std::string& argument) {
        const syncscope_side_info side = sideOf(argument);
        if (command == "open" || command == "overwrite") {
            return open(argument, command == "overwrite");
        }
        if (command == "folder") {
            const syncscope_folder_options options{
                .size = sizeof options, .delete_oldest = 1, .quota_bytes = 10'000'000};
            return syncscope_folder_open(textOf(argument), &options, &folder_);
        }
        if (command == "record") {
            return syncscope_folder_record(folder_, &side, &recorder_, &tap_);
        }
        if (command == "flight") {
            return syncscope_flight_open(&side, nullptr, &flight_, &tap_);
        }
        if (command == "play" || command == "play-until") {
            return play(command == "play" ? std::stoll(argument) : 0, argument);
        }
        return command == "clip" ? storeClip() : syncscope_recorder_finish(recorder_);
    }

private:
    [[nodiscard]] syncscope_side_info sideOf(const std::string& match) const {
        return {.size = sizeof(syncscope_side_info),
                .supplies = SYNCSCOPE_KIND_SERVER_STATE | SYNCSCOPE_KIND_MARK,
                .match_id = textOf(match),
                .description = &description_};
    }

    syncscope_status open(const std::string& path, bool overwrite) {
        const syncscope_recorder_options options{.size = sizeof options, .overwrite = overwrite};
        const std::string match = "ships";
        const syncscope_side_info side = sideOf(match);
        const syncscope_status status = syncscope_recorder_open(textOf(path), &options, &recorder_);
        return status != SYNCSCOPE_OK ? status
                                      : syncscope_recorder_add_side(recorder_, &side, &tap_);
    }

    /// So many ticks at once, or with 0 in real time until a file exists.
    syncscope_status play(std::int64_t ticks, const std::string& file) {
        for (const std::int64_t last = tick_ + ticks;
             ticks > 0 ? tick_ < last : !std::filesystem::exists(file);) {
            ++tick_;
            const syncscope_row row{.id = 1};
            const syncscope_value x{.real = static_cast<double>(tick_) / 10};
            const syncscope_server_state state{tick_ * 20'000, tick_, {&row, 1, {&x, 1}}};
            if (const syncscope_status status = syncscope_record_server_state(tap_, &state)) {
                return status;
            }
            if (ticks == 0) {
                std::this_thread::sleep_for(20ms);
            }
        }
        return SYNCSCOPE_OK;
    }

    syncscope_status storeClip() {
        const syncscope_mark mark{.time_us = tick_ * 20'000};
        syncscope_record_mark(tap_, &mark);
        syncscope_flight_finish(flight_);
        syncscope_clip* clip = nullptr;
        syncscope_flight_take_clip(flight_, &clip);
        const syncscope_status status = syncscope_folder_store(
            folder_, syncscope_clip_data(clip), syncscope_clip_size(clip), nullptr, nullptr, 0);
        syncscope_clip_free(clip);
        return status;
    }

    syncscope_field field_{.name = syncscope_text_of("x"), .step = 0.1};
    syncscope_layout ship_{syncscope_text_of("ship"), &field_, 1};
    syncscope_description description_{
        .size = sizeof description_, .tick_rate = 50, .kinds = &ship_, .kind_count = 1};
    syncscope_recorder* recorder_ = nullptr;
    syncscope_flight* flight_ = nullptr;
    syncscope_folder* folder_ = nullptr;
    syncscope_tap* tap_ = nullptr;
    std::int64_t tick_ = 0;
};

} // namespace

int main() {
    Game game;
    for (std::string line; std::getline(std::cin, line);) {
        const std::string command = line.substr(0, line.find(' '));
        if (game.obey(command, line.substr(line.find(' ') + 1)) != SYNCSCOPE_OK) {
            std::cerr << syncscope_last_error() << '\n';
            return 1;
        }
        std::cout << "did " << command << std::endl;
    }
}
