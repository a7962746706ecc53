using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>Finds where a member lies in a struct, by setting it and seeing which byte changes.
    /// Marshal.OffsetOf tells of the marshalled layout, which is another if there is a bool or a
    /// string, and the other ways to ask need generated code.</summary>
    internal static class OffsetProbe<T> where T : struct
    {
        /// <param name="path">A member of T, then a member of that, and so on.</param>
        public static int OffsetOf(IEnumerable<StructMember> path)
        {
            Type type = path.Last().Type;
            if (type.IsValueType)
            {
                return FirstDifference(With(path, Zero(type)), With(path, AllOnes(type)));
            }
            object any = type.IsArray ? Array.CreateInstance(type.GetElementType()!, 0) : "";
            // The low bytes of an address may be zero.
            return FirstDifference(With(path, null), With(path, any)) / IntPtr.Size * IntPtr.Size;
        }

        /// <summary>The offset of HasValue in the nullable at the end of the path.</summary>
        public static int PresenceOf(IEnumerable<StructMember> path) =>
            FirstDifference(With(path, null), With(path, Zero(path.Last().Type)));

        /// <summary>In an array, since a copy on the stack may have anything in its padding.</summary>
        private static T[] With(IEnumerable<StructMember> path, object? value)
        {
            var holder = new T[1];
            holder.SetValue(With(typeof(T), path, value), 0);
            return holder;
        }

        private static object? With(Type type, IEnumerable<StructMember> path, object? value)
        {
            if (path.FirstOrDefault() is not StructMember member)
            {
                return value;
            }
            object boxed = Zero(type);
            member.Field.SetValue(boxed, With(member.Type, path.Skip(1), value));
            return boxed;
        }

        /// <summary>Without running a constructor, which might set members.</summary>
        private static object Zero(Type type) =>
            System.Runtime.CompilerServices.RuntimeHelpers.GetUninitializedObject(type);

        private static object AllOnes(Type type) => type.IsEnum
            ? Enum.ToObject(type, -1L)
            : Type.GetTypeCode(type) switch
            {
                TypeCode.Boolean => true,
                TypeCode.Char => char.MaxValue,
                TypeCode.SByte => (sbyte)-1,
                TypeCode.Byte => byte.MaxValue,
                TypeCode.Int16 => (short)-1,
                TypeCode.UInt16 => ushort.MaxValue,
                TypeCode.Int32 => -1,
                TypeCode.UInt32 => uint.MaxValue,
                TypeCode.Int64 => -1L,
                TypeCode.UInt64 => ulong.MaxValue,
                TypeCode.Single => BitConverter.Int32BitsToSingle(-1),
                TypeCode.Double => BitConverter.Int64BitsToDouble(-1),
                _ => (object)new Guid(new string('f', 32)),
            };

        private static int FirstDifference(T[] one, T[] other)
        {
            // An array of two tells the size of a T, which bounds the search.
            var pair = new T[2];
            int size;
            unsafe
            {
                fixed (byte* first = &Start(ref pair[0]), second = &Start(ref pair[1]))
                {
                    size = (int)(second - first);
                }
            }
            Span<byte> these = MemoryMarshal.CreateSpan(ref Start(ref one[0]), size);
            Span<byte> those = MemoryMarshal.CreateSpan(ref Start(ref other[0]), size);
            for (int offset = 0; offset < size; offset++)
            {
                if (these[offset] != those[offset])
                {
                    return offset;
                }
            }
            throw new NotSupportedException($"this runtime hides the layout of {typeof(T).Name}");
        }

        private static ref byte Start(ref T value) => ref Reinterpret.As<T, byte>(ref value);
    }
}
