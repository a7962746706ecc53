using System.Numerics;

namespace Gusts;

/// <summary>Stands in for a player: it runs somewhere, rests, and jumps now and then.</summary>
internal sealed class Bot(Random random)
{
    private Vector2 stick;
    private int ticksLeft;

    public Move NextMove(Player me)
    {
        if (--ticksLeft < 0)
        {
            ticksLeft = random.Next(10, 80);
            var goal = new Vector2(random.NextSingle() - 0.5f, random.NextSingle() - 0.5f);
            Vector2 way = goal * 2 * Game.HalfField - new Vector2(me.Position.X, me.Position.Z);
            stick = random.Next(5) == 0 ? Vector2.Zero : Vector2.Normalize(way);
        }
        return new Move(stick, Jump: random.Next(100) == 0);
    }
}
