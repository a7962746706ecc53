using Syncscope;

namespace Gusts;

/// <summary>A server, and a client on each kind of link, in virtual time.</summary>
/// <param name="Fault">It is planted in client 1.</param>
internal sealed record Match(int Seed = 1, int Seconds = 30, Fault Fault = Fault.None)
{
    /// <summary>Records all sides in one file. False if that failed.</summary>
    public bool Play(string path)
    {
        var random = new Random(Seed);
        LinkQuality[] links = [.. LinkQuality.All];
        random.Shuffle(links);
        Connection[] connections = links.Select(each => new Connection(each, random)).ToArray();

        // Virtual time outruns the disk. A real game never sets WaitWhenFull.
        using var recorder = new Recorder(path, new() { Overwrite = true, WaitWhenFull = true });
        string matchId = $"gusts-{Seed}";
        Tap serverTap = recorder.AddSide(
            new ServerSide(matchId, Game.Description) { Supplies = Server.Supplies });
        var server = new Server(serverTap, connections, random);
        var clients = new List<Client>();
        for (uint id = 1; id <= connections.Length; id++)
        {
            Tap tap = recorder.AddSide(
                new ClientSide(matchId, Game.Description, id) { Supplies = Client.Supplies });
            clients.Add(new Client(id, tap, connections[id - 1], id == 1 ? Fault : Fault.None, random));
        }

        for (long nowUs = 0; nowUs <= Seconds * 1_000_000L; nowUs += 1000)
        {
            server.Update(nowUs);
            clients.ForEach(client => client.Update(nowUs));
        }
        return recorder.Finish();
    }
}
