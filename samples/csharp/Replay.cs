using System.Numerics;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Gusts;

/// <summary>The step function as the program that `syncscope replay` runs.</summary>
internal static class Replay
{
    public static void Run(float acceleration)
    {
        while (Console.ReadLine() is string line)
        {
            JsonNode step = JsonNode.Parse(line)!, state = step["state"]!;
            Vector3 Vector(string name) =>
                new((float)state[name + "_x"]!, (float)state[name + "_y"]!, (float)state[name + "_z"]!);
            float[] q = state["rotation"].Deserialize<float[]>()!;
            var player = new Player
            {
                Position = Vector("position"),
                Velocity = Vector("velocity"),
                Rotation = new(q[0], q[1], q[2], q[3]),
                OnGround = (bool)state["on_ground"]!,
            };
            foreach (JsonNode input in step["inputs"]!.AsArray().Select(each => each!["values"]!))
            {
                var stick = new Vector2((float)input["stick_x"]!, (float)input["stick_y"]!);
                player = Game.Step(player, new Move(stick, (bool)input["jump"]!), acceleration);
            }

            // As doubles, so that all their digits are printed.
            for (int axis = 0; axis < 3; axis++)
            {
                state["position_" + "xyz"[axis]] = (double)player.Position[axis];
                state["velocity_" + "xyz"[axis]] = (double)player.Velocity[axis];
            }
            state["rotation"] = new JsonArray([.. Enumerable.Range(0, 4).Select(i => (double)player.Rotation[i])]);
            state["on_ground"] = player.OnGround;
            Console.WriteLine(step.ToJsonString()); // The console flushes each line.
        }
    }
}
