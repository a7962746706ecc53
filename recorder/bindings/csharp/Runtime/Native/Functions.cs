using System;
using System.Runtime.InteropServices;

namespace Syncscope.Native
{
    internal enum Status { Ok, Empty, InvalidArgument, Failed, OutOfMemory }

    /// <summary>The functions of syncscope.h. None calls back into managed code.</summary>
    internal static unsafe class Functions
    {
        // With its prefix, since Windows cannot tell syncscope.dll from this assembly.
        public const string Library = "libsyncscope";

        [DllImport(Library)]
        public static extern byte* syncscope_version();
        [DllImport(Library)]
        public static extern byte* syncscope_last_error();
        [DllImport(Library)]
        public static extern syncscope_text syncscope_text_of(byte* text);
        [DllImport(Library)]
        public static extern Status syncscope_record_connection(
            IntPtr tap, in syncscope_connection record);
        [DllImport(Library)]
        public static extern Status syncscope_record_control(
            IntPtr tap, in syncscope_control record);
        [DllImport(Library)]
        public static extern Status syncscope_record_tick_timing(
            IntPtr tap, in syncscope_tick_timing record);
        [DllImport(Library)]
        public static extern Status syncscope_record_packet(IntPtr tap, in syncscope_packet record);
        [DllImport(Library)]
        public static extern Status syncscope_record_intent(IntPtr tap, in syncscope_intent record);
        [DllImport(Library)]
        public static extern Status syncscope_record_intent_applied(
            IntPtr tap, in syncscope_intent_applied record);
        [DllImport(Library)]
        public static extern Status syncscope_record_influence(
            IntPtr tap, in syncscope_influence record);
        [DllImport(Library)]
        public static extern Status syncscope_record_snapshot(
            IntPtr tap, in syncscope_snapshot record);
        [DllImport(Library)]
        public static extern Status syncscope_record_ack(IntPtr tap, in syncscope_ack record);
        [DllImport(Library)]
        public static extern Status syncscope_record_server_state(
            IntPtr tap, in syncscope_server_state record);
        [DllImport(Library)]
        public static extern Status syncscope_record_received_state(
            IntPtr tap, in syncscope_received_state record);
        [DllImport(Library)]
        public static extern Status syncscope_record_predicted_state(
            IntPtr tap, in syncscope_predicted_state record);
        [DllImport(Library)]
        public static extern Status syncscope_record_reconcile(
            IntPtr tap, in syncscope_reconcile record);
        [DllImport(Library)]
        public static extern Status syncscope_record_frame(IntPtr tap, in syncscope_frame record);
        [DllImport(Library)]
        public static extern Status syncscope_record_action(IntPtr tap, in syncscope_action record);
        [DllImport(Library)]
        public static extern Status syncscope_record_rewind(IntPtr tap, in syncscope_rewind record);
        [DllImport(Library)]
        public static extern Status syncscope_record_event(IntPtr tap, in syncscope_event record);
        [DllImport(Library)]
        public static extern Status syncscope_record_notice(IntPtr tap, in syncscope_notice record);
        [DllImport(Library)]
        public static extern Status syncscope_record_mark(IntPtr tap, in syncscope_mark record);
        [DllImport(Library)]
        public static extern Status syncscope_record_gap(IntPtr tap, in syncscope_gap record);
        [DllImport(Library)]
        public static extern Status syncscope_record_round(IntPtr tap, in syncscope_round record);
        [DllImport(Library)]
        public static extern Status syncscope_record_name(IntPtr tap, in syncscope_name record);
        [DllImport(Library)]
        public static extern Status syncscope_record_log(IntPtr tap, in syncscope_log record);
        [DllImport(Library)]
        public static extern Status syncscope_record_counter(
            IntPtr tap, in syncscope_counter record);
        [DllImport(Library)]
        public static extern Status syncscope_record_control_ex(
            IntPtr tap, in syncscope_control_ex record);
        [DllImport(Library)]
        public static extern Status syncscope_record_influence_ex(
            IntPtr tap, in syncscope_influence_ex record);
        [DllImport(Library)]
        public static extern Status syncscope_record_reconcile_ex(
            IntPtr tap, in syncscope_reconcile_ex record);
        [DllImport(Library)]
        public static extern ulong syncscope_entity_id(
            IntPtr tap, long time_us, syncscope_text name);
        [DllImport(Library)]
        public static extern uint syncscope_client_id(
            IntPtr tap, long time_us, syncscope_text name);
        [DllImport(Library)]
        public static extern long syncscope_text_value(
            IntPtr tap, long time_us, syncscope_text text);
        [DllImport(Library)]
        public static extern uint syncscope_entity_hash(
            ulong id, ushort kind, syncscope_values values);
        [DllImport(Library)]
        public static extern Status syncscope_recorder_open(
            syncscope_text path, in syncscope_recorder_options options,
            out RecorderHandle recorder);
        [DllImport(Library)]
        public static extern Status syncscope_recorder_add_side(
            RecorderHandle recorder, in syncscope_side_info info, out IntPtr tap);
        [DllImport(Library)]
        public static extern Status syncscope_recorder_health(
            RecorderHandle recorder, ref syncscope_health health);
        [DllImport(Library)]
        public static extern byte* syncscope_recorder_path(RecorderHandle recorder);
        [DllImport(Library)]
        public static extern Status syncscope_recorder_finish(RecorderHandle recorder);
        [DllImport(Library)]
        public static extern void syncscope_recorder_close(IntPtr recorder);
        [DllImport(Library)]
        public static extern Status syncscope_flight_open(
            in syncscope_side_info info, in syncscope_flight_options options,
            out FlightHandle flight, out IntPtr tap);
        [DllImport(Library)]
        public static extern Status syncscope_flight_take_mark(
            FlightHandle flight, ref syncscope_mark mark);
        [DllImport(Library)]
        public static extern Status syncscope_flight_take_clip(
            FlightHandle flight, out IntPtr clip);
        [DllImport(Library)]
        public static extern Status syncscope_flight_health(
            FlightHandle flight, ref syncscope_health health);
        [DllImport(Library)]
        public static extern Status syncscope_flight_finish(FlightHandle flight);
        [DllImport(Library)]
        public static extern void syncscope_flight_close(IntPtr flight);
        [DllImport(Library)]
        public static extern void* syncscope_clip_data(ClipHandle clip);
        [DllImport(Library)]
        public static extern nuint syncscope_clip_size(ClipHandle clip);
        [DllImport(Library)]
        public static extern void syncscope_clip_free(IntPtr clip);
        [DllImport(Library)]
        public static extern Status syncscope_folder_open(
            syncscope_text path, in syncscope_folder_options options, out FolderHandle folder);
        [DllImport(Library)]
        public static extern Status syncscope_folder_record(
            FolderHandle folder, in syncscope_side_info info, out RecorderHandle recorder,
            out IntPtr tap);
        [DllImport(Library)]
        public static extern Status syncscope_folder_store(
            FolderHandle folder, void* clip, nuint clip_size, syncscope_clip_sender* sender,
            byte* path, nuint path_capacity);
        [DllImport(Library)]
        public static extern void syncscope_folder_close(IntPtr folder);
    }
}
