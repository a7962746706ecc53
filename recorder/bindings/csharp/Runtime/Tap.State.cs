// The four layers of state, and the client's decision between them.

using System;
using Syncscope.Native;
using static Syncscope.Native.Functions;
using static Syncscope.Native.Spans;

namespace Syncscope
{
    public readonly unsafe partial struct Tap
    {
        /// <summary>Adds an entity to the next state or frame that this side records. Add every
        /// entity of that layer, from one thread.</summary>
        /// <param name="drawn">In a frame: how the entity got there.</param>
        /// <param name="age">In received state: by how many ticks its values precede the rest.</param>
        public Tap Add<T>(ulong id, in T entity, RowChanges changes = RowChanges.None,
            DrawnAs drawn = DrawnAs.None, uint age = 0) where T : struct
        {
            using TapCall call = Begin();
            if (call.Kind<T>() is DescribedStruct kind)
            {
                call.State.AddRow(new syncscope_row
                {
                    id = id,
                    kind = kind.Index,
                    flags = (byte)changes,
                    mode = (byte)drawn,
                    age = age,
                }, kind, entity, call);
            }
            return this;
        }

        /// <inheritdoc cref="Add{T}(ulong, in T, RowChanges, DrawnAs, uint)"/>
        public Tap Add<T>(long id, in T entity, RowChanges changes = RowChanges.None,
            DrawnAs drawn = DrawnAs.None, uint age = 0) where T : struct =>
            Add(EntityId(id), entity, changes, drawn, age);

        /// <inheritdoc cref="Add{T}(ulong, in T, RowChanges, DrawnAs, uint)"/>
        public Tap Add<T>(string id, in T entity, RowChanges changes = RowChanges.None,
            DrawnAs drawn = DrawnAs.None, uint age = 0) where T : struct =>
            Add(EntityId(id), entity, changes, drawn, age);

        /// <summary>Server: the added entities are the world after this step.</summary>
        public void RecordServerState(long tick) => RecordRows(RecordKinds.ServerState,
            new syncscope_server_state { tick = tick }, static (record, batch, tap, timeUs) =>
            {
                (record.time_us, record.batch) = (timeUs, batch);
                return syncscope_record_server_state(tap, record);
            });

        /// <summary>Client: the added entities are its view after applying a snapshot.</summary>
        public void RecordReceivedState(long tick) => RecordRows(RecordKinds.ReceivedState,
            new syncscope_received_state { client = client, epoch = epoch, tick = tick },
            static (record, batch, tap, timeUs) =>
            {
                (record.time_us, record.batch) = (timeUs, batch);
                return syncscope_record_received_state(tap, record);
            });

        /// <summary>Client: the added entities are its prediction after one input.</summary>
        /// <param name="tick">The tick that the input is meant for, or the best guess at it.</param>
        /// <param name="replay">A replay changed what had been predicted for this input.</param>
        public void RecordPredictedState(long tick, long? intent = null, bool replay = false) =>
            RecordRows(RecordKinds.PredictedState, new syncscope_predicted_state
            {
                client = client,
                epoch = epoch,
                tick = tick,
                intent = intent,
                replay = replay ? 1u : 0u,
            }, static (record, batch, tap, timeUs) =>
            {
                (record.time_us, record.batch) = (timeUs, batch);
                return syncscope_record_predicted_state(tap, record);
            });

        /// <summary>Client: the added entities are what the screen showed.</summary>
        /// <param name="renderTick">The server time shown for interpolated entities.</param>
        /// <param name="predictedTick">The server time shown for predicted entities.</param>
        /// <param name="bufferDepthUs">The newest snapshot less the render time.</param>
        public void RecordFrame(double? renderTick = null, double? predictedTick = null,
            long? bufferDepthUs = null, JitterBufferMode bufferMode = JitterBufferMode.None) =>
            RecordRows(RecordKinds.Frame, new syncscope_frame
            {
                client = client,
                epoch = epoch,
                render_tick = renderTick,
                predicted_tick = predictedTick,
                buffer_depth_us = bufferDepthUs,
                buffer_mode = (uint)bufferMode,
            }, static (record, batch, tap, timeUs) =>
            {
                (record.time_us, record.batch) = (timeUs, batch);
                return syncscope_record_frame(tap, record);
            });

        /// <summary>Client: a snapshot held against the prediction for one entity. The differences
        /// and the size of the error are taken from the two structs.</summary>
        /// <param name="predicted">What it compared; null if it had no prediction.</param>
        /// <param name="comparedIntent">Whose prediction that was, if not the acked input's.</param>
        /// <param name="replayed">How many inputs ran again, from the first replayed one.</param>
        /// <param name="visibleJump">How far the replay moved the present position.</param>
        /// <param name="start">The entity as the replay began.</param>
        /// <param name="magnitude">The error, if not the distance between the two positions.</param>
        public void RecordReconcile<T>(long tick, ulong entity, ReconcileDecision decision,
            in T server, T? predicted = null, long? ackedIntent = null, long? comparedIntent = null,
            long? firstReplayed = null, int replayed = 0, double visibleJump = 0, T? start = null,
            double? magnitude = null) where T : struct
        {
            using TapCall call = Begin();
            if (call.Kind<T>() is not DescribedStruct kind)
            {
                call.Refuse(RecordKinds.Reconcile, NotDescribed);
                return;
            }
            long* theirs = stackalloc long[kind.Width];
            long* ours = stackalloc long[kind.Width];
            var differences = stackalloc syncscope_difference[kind.Width];
            call.Row(kind, server, theirs);
            call.Row(kind, predicted ?? server, ours);
            var record = new syncscope_reconcile
            {
                time_us = call.TimeUs,
                client = client,
                epoch = epoch,
                tick = tick,
                entity = entity,
                kind = kind.Index,
                decision = (uint)decision,
                acked_intent = ackedIntent,
                compared_intent = comparedIntent ?? (predicted.HasValue ? ackedIntent : null),
                first_replayed = firstReplayed,
                replayed = (uint)replayed,
                magnitude = magnitude ?? kind.Distance(ours, theirs),
                visible_jump = visibleJump,
                differences = differences,
                difference_count = (nuint)kind.Compare(ours, theirs, differences),
            };
            call.Check(RecordKinds.Reconcile, start is not T begun
                ? syncscope_record_reconcile(call.Native, record)
                : syncscope_record_reconcile_ex(call.Native, new syncscope_reconcile_ex
                {
                    size = Sizes.Of<syncscope_reconcile_ex>(),
                    @base = record,
                    start = call.Row(kind, begun, ours),
                }));
        }

        /// <summary>A snapshot's view hash is the sum of this, which may wrap, over the entities
        /// that it brings up to date. It is 0 while nothing is recorded.</summary>
        public uint HashOf<T>(ulong id, in T entity) where T : struct
        {
            using TapCall call = Begin();
            if (call.Kind<T>() is not DescribedStruct kind)
            {
                return 0;
            }
            long* row = stackalloc long[kind.Width];
            return syncscope_entity_hash(id, kind.Index, call.Row(kind, entity, row));
        }

        private void RecordRows<TRecord>(RecordKinds kind, TRecord record, PassBatch<TRecord> pass)
        {
            using TapCall call = Begin();
            if (!call.IsOpen)
            {
                return;
            }
            if (!call.State.TakeRows(out var rows, out var values))
            {
                call.Refuse(kind, "the entities that were added take more than 32 MB");
                return;
            }
            fixed (syncscope_row* firstRow = &First(rows))
            fixed (long* firstValue = &First(values))
            {
                var batch = new syncscope_batch
                {
                    rows = firstRow,
                    row_count = (nuint)rows.Length,
                    values = new syncscope_values { data = firstValue, count = (nuint)values.Length },
                };
                call.Check(kind, pass(record, batch, call.Native, call.TimeUs));
            }
        }

        private delegate Status PassBatch<TRecord>(
            TRecord record, syncscope_batch batch, IntPtr tap, long timeUs);
    }
}
