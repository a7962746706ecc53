// The C interface's numbers that may be absent, which C# writes as nullable ones.

namespace Syncscope.Native
{
    internal struct syncscope_maybe_int
    {
        public long value, present;

        public static implicit operator syncscope_maybe_int(long? number) =>
            new() { value = number ?? 0, present = number.HasValue ? 1 : 0 };
    }

    internal struct syncscope_maybe_real
    {
        public double value;
        public long present;

        public static implicit operator syncscope_maybe_real(double? number) =>
            new() { value = number ?? 0, present = number.HasValue ? 1 : 0 };
    }

    internal struct syncscope_maybe_entity
    {
        public ulong value;
        public long present;

        public static implicit operator syncscope_maybe_entity(ulong? id) =>
            new() { value = id ?? 0, present = id.HasValue ? 1 : 0 };
    }
}
