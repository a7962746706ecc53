#include "styles_cases.hpp"

#include <syncscope/netcore/sim/random.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/output_file.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace syncscope::bench {
namespace {

/// The enumerant that an option names, or else all.
template <class Enum>
std::vector<Enum> chosenBy(const Arguments& arguments, const std::string& option,
                           std::span<const std::string_view> names) {
    const auto given = arguments.text(option);
    std::vector<Enum> chosen;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (!given || names[index] == *given) {
            chosen.push_back(static_cast<Enum>(index));
        }
    }
    if (chosen.empty()) {
        throw UsageError(fmt::format("{} takes one of {}", option, fmt::join(names, ", ")));
    }
    return chosen;
}

class CasePlayer {
public:
    CasePlayer(const Arguments& arguments, std::uint64_t seed, std::filesystem::path folder,
               const std::function<void(const StyleCase&)>& visit)
        : arguments_(arguments), seed_(seed), folder_(std::move(folder)), visit_(visit),
          styles_(chosenBy<styles::Style>(arguments, "--style", styles::kStyleNames)),
          single_(arguments.text("--match-seed")) {}

    void playSound(const std::vector<std::string>& links) const {
        const auto depths = chosenBy<styles::Depth>(arguments_, "--depth", styles::kDepthNames);
        const double matches = single_ ? 1 : arguments_.number("--style-matches", 500);
        netcore::Random seeds(seed_);
        for (std::size_t number = 0; static_cast<double>(number) < matches; ++number) {
            // Each pair of style and depth meets each link in turn.
            const std::size_t pairs = styles_.size() * depths.size();
            const std::string& link = links[(number / pairs + number % pairs) % links.size()];
            play(styles::soundSetup(styles_[number % styles_.size()],
                                    depths[number / styles_.size() % depths.size()],
                                    arguments_.text("--link").value_or(link), nextSeed(seeds)));
        }
    }

    void playFaults() const {
        std::vector<std::string_view> names;
        std::ranges::transform(styles::faults(), std::back_inserter(names), &styles::Fault::name);
        const auto depths = chosenBy<styles::Depth>(arguments_, "--depth", styles::kDepthNames);
        for (const auto index : chosenBy<std::size_t>(arguments_, "--fault", names)) {
            const styles::Fault& fault = styles::faults()[index];
            if (arguments_.text("--cause").value_or(std::string(fault.causes[0])) !=
                fault.causes[0]) {
                continue;
            }
            for (const styles::Style style : styles_) {
                for (const styles::Depth depth : depths) {
                    if (fault.appliesTo(style) && fault.showsAt(depth)) {
                        playTrials(fault, style, depth);
                    }
                }
            }
        }
    }

private:
    void playTrials(const styles::Fault& fault, styles::Style style, styles::Depth depth) const {
        constexpr int kMostAttempts = 20;
        // Seeds of its own, so that a choice of fault, style or depth leaves the matches the same.
        netcore::Random seeds(netcore::Random(seed_).next() +
                              100 * static_cast<unsigned>(fault.id) +
                              10 * static_cast<unsigned>(style) + static_cast<unsigned>(depth));
        const double trials = single_ ? 1 : arguments_.number("--style-trials", 3);
        for (int trial = 0, attempts = 0; trial < trials;) {
            const std::string link(fault.links[seeds.below(fault.links.size())]);
            const styles::Setup setup = styles::faultySetup(
                fault, style, depth, arguments_.text("--link").value_or(link), nextSeed(seeds));
            if (play(setup)) {
                ++trial;
                attempts = 0;
            } else if (single_ || ++attempts == kMostAttempts) {
                fmt::print(stderr, "no effect: {}\n", commandOf(setup));
                return;
            }
        }
    }

    [[nodiscard]] std::uint64_t nextSeed(netcore::Random& seeds) const {
        return single_ ? static_cast<std::uint64_t>(arguments_.number("--match-seed", 0))
                       : seeds.below(1'000'000'000);
    }

    bool play(const styles::Setup& setup) const {
        const auto file =
            folder_ / fmt::format("{}_{}_{}_{}_{}.syncdb",
                                  setup.fault ? setup.fault->name : "sound",
                                  nameOf(setup.netcode.style), nameOf(setup.depth),
                                  std::filesystem::path(setup.link).stem().string(), setup.seed);
        const styles::Outcome outcome = styles::recordMatch(setup, file);
        if (setup.fault != nullptr && !outcome.firstEffect) {
            std::filesystem::remove(file);
            return false;
        }
        visit_({setup, outcome, file});
        return true;
    }

    const Arguments& arguments_;
    std::uint64_t seed_;
    std::filesystem::path folder_;
    const std::function<void(const StyleCase&)>& visit_;
    std::vector<styles::Style> styles_;
    bool single_;
};

} // namespace

void playStyleCases(const Arguments& arguments, std::uint64_t seed,
                    const std::vector<std::string>& links, const std::filesystem::path& folder,
                    const std::function<void(const StyleCase&)>& visit) {
    const CasePlayer player(arguments, seed, folder, visit);
    const auto part = arguments.text("--fault") ? "planted" : arguments.text("--part");
    if (part.value_or("sound") == "sound") {
        player.playSound(links);
    }
    if (part.value_or("planted") == "planted") {
        player.playFaults();
    }
}

std::vector<std::string_view> rightCauses(const styles::Setup& setup) {
    std::vector<std::string_view> causes = setup.fault->causes;
    if (setup.depth != styles::Depth::Full && !setup.fault->causeFromValues.empty()) {
        causes.push_back(setup.fault->causeFromValues);
    }
    return causes;
}

std::string truthOf(const StyleCase& played) {
    const styles::Setup& setup = played.setup;
    return fmt::format("{} ({})",
                       setup.fault == nullptr
                           ? "Sound."
                           : fmt::format("Client {}, from tick {}: {}",
                                         styles::clientOfPlayer(setup.victim).value,
                                         played.outcome.firstEffect->value, setup.fault->truth),
                       styles::variantText(setup));
}

std::string commandOf(const styles::Setup& setup) {
    return fmt::format("syncscope-bench diagnosis --game styles {} --style {} --depth {} --link {} "
                       "--match-seed {}",
                       setup.fault ? fmt::format("--fault {}", setup.fault->name) : "--part sound",
                       nameOf(setup.netcode.style), nameOf(setup.depth), setup.link, setup.seed);
}

void writeCaseList(std::span<const StyleCase> cases, const std::filesystem::path& file) {
    recorder::JsonWriter json;
    json.objects(cases, [&](const StyleCase& played) {
        const styles::Setup& setup = played.setup;
        json.member("file", played.file.filename().string());
        json.member("truth", truthOf(played));
        json.member("style", nameOf(setup.netcode.style));
        json.member("depth", nameOf(setup.depth));
        json.member("link", setup.link);
        json.member("fault", setup.fault ? std::optional(setup.fault->name) : std::nullopt);
        json.member("command", commandOf(setup));
        if (setup.fault == nullptr) {
            return;
        }
        if (!setup.fault->source.empty()) {
            json.member("source", setup.fault->source);
        }
        json.key("causes").values(rightCauses(setup));
        json.member("client", setup.fault->ofServer
                                  ? std::nullopt
                                  : std::optional(styles::clientOfPlayer(setup.victim).value));
        json.member("from_tick", played.outcome.firstEffect->value);
        json.member("sure", setup.depth == styles::Depth::Full);
        if (!setup.fault->field.empty()) {
            json.member("field", setup.fault->field);
        }
    });
    recorder::OutputFile output(file, true);
    output.write(json.text());
    output.finish();
}

} // namespace syncscope::bench
