// The structs of syncscope_records.h, under their C names. A syncscope_value is a long of its bits.

namespace Syncscope.Native
{
    internal unsafe struct syncscope_text
    {
        public byte* data;
        public nuint size;
    }

    internal unsafe struct syncscope_values
    {
        public long* data;
        public nuint count;
    }

    internal struct syncscope_connection
    {
        public long time_us;
        public uint client, epoch, change;
        public syncscope_maybe_int tick;
        public syncscope_text player_name, address, reason;
    }

    internal unsafe struct syncscope_control
    {
        public long time_us;
        public uint client, epoch;
        public long from_tick;
        public ulong* entities;
        public nuint entity_count;
    }

    internal unsafe struct syncscope_control_ex
    {
        public uint size;
        public syncscope_control @base;
        public ulong* owned;
        public nuint owned_count;
    }

    internal unsafe struct syncscope_tick_timing
    {
        public long time_us, tick, duration_us;
        public QueueDepth* queues;
        public nuint queue_count;
    }

    internal struct syncscope_notice
    {
        public long time_us;
        public syncscope_maybe_int client;
        public uint epoch;
        public syncscope_maybe_int tick;
        public syncscope_text topic, text;
        public syncscope_maybe_real amount;
    }

    internal struct syncscope_mark
    {
        public long time_us;
        public syncscope_maybe_int client, tick;
        public uint source;
        public syncscope_text text;
    }

    internal struct syncscope_gap
    {
        public long time_us, until_us;
        public uint kinds;
        public ulong dropped;
        public syncscope_text reason;
    }

    internal struct syncscope_round
    {
        public uint size;
        public long time_us;
        public syncscope_text name;
    }

    internal struct syncscope_name
    {
        public uint size, subject;
        public long time_us;
        public ulong key;
        public syncscope_text text;
    }

    internal struct syncscope_log
    {
        public uint size, level;
        public long time_us;
        public syncscope_maybe_int client, tick;
        public syncscope_maybe_entity entity;
        public syncscope_text category, text;
    }

    internal struct syncscope_counter
    {
        public uint size;
        public long time_us;
        public syncscope_maybe_int client, tick;
        public syncscope_text name, unit;
        public double value;
    }

    internal unsafe struct syncscope_packet
    {
        public long time_us;
        public uint client, epoch, direction, bytes;
        public syncscope_maybe_int sequence;
        public uint raw_sequence, sequence_bits, fate, purpose;
        public syncscope_maybe_int first_intent;
        public ushort intent_count;
        public syncscope_maybe_int snapshot_tick;
        public long* events;
        public nuint event_count;
        public PacketCost* costs;
        public nuint cost_count;
    }

    internal unsafe struct syncscope_snapshot
    {
        public long time_us;
        public uint client, epoch;
        public long tick;
        public syncscope_maybe_int packet;
        public ushort part, parts;
        public uint full;
        public syncscope_maybe_int baseline, last_intent;
        public uint outcome;
        public syncscope_maybe_int view_hash;
        public SnapshotEntry* entities;
        public nuint entity_count;
    }

    internal struct syncscope_ack
    {
        public long time_us;
        public uint client, epoch, direction;
        public syncscope_maybe_int packet, acked_packet;
        public ulong acked_before;
        public syncscope_maybe_int acked_snapshot, acked_intent, acked_event;
    }

    internal struct syncscope_intent
    {
        public long time_us;
        public uint client, epoch;
        public long sequence;
        public ushort type;
        public syncscope_maybe_int tick, input_time_us;
        public syncscope_maybe_real view_tick;
        public syncscope_maybe_int duration_us;
        public syncscope_values values;
        public syncscope_maybe_entity claimed_entity;
        public ushort claimed_kind;
        public syncscope_values claimed;
    }

    internal struct syncscope_intent_applied
    {
        public long time_us;
        public uint client, epoch;
        public long tick;
        public syncscope_maybe_int sequence;
        public uint source, verdict;
        public syncscope_maybe_int repeated, arrival_us;
        public syncscope_text reason;
    }

    internal unsafe struct syncscope_influence
    {
        public long time_us, tick;
        public ulong entity;
        public ushort* fields;
        public nuint field_count;
        public syncscope_maybe_real distance;
        public syncscope_maybe_entity source;
        public syncscope_text reason;
    }

    internal struct syncscope_influence_ex
    {
        public uint size, epoch;
        public syncscope_influence @base;
        public syncscope_maybe_int client, intent;
    }

    internal struct syncscope_action
    {
        public long time_us;
        public uint client, epoch;
        public long id;
        public uint phase;
        public syncscope_maybe_int intent, tick;
        public syncscope_maybe_entity entity;
        public syncscope_text name, reason;
    }

    internal struct syncscope_rewind
    {
        public long time_us;
        public uint client, epoch;
        public long action;
        public syncscope_maybe_int intent;
        public long tick;
        public double claimed_tick, used_tick;
        public uint clamp, hit;
        public ulong target;
        public ushort target_kind;
        public syncscope_values target_values;
        public syncscope_maybe_real margin;
    }

    internal struct syncscope_event
    {
        public long time_us;
        public syncscope_maybe_int client;
        public uint epoch;
        public ushort type;
        public long id, tick;
        public syncscope_values values;
        public syncscope_maybe_int action_client, action, arrival_us;
        public uint late;
    }

    internal struct syncscope_row
    {
        public ulong id;
        public ushort kind;
        public byte flags, mode;
        public uint age;
    }

    internal unsafe struct syncscope_batch
    {
        public syncscope_row* rows;
        public nuint row_count;
        public syncscope_values values;
    }

    internal struct syncscope_server_state
    {
        public long time_us, tick;
        public syncscope_batch batch;
    }

    internal struct syncscope_received_state
    {
        public long time_us;
        public uint client, epoch;
        public long tick;
        public syncscope_batch batch;
    }

    internal struct syncscope_predicted_state
    {
        public long time_us;
        public uint client, epoch;
        public long tick;
        public syncscope_maybe_int intent;
        public uint replay;
        public syncscope_batch batch;
    }

    internal struct syncscope_frame
    {
        public long time_us;
        public uint client, epoch;
        public syncscope_maybe_real render_tick, predicted_tick;
        public syncscope_maybe_int buffer_depth_us;
        public uint buffer_mode;
        public syncscope_batch batch;
    }

    internal struct syncscope_difference
    {
        public ushort slot;
        public long predicted, server;
    }

    internal unsafe struct syncscope_reconcile
    {
        public long time_us;
        public uint client, epoch;
        public long tick;
        public ulong entity;
        public ushort kind;
        public uint decision;
        public syncscope_maybe_int acked_intent, compared_intent, first_replayed;
        public uint replayed;
        public double magnitude, visible_jump;
        public syncscope_difference* differences;
        public nuint difference_count;
    }

    internal struct syncscope_reconcile_ex
    {
        public uint size;
        public syncscope_reconcile @base;
        public syncscope_values start;
    }
}
