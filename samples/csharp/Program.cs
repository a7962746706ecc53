using Gusts;

const string Usage = "Usage: Gusts --record OUT.syncdb [--seconds N] [--seed N] "
    + "[--fault speed|short-replay|keep-velocity]\n       Gusts replay [speed]";

if (args is ["replay"] or ["replay", "speed"])
{
    Replay.Run(args.Length == 1 ? Game.Acceleration : Client.FaultyAcceleration);
    return 0;
}

var match = new Match();
string? path = null;
foreach (string[] option in args.Chunk(2))
{
    switch (option)
    {
        case ["--record", string value]:
            path = value;
            break;
        case ["--seconds", string value] when int.TryParse(value, out int seconds) && seconds > 0:
            match = match with { Seconds = seconds };
            break;
        case ["--seed", string value] when int.TryParse(value, out int seed):
            match = match with { Seed = seed };
            break;
        case ["--fault", string value]
            when Enum.TryParse(value.Replace("-", ""), ignoreCase: true, out Fault fault)
                && Enum.IsDefined(fault):
            match = match with { Fault = fault };
            break;
        default:
            Console.Error.WriteLine($"Gusts: cannot use '{string.Join(' ', option)}'\n{Usage}");
            return 2;
    }
}
if (path == null)
{
    Console.Error.WriteLine(Usage);
    return 2;
}
return match.Play(path) ? 0 : 1;
