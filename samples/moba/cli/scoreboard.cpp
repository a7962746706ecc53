#include "cli/scoreboard.hpp"

#include <syncscope/moba/rules.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/table.hpp>
#include <syncscope/samples/links.hpp>

#include <fmt/format.h>

namespace syncscope::moba {
namespace {

struct Standing {
    Hero hero;
    std::uint64_t corrections = 0;
    std::string link;
};

recorder::Table tableOf(std::span<const Standing> standings) {
    constexpr auto kRight = recorder::Align::Right;
    recorder::Table table{{{"player", kRight},
                           {"team"},
                           {"level", kRight},
                           {"kills", kRight},
                           {"deaths", kRight},
                           {"corrections", kRight},
                           {"link"}}};
    using std::to_string;
    for (const auto& [hero, corrections, link] : standings) {
        table.rows.push_back({to_string(hero.player), std::string(nameOf(hero.body.team)),
                              to_string(hero.level), to_string(hero.kills), to_string(hero.deaths),
                              to_string(corrections), link});
    }
    return table;
}

std::string jsonOf(const World& world, std::span<const Standing> standings) {
    recorder::JsonWriter json;
    json.object([&] {
        json.member("ticks", world.tick.value);
        json.key("teams").objects(std::array{Team::Blue, Team::Red}, [&](Team team) {
            json.member("team", nameOf(team));
            json.member("kills", world.score.kills[static_cast<std::size_t>(team)]);
            json.member("towers", world.score.towers[static_cast<std::size_t>(team)]);
        });
        json.key("players").objects(standings, [&](const Standing& each) {
            json.member("player", each.hero.player);
            json.member("team", nameOf(each.hero.body.team));
            json.member("level", each.hero.level);
            json.member("kills", each.hero.kills);
            json.member("deaths", each.hero.deaths);
            json.member("corrections", each.corrections);
            json.member("link", each.link);
        });
    });
    return json.text();
}

} // namespace

std::string scoreboard(GameLoop& loop, const Arguments& args) {
    World& world = loop.gameServer().world();
    std::vector<Standing> standings;
    for (GameClient& gameClient : loop.clients()) {
        standings.push_back({world.champion(heroOf(gameClient.id()))->hero,
                             gameClient.client().stats().corrections,
                             samples::linkOf(args.match.links, standings.size())});
    }
    if (args.format == Format::Json) {
        return jsonOf(world, standings);
    }
    if (args.format == Format::Csv) {
        return toCsv(tableOf(standings));
    }
    const auto& [kills, towers] = world.score;
    return fmt::format("After {:g} s, blue to red: kills {} to {}, towers {} to {}\n\n{}",
                       static_cast<double>(world.tick.value) * kTickSeconds, kills[0], kills[1],
                       towers[0], towers[1], toText(tableOf(standings)));
}

} // namespace syncscope::moba
