// What players asked for, and what the server made of it.

using System;
using Syncscope.Native;
using static Syncscope.Native.Functions;
using static Syncscope.Native.Spans;

namespace Syncscope
{
    public readonly unsafe partial struct Tap
    {
        /// <summary>An input: on the client as it is made, on the server as it first arrives, even
        /// if late.</summary>
        /// <param name="tick">The tick that it is meant for.</param>
        /// <param name="inputTimeUs">Client only: when the player acted, if earlier.</param>
        /// <param name="viewTick">The render time that the player was seeing.</param>
        /// <param name="durationUs">For inputs that are not one tick long.</param>
        public void RecordIntent<T>(long sequence, in T input, long? tick = null,
            long? inputTimeUs = null, double? viewTick = null, long? durationUs = null)
            where T : struct =>
            RecordIntentWithClaim(
                sequence, input, null, default(T), tick, inputTimeUs, viewTick, durationUs);

        /// <summary>An input with the state that the client says it leads to.</summary>
        /// <param name="claimedEntity">Null if there is no claim.</param>
        public void RecordIntentWithClaim<T, TEntity>(long sequence, in T input, ulong? claimedEntity,
            in TEntity claimed, long? tick = null, long? inputTimeUs = null, double? viewTick = null,
            long? durationUs = null) where T : struct where TEntity : struct
        {
            using TapCall call = Begin();
            if (!HasClient(call, RecordKinds.Intent))
            {
                return;
            }
            DescribedStruct? kind = claimedEntity.HasValue ? call.Kind<TEntity>() : null;
            if (call.Intent<T>() is not DescribedStruct type || (claimedEntity.HasValue && kind == null))
            {
                call.Refuse(RecordKinds.Intent, NotDescribed);
                return;
            }
            long* row = stackalloc long[type.Width + (kind?.Width ?? 0)];
            call.Check(RecordKinds.Intent, syncscope_record_intent(call.Native, new()
            {
                values = call.Row(type, input, row),
                claimed = kind == null ? default : call.Row(kind, claimed, row + type.Width),
                time_us = call.TimeUs,
                client = client,
                epoch = epoch,
                sequence = sequence,
                type = type.Index,
                tick = tick,
                input_time_us = inputTimeUs,
                view_tick = viewTick,
                duration_us = durationUs,
                claimed_entity = claimedEntity,
                claimed_kind = kind?.Index ?? 0,
            }));
        }

        /// <summary>Server: an input, or its stand-in, that ran in this step.</summary>
        /// <param name="sequence">The number that it used up.</param>
        /// <param name="repeated">The input that stood in.</param>
        public void RecordIntentApplied(long tick, long? sequence,
            IntentSource source = IntentSource.Own, long? repeated = null, long? arrivalUs = null,
            IntentVerdict verdict = IntentVerdict.Accepted, ReadOnlySpan<char> reason = default)
        {
            using TapCall call = Begin();
            if (HasClient(call, RecordKinds.IntentApplied))
            {
                call.Check(RecordKinds.IntentApplied, syncscope_record_intent_applied(call.Native, new()
                {
                    time_us = call.TimeUs,
                    client = client,
                    epoch = epoch,
                    tick = tick,
                    sequence = sequence,
                    source = (uint)source,
                    verdict = (uint)verdict,
                    repeated = repeated,
                    arrival_us = arrivalUs,
                    reason = call.Text(reason),
                }));
            }
        }

        /// <summary>Server: something other than the entity's own input changed it in this step.
        /// Client: such an effect that it predicted.</summary>
        /// <param name="fields">From <see cref="GameDescription.FieldsOf"/>.</param>
        /// <param name="distance">How far it moved the entity.</param>
        /// <param name="intent">Client only: the input with which it predicted the effect.</param>
        public void RecordInfluence(long tick, ulong entity, ReadOnlySpan<ushort> fields,
            ReadOnlySpan<char> reason = default, double? distance = null, ulong? source = null,
            long? intent = null)
        {
            using TapCall call = Begin();
            if (!call.IsOpen)
            {
                return;
            }
            fixed (ushort* first = &First(fields))
            {
                var record = new syncscope_influence
                {
                    time_us = call.TimeUs,
                    tick = tick,
                    entity = entity,
                    fields = first,
                    field_count = (nuint)fields.Length,
                    distance = distance,
                    source = source,
                    reason = call.Text(reason),
                };
                call.Check(RecordKinds.Influence, call.State.Role == SideRole.Server
                    ? syncscope_record_influence(call.Native, record)
                    : syncscope_record_influence_ex(call.Native, new()
                    {
                        size = Sizes.Of<syncscope_influence_ex>(),
                        @base = record,
                        client = MaybeClient,
                        epoch = epoch,
                        intent = intent,
                    }));
            }
        }

        /// <summary>On the server as it decides, on the client as the player is shown.</summary>
        public void RecordAction(long id, ActionPhase phase, ReadOnlySpan<char> name,
            long? intent = null, long? tick = null, ulong? entity = null,
            ReadOnlySpan<char> reason = default)
        {
            using TapCall call = Begin();
            if (HasClient(call, RecordKinds.Action))
            {
                call.Check(RecordKinds.Action, syncscope_record_action(call.Native, new()
                {
                    time_us = call.TimeUs,
                    client = client,
                    epoch = epoch,
                    id = id,
                    phase = (uint)phase,
                    intent = intent,
                    tick = tick,
                    entity = entity,
                    name = call.Text(name),
                    reason = call.Text(reason),
                }));
            }
        }

        /// <summary>Server: lag compensation judged an action against one target's past.</summary>
        /// <param name="targetState">The target at <paramref name="usedTick"/>.</param>
        /// <param name="margin">How far the target was from the other verdict.</param>
        public void RecordRewind<T>(long tick, long action, double claimedTick, double usedTick,
            ulong target, in T targetState, bool hit, long? intent = null,
            RewindClamp clamp = RewindClamp.None, double? margin = null) where T : struct
        {
            using TapCall call = Begin();
            if (call.Kind<T>() is not DescribedStruct kind)
            {
                call.Refuse(RecordKinds.Rewind, NotDescribed);
            }
            else if (HasClient(call, RecordKinds.Rewind))
            {
                long* row = stackalloc long[kind.Width];
                call.Check(RecordKinds.Rewind, syncscope_record_rewind(call.Native, new()
                {
                    target_values = call.Row(kind, targetState, row),
                    time_us = call.TimeUs,
                    client = client,
                    epoch = epoch,
                    action = action,
                    intent = intent,
                    tick = tick,
                    claimed_tick = claimedTick,
                    used_tick = usedTick,
                    clamp = (uint)clamp,
                    hit = hit ? 1u : 0u,
                    target = target,
                    target_kind = kind.Index,
                    margin = margin,
                }));
            }
        }

        /// <summary>On the server once, as it is emitted; on a client each time it is shown.</summary>
        /// <param name="actionClient">Whose action caused it: a tap's <see cref="Client"/>.</param>
        /// <param name="late">It was shown after the render time had passed its tick.</param>
        public void RecordEvent<T>(long id, long tick, in T values, uint? actionClient = null,
            long? action = null, long? arrivalUs = null, bool late = false) where T : struct
        {
            using TapCall call = Begin();
            if (call.Event<T>() is not DescribedStruct type)
            {
                call.Refuse(RecordKinds.Event, NotDescribed);
                return;
            }
            long* row = stackalloc long[type.Width];
            call.Check(RecordKinds.Event, syncscope_record_event(call.Native, new()
            {
                values = call.Row(type, values, row),
                time_us = call.TimeUs,
                client = call.State.Role == SideRole.Client ? MaybeClient : default,
                epoch = call.State.Role == SideRole.Client ? epoch : 0,
                type = type.Index,
                id = id,
                tick = tick,
                action_client = (long?)actionClient,
                action = action,
                arrival_us = arrivalUs,
                late = late ? 1u : 0u,
            }));
        }
    }
}
