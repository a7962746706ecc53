// The structs of syncscope.h, under their C names.

namespace Syncscope.Native
{
    internal unsafe struct syncscope_field
    {
        public syncscope_text name, unit;
        public uint type;
        public ushort count;
        public double min, max, step, tolerance, threshold;
        public uint layer, visibility, predicted, role;
        public syncscope_text* enumerants;
        public nuint enumerant_count;
    }

    internal unsafe struct syncscope_layout
    {
        public syncscope_text name;
        public syncscope_field* fields;
        public nuint field_count;
    }

    internal unsafe struct syncscope_polygon
    {
        public MapPoint* points;
        public nuint point_count;
    }

    internal struct syncscope_field_ex
    {
        public uint size;
        public ushort kind, field;
        public syncscope_maybe_real owner_step;
    }

    internal struct syncscope_shape
    {
        public uint size;
        public ushort kind, type;
        public double radius, height, length, width, raised;
    }

    internal unsafe struct syncscope_description
    {
        public uint size, up;
        public syncscope_text name;
        public double tick_rate;
        public syncscope_layout* kinds;
        public nuint kind_count;
        public syncscope_layout* intents;
        public nuint intent_count;
        public syncscope_layout* events;
        public nuint event_count;
        public syncscope_polygon boundary;
        public syncscope_polygon* obstacles;
        public nuint obstacle_count;
        public syncscope_field_ex* fields_ex;
        public nuint field_ex_count;
        public syncscope_shape* shapes;
        public nuint shape_count;
    }

    internal struct syncscope_setting
    {
        public syncscope_text name, value;
    }

    internal unsafe struct syncscope_side_info
    {
        public uint size, role, client, supplies;
        public syncscope_text match_id;
        public syncscope_description* description;
        public syncscope_text build_label;
        public syncscope_setting* settings;
        public nuint setting_count;
        public ulong byte_counting;
        public uint transport, tick_source;
    }

    internal struct syncscope_queue_options
    {
        public ulong bytes, wait_when_full;
    }

    internal unsafe struct syncscope_health
    {
        public uint size, failing;
        public ulong dropped_records, bytes_written;
        public fixed byte problem[512];
    }

    internal struct syncscope_recorder_options
    {
        public uint size, overwrite;
        public syncscope_queue_options queue;
    }

    internal struct syncscope_flight_options
    {
        public uint size;
        public long keep_us;
        public syncscope_maybe_int after_us;
        public ulong memory_bytes, clip_bytes;
        public syncscope_maybe_real correction_threshold;
        public syncscope_maybe_int correction_pause_us;
        public syncscope_queue_options queue;
    }

    internal struct syncscope_folder_options
    {
        public uint size, delete_oldest;
        public ulong quota_bytes;
        public syncscope_queue_options queue;
    }

    internal struct syncscope_clip_sender
    {
        public syncscope_text match_id;
        public uint client;
    }
}
