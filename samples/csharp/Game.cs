// Players run and jump on a square field, and gusts that only the server knows of push them about.

using System.Numerics;
using Syncscope;

namespace Gusts;

internal enum Team { Red, Blue }

internal record struct Player
{
    [Recorded(FieldRole.Position, Unit = "m", Predicted = true)] public Vector3 Position;
    [Recorded(Unit = "m/s", Predicted = true)] public Vector3 Velocity;
    [Recorded(FieldRole.Orientation, Predicted = true)] public Quaternion Rotation;
    [Recorded(Predicted = true)] public bool OnGround;
    [Recorded(FieldRole.Team)] public Team Team;
    [Recorded(FieldRole.Label)] public string Name;
}

/// <summary>One tick's input. Its number is that tick.</summary>
internal readonly record struct Move(Vector2 Stick, bool Jump);

internal static class Game
{
    public const int TickRate = 50;
    public const long TickUs = 1_000_000 / TickRate;
    public const float HalfField = 30;
    public const float Acceleration = 40;

    public static readonly GameDescription Description =
        new GameDescription("gusts", TickRate)
        {
            Boundary =
            {
                new(-HalfField, -HalfField), new(HalfField, -HalfField),
                new(HalfField, HalfField), new(-HalfField, HalfField),
            },
        }
        .Kind<Player>(shape: BodyShape.Capsule(radius: 0.4, height: 1.8, raised: 0.9))
        .Intent<Move>();

    /// <summary>The rules, which the server and the clients share. It depends on nothing else.
    /// </summary>
    public static Player Step(Player player, Move move, float acceleration = Acceleration)
    {
        const float Seconds = 1f / TickRate, Friction = 5, Gravity = 20, JumpSpeed = 7;

        var wish = new Vector3(move.Stick.X, 0, move.Stick.Y);
        Vector3 sliding = player.Velocity with { Y = 0 };
        Vector3 velocity = player.Velocity + (wish * acceleration - sliding * Friction) * Seconds;
        velocity.Y = move.Jump && player.OnGround ? JumpSpeed : velocity.Y - Gravity * Seconds;

        player.Position = Vector3.Clamp(player.Position + velocity * Seconds,
            new(-HalfField, 0, -HalfField), new(HalfField, float.MaxValue, HalfField));
        player.OnGround = player.Position.Y == 0;
        player.Velocity = player.OnGround ? velocity with { Y = 0 } : velocity;
        if (wish != Vector3.Zero)
        {
            player.Rotation = Quaternion.CreateFromAxisAngle(Vector3.UnitY, MathF.Atan2(-wish.Z, wish.X));
        }
        return player;
    }
}
