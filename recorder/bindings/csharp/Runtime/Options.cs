using System;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>How records travel from the game's thread to the writer's.</summary>
    public abstract class QueueOptions
    {
        /// <summary>For each side. 0 gives a server 8 MB and a client 2 MB.</summary>
        public long QueueBytes { get; set; }

        /// <summary>Wait instead of dropping records. Only for a game in virtual time.</summary>
        public bool WaitWhenFull { get; set; }

        private protected syncscope_queue_options Queue =>
            new() { bytes = (ulong)QueueBytes, wait_when_full = WaitWhenFull ? 1u : 0u };
    }

    public sealed class RecorderOptions : QueueOptions
    {
        /// <summary>Replace the file, unless it is being recorded.</summary>
        public bool Overwrite { get; set; }

        internal syncscope_recorder_options ToNative() => new()
        {
            size = Sizes.Of<syncscope_recorder_options>(),
            overwrite = Overwrite ? 1u : 0u,
            queue = Queue,
        };
    }

    public sealed class FlightOptions : QueueOptions
    {
        /// <summary>How far back from a mark its clip reaches; 30 s by default.</summary>
        public TimeSpan? Keep { get; set; }

        /// <summary>How far beyond the mark; 2 s.</summary>
        public TimeSpan? After { get; set; }

        /// <summary>For the kept seconds; 16 MB.</summary>
        public long MemoryBytes { get; set; }

        /// <summary>A larger clip loses its oldest seconds; 1 MB.</summary>
        public long ClipBytes { get; set; }

        /// <summary>A greater correction makes a mark.</summary>
        public double? CorrectionThreshold { get; set; }

        /// <summary>The least time between two such marks; 30 s.</summary>
        public TimeSpan? CorrectionPause { get; set; }

        internal syncscope_flight_options ToNative() => new()
        {
            size = Sizes.Of<syncscope_flight_options>(),
            keep_us = Micros(Keep) ?? 0,
            after_us = Micros(After),
            memory_bytes = (ulong)MemoryBytes,
            clip_bytes = (ulong)ClipBytes,
            correction_threshold = CorrectionThreshold,
            correction_pause_us = Micros(CorrectionPause),
            queue = Queue,
        };

        private static long? Micros(TimeSpan? span) => span?.Ticks / 10;
    }

    public sealed class FolderOptions : QueueOptions
    {
        /// <summary>0 sets no limit.</summary>
        public long QuotaBytes { get; set; }

        /// <summary>At the quota, delete old recordings rather than refuse new ones.</summary>
        public bool DeleteOldest { get; set; }

        internal syncscope_folder_options ToNative() => new()
        {
            size = Sizes.Of<syncscope_folder_options>(),
            delete_oldest = DeleteOldest ? 1u : 0u,
            quota_bytes = (ulong)QuotaBytes,
            queue = Queue,
        };
    }
}
