using System;
using System.Collections.Generic;
using System.Threading;
using Syncscope.Native;

namespace Syncscope
{
    public readonly struct RecorderHealth
    {
        internal RecorderHealth(bool failing, long dropped, long written, string? problem) =>
            (Failing, DroppedRecords, BytesWritten, Problem) = (failing, dropped, written, problem);

        /// <summary>The recorder or a side did not start, the last write failed, or the recording
        /// is lost.</summary>
        public bool Failing { get; }

        public long DroppedRecords { get; }

        public long BytesWritten { get; }

        /// <summary>The latest thing that went wrong, or null.</summary>
        public string? Problem { get; }
    }

    /// <summary>What a recorder and a flight recorder share. One that could not start, or has been
    /// disposed of, stays safe to use: its taps ignore their records.</summary>
    public abstract class RecorderBase : IDisposable
    {
        private readonly List<TapState> taps = new();
        private syncscope_health health;
        private int writersProblemHash;
        private long refusedRecords;
        private volatile string? problem;
        private bool failed;

        private protected RecorderBase() { }

        /// <summary>Cheap enough to read in each frame. It allocates only for a new problem.</summary>
        public RecorderHealth Health
        {
            get
            {
                lock (Gate)
                {
                    Poll();
                    return new RecorderHealth(failed || health.failing != 0,
                        (long)health.dropped_records + Interlocked.Read(ref refusedRecords),
                        (long)health.bytes_written, problem);
                }
            }
        }

        /// <summary>Held for every call into the library but a tap's, which has its own lock.</summary>
        private protected object Gate { get; } = new();

        private protected abstract NativeHandle? Handle { get; }

        private protected bool IsFinished { get; private set; }

        internal bool IsOpen => Handle is { IsInvalid: false, IsClosed: false };

        /// <summary>Writes what is queued and ends the recording. False if it is not whole.</summary>
        public bool Finish()
        {
            lock (Gate)
            {
                if (IsOpen && !IsFinished)
                {
                    IsFinished = true;
                    taps.ForEach(tap => tap.Close());
                    string? failure = Problems.Of(_ => FinishNative());
                    Poll();
                    Succeeded(failure);
                }
                return !Health.Failing;
            }
        }

        /// <summary>Finishes the recording if need be, and frees the recorder.</summary>
        public void Dispose()
        {
            lock (Gate)
            {
                Finish();
                Handle?.Dispose();
            }
            GC.SuppressFinalize(this);
        }

        internal void Report(string latest)
        {
            if (latest != problem)
            {
                problem = latest;
                Problems.Report(latest);
            }
        }

        internal void CountRefused() => Interlocked.Increment(ref refusedRecords);

        private protected abstract Status FinishNative();

        private protected abstract Status ReadHealth(ref syncscope_health into);

        private protected bool Succeeded(string? failure)
        {
            if (failure != null)
            {
                failed = true;
                Report(failure);
            }
            return failure == null;
        }

        private protected Tap NewTap(IntPtr native, SideInfo side)
        {
            taps.Add(new TapState(this, native, side));
            return new Tap(taps[^1], side.Client, epoch: 0, timeUs: null);
        }

        private unsafe void Poll()
        {
            health.size = Sizes.Of<syncscope_health>();
            if (!IsOpen || ReadHealth(ref health) != Status.Ok || health.problem[0] == 0)
            {
                return;
            }
            fixed (byte* text = health.problem)
            {
                var hash = new HashCode();
                for (byte* next = text; *next != 0; next++)
                {
                    hash.Add(*next);
                }
                if (hash.ToHashCode() != writersProblemHash)
                {
                    writersProblemHash = hash.ToHashCode();
                    Report(Problems.Text(text));
                }
            }
        }
    }
}
