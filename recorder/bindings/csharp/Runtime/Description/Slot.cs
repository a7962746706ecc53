using System;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>How a value lies in the game's memory.</summary>
    internal enum Storage { Single, Double, Signed, Unsigned, Bool, String, Guid }

    /// <summary>Where one value of a row is in the game's struct, and how to read it.</summary>
    internal unsafe struct Slot
    {
        public const long Absent = 0x7FF80000AB5E0700;
        private const long NoEntity = unchecked((long)Tap.NoEntity);

        public FieldType Type;
        public Storage Storage;
        public int Size, Offset;

        /// <summary>The offset of the enclosing nullable's HasValue, or -1.</summary>
        public int Presence;

        /// <summary>The index in the array that <see cref="Offset"/> refers to, or -1.</summary>
        public int Element;

        /// <summary>The bits of the value, given the first byte of a pinned struct.</summary>
        public readonly long Read(byte* start, in TapCall call)
        {
            if (Presence >= 0 && start[Presence] == 0)
            {
                return Type == FieldType.Entity ? NoEntity : Absent;
            }
            if (Element < 0)
            {
                return ReadAt(start + Offset, call);
            }
            Array? array = Reinterpret.As<byte, Array?>(ref start[Offset]);
            if (array == null || Element >= array.Length)
            {
                return Absent;
            }
            fixed (byte* first = &Reinterpret.As<Array, byte[]>(ref array)[0])
            {
                return ReadAt(first + Element * Size, call);
            }
        }

        private readonly long ReadAt(byte* at, in TapCall call) => Storage switch
        {
            Storage.Single => BitConverter.DoubleToInt64Bits(*(float*)at),
            Storage.Double => *(long*)at,
            Storage.Bool => *at != 0 ? 1 : 0,
            Storage.String => OfWords(Reinterpret.As<byte, string?>(ref *at), call),
            Storage.Guid => OfGuid(*(Guid*)at, call),
            _ => Type == FieldType.Entity ? EntityAt(at, call) : OfInteger(IntegerAt(at)),
        };

        private readonly long SignedAt(byte* at) =>
            Size switch { 1 => *(sbyte*)at, 2 => *(short*)at, 4 => *(int*)at, _ => *(long*)at };

        private readonly long IntegerAt(byte* at) => Storage == Storage.Signed
            ? SignedAt(at)
            : SignedAt(at) & (long)(ulong.MaxValue >> (64 - 8 * Size));

        private readonly long OfInteger(long number) =>
            Type is FieldType.Real or FieldType.Angle ? BitConverter.DoubleToInt64Bits(number)
            : Type == FieldType.Bool && number != 0 ? 1
            : number;

        /// <summary>-1, or all ones of any width, is the usual way to write "nobody".</summary>
        private readonly long EntityAt(byte* at, in TapCall call) =>
            SignedAt(at) == -1 ? NoEntity
            : Storage == Storage.Signed ? (long)call.EntityId(SignedAt(at))
            : IntegerAt(at);

        private readonly long OfWords(string? words, in TapCall call) =>
            Type == FieldType.Entity ? (long)call.EntityId(words)
            : words == null ? Absent
            : call.TextValue(words);

        private readonly long OfGuid(Guid guid, in TapCall call)
        {
            if (Type == FieldType.Entity)
            {
                return (long)call.EntityId(guid);
            }
            Span<char> words = stackalloc char[36];
            guid.TryFormat(words, out _);
            return call.TextValue(words);
        }
    }
}
