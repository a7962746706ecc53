#include "diagnosis_styles.hpp"

#include "styles_cases.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace syncscope::bench {
namespace {

using recorder::Finding;

std::string_view classNameOf(const Finding& finding) {
    return recorder::className(recorder::classOf(finding));
}

bool isAccusation(const Finding& finding) {
    return classNameOf(finding) == "bug" || classNameOf(finding) == "cheat";
}

bool isSuspicion(const Finding& finding) {
    return classNameOf(finding) == "suspect";
}

bool namesVictim(const Finding& finding, const styles::Setup& setup) {
    return setup.fault->ofServer || finding.client == styles::clientOfPlayer(setup.victim);
}

/// The right cause and client, from the first effect on. With full records a suspect is too little.
bool tellsOfFault(const Finding& finding, const StyleCase& played) {
    const styles::Setup& setup = played.setup;
    return std::ranges::count(rightCauses(setup), recorder::causeName(finding.cause)) > 0 &&
           namesVictim(finding, setup) && finding.tick >= *played.outcome.firstEffect - 2 &&
           !(setup.depth == styles::Depth::Full && isSuspicion(finding));
}

/// A bug of a client that has none, or a cheat who is honest.
bool accusesInnocent(const Finding& finding, const StyleCase& played) {
    return isAccusation(finding) &&
           (!namesVictim(finding, played.setup) ||
            (classNameOf(finding) == "cheat" &&
             played.setup.fault->causes[0] != recorder::causeName(finding.cause)));
}

void printMiss(std::string_view what, const StyleCase& played, std::span<const Finding> findings) {
    fmt::print(stderr, "{}: {}\n  {}\n", what, commandOf(played.setup), truthOf(played));
    for (const Finding& each : findings) {
        if (isAccusation(each) || isSuspicion(each)) {
            fmt::print(stderr, "    {} ({}), client {}: {}\n", recorder::causeName(each.cause),
                       classNameOf(each), each.client.value, each.summary);
        }
    }
}

struct Share {
    int count = 0;
    int of = 0;

    void add(bool counts) {
        count += counts ? 1 : 0;
        ++of;
    }
    [[nodiscard]] double percent() const { return 100.0 * count / std::max(of, 1); }
    [[nodiscard]] std::string text() const {
        return of == 0 ? "-" : fmt::format("{}/{}", count, of);
    }
};

class StyleScores {
public:
    void add(const StyleCase& played) {
        const auto findings = recorder::diagnose(recorder::Match::open(played.file)).findings;
        const auto any = [&](auto holds) { return std::ranges::any_of(findings, holds); };
        const styles::Setup& setup = played.setup;
        if (setup.fault == nullptr) {
            accused_.add(any(isAccusation));
            suspected_.add(any(isSuspicion));
            if (any(isAccusation) || any(isSuspicion)) {
                printMiss(any(isAccusation) ? "accused" : "suspected", played, findings);
            }
            return;
        }
        const bool right = any([&](const Finding& each) { return tellsOfFault(each, played); });
        const bool unjust = any([&](const Finding& each) { return accusesInnocent(each, played); });
        const auto depth = static_cast<std::size_t>(setup.depth);
        byFault_[setup.fault][depth].add(right);
        named_[depth].add(right);
        unjust_.add(unjust);
        if (!right || unjust) {
            printMiss(right ? "more than the fault" : "missed", played, findings);
        }
    }

    /// Returns false if a sound match was accused.
    [[nodiscard]] bool print() const {
        if (!byFault_.empty()) {
            fmt::print("{:<27} {:<22} {:>8}\n", "Planted in five styles", "Cause",
                       fmt::join(styles::kDepthNames, " "));
            for (const auto& [fault, shares] : byFault_) {
                fmt::print("{:<27} {:<22} {:>8} {:>8} {:>8} {:>8}\n", fault->name, fault->causes[0],
                           shares[0].text(), shares[1].text(), shares[2].text(), shares[3].text());
            }
            fmt::print("\n");
        }
        const auto row = [](std::string_view measure, Share share, std::string_view target,
                            bool met) {
            if (share.of > 0) {
                printMeasure(measure, fmt::format("{} ({:.1f}%)", share.text(), share.percent()),
                             target, met);
            }
        };
        row("Five styles: sound matches with a bug or cheat", accused_, "none",
            accused_.count == 0);
        row("Those with a suspect", suspected_, "at most 5%", suspected_.percent() <= 5);
        row("Faults given the right cause and client; full records", named_[0], "at least 95%",
            named_[0].percent() >= 95);
        row("The same without Influence, Reconcile and hashes", named_[1], "at least 85%",
            named_[1].percent() >= 85);
        row("The same from state and packets alone", named_[2], "no target", true);
        row("The same from the server's side alone", named_[3], "no target", true);
        row("Faulty matches in which an innocent is accused", unjust_, "none", unjust_.count == 0);
        return accused_.count == 0;
    }

private:
    using ByDepth = std::array<Share, styles::kDepthNames.size()>;

    Share accused_;
    Share suspected_;
    Share unjust_;
    ByDepth named_;
    std::map<const styles::Fault*, ByDepth> byFault_;
};

} // namespace

void printMeasure(std::string_view measure, const std::string& figure, std::string_view target,
                  bool met) {
    fmt::print("{:<54} {:<30} {:<16} {}\n", measure, figure, target, met ? "met" : "MISSED");
    std::fflush(stdout);
}

bool measureStyles(const Arguments& arguments, std::uint64_t seed,
                   const std::vector<std::string>& links) {
    if (const auto folder = arguments.text("--keep")) {
        std::filesystem::create_directories(*folder);
        std::vector<StyleCase> cases;
        playStyleCases(arguments, seed, links, *folder,
                       [&](const StyleCase& played) { cases.push_back(played); });
        writeCaseList(cases, std::filesystem::path(*folder) / "cases.json");
        fmt::print("{} recordings and their cases.json are in {}.\n", cases.size(), *folder);
        return true;
    }
    StyleScores scores;
    playStyleCases(arguments, seed, links, scratchFolder(), [&](const StyleCase& played) {
        scores.add(played);
        std::filesystem::remove(played.file);
    });
    return scores.print();
}

} // namespace syncscope::bench
