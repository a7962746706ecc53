using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Syncscope
{
    /// <summary>Turns the members of a game's struct into fields. It throws NotSupportedException,
    /// with advice, at a member that cannot be recorded.</summary>
    internal static class FieldFinder<T> where T : struct
    {
        private const int MostSlots = 1024;
        private const int MostEnumerants = 1024;

        public static List<DescribedField> Find() => StructMember.Of(typeof(T))
            .SelectMany(member => Find(new[] { member }, member.RecordedName, new()))
            .ToList();

        private static List<DescribedField> Find(
            StructMember[] path, string name, RecordedAttribute outer)
        {
            StructMember member = path[^1];
            RecordedAttribute stated = member.Attribute ?? outer;
            bool isPlain = member.InlineLength > 0 || !member.Type.IsValueType
                || member.Type.IsPrimitive || member.Type == typeof(decimal)
                || StorageOf(member.Type) != null;
            List<DescribedField> fields =
                isPlain ? new() { Plain(path, name, stated) } : Nested(path, name, stated);
            FieldRole role = member.Attribute?.Role ?? FieldRole.None;
            return role == FieldRole.None ? fields : WithRole(fields, role, name, path);
        }

        private static List<DescribedField> Nested(
            StructMember[] path, string name, RecordedAttribute stated)
        {
            List<StructMember> members = StructMember.Of(path[^1].Type);
            // A struct that only wraps one value adds nothing to its name.
            return members.SelectMany(member => Find(path.Append(member).ToArray(),
                members.Count == 1 ? name : name + "_" + member.RecordedName, stated)).ToList();
        }

        private static List<DescribedField> WithRole(
            List<DescribedField> fields, FieldRole role, string name, StructMember[] path)
        {
            if (role == FieldRole.Position)
            {
                Require(fields.Count is 2 or 3, path, "is a position, so it needs 2 or 3 members");
                bool areNamed = fields.All(each => "xyz".Contains(each.Name[^1]));
                var axes = fields.OrderBy(each => areNamed ? each.Name[^1] : 0).ToList();
                for (int axis = 0; axis < axes.Count; axis++)
                {
                    axes[axis].Role = FieldRole.PositionX + axis;
                }
                return fields;
            }
            if (role == FieldRole.Orientation && fields.Count == 4)
            {
                // Libraries differ in whether w comes first or last.
                var parts = "xyzw".Select(axis => fields.Find(each => each.Name[^1] == axis));
                Require(!parts.Contains(null), path, "needs members called x, y, z and w");
                Slot[] slots = parts.SelectMany(part => part!.Slots).ToArray();
                fields = new() { new DescribedField(name, path[0].Name, fields[0].Stated, slots) };
            }
            Require(fields.Count == 1, path, $"has {fields.Count} members, so it cannot be a {role}");
            fields[0].Role = role;
            return fields;
        }

        /// <summary>One value, or an array of them.</summary>
        private static DescribedField Plain(
            StructMember[] path, string name, RecordedAttribute stated)
        {
            int inlineLength = path[^1].InlineLength;
            StructMember[] whole =
                inlineLength > 0 ? path.Append(StructMember.Of(path[^1].Type)[0]).ToArray() : path;
            Type type = whole[^1].Type;
            bool isArray = type.IsSZArray && inlineLength == 0;
            type = isArray ? type.GetElementType()! : type;
            (Storage storage, int size) = StorageOf(type) ?? throw Unsupported(path,
                $"holds a {type.Name}, which cannot be recorded; mark it [NotRecorded]");
            Require(!isArray || stated.Count > 0, path,
                "is an array, so it needs [Recorded(Count = ...)] or [NotRecorded]");
            int count = isArray ? stated.Count : Math.Max(inlineLength, 1);
            Require(count <= MostSlots, path, $"has {count} values; the limit is {MostSlots}");

            string[] enumerants = EnumerantsOf(type);
            int nullable = Array.FindLastIndex(path, each => each.Type != each.Field.FieldType);
            var first = new Slot
            {
                Type = TypeOf(path, stated, storage, enumerants),
                Storage = storage,
                Size = size,
                Offset = OffsetProbe<T>.OffsetOf(whole),
                Presence = nullable < 0 ? -1 : OffsetProbe<T>.PresenceOf(path.Take(nullable + 1)),
            };
            var slots = new Slot[count];
            for (int index = 0; index < count; index++)
            {
                slots[index] = first;
                slots[index].Element = isArray ? index : -1;
                slots[index].Offset += isArray ? 0 : index * size;
            }
            return new DescribedField(name, path[0].Name, stated, slots)
            {
                Enumerants = first.Type == FieldType.Enum ? enumerants : Array.Empty<string>(),
            };
        }

        private static FieldType TypeOf(
            StructMember[] path, RecordedAttribute stated, Storage storage, string[] enumerants)
        {
            FieldType natural = storage switch
            {
                Storage.Single or Storage.Double => FieldType.Real,
                Storage.String or Storage.Guid => FieldType.Text,
                Storage.Bool => FieldType.Bool,
                _ => enumerants.Length > 0 ? FieldType.Enum : FieldType.Integer,
            };
            FieldType type =
                stated.StatedType ?? (stated.Role == FieldRole.Parent ? FieldType.Entity : natural);
            Require(type == natural || (natural, type) is (FieldType.Real, FieldType.Angle)
                or (FieldType.Text, FieldType.Entity)
                or (FieldType.Integer or FieldType.Enum, not (FieldType.Text or FieldType.Enum)),
                path, $"cannot be recorded as {type}, only as {natural}");
            return type;
        }

        /// <summary>The names by value. None for flags, or for values that are no list's indices.
        /// </summary>
        private static string[] EnumerantsOf(Type type)
        {
            if (!type.IsEnum || type.IsDefined(typeof(FlagsAttribute), inherit: false))
            {
                return Array.Empty<string>();
            }
            double[] values = Enum.GetValues(type).Cast<IConvertible>()
                .Select(value => value.ToDouble(CultureInfo.InvariantCulture)).ToArray();
            bool areIndices = values.Length > 0 && values.Min() >= 0 && values.Max() < MostEnumerants;
            return Enumerable.Range(0, areIndices ? (int)values.Max() + 1 : 0)
                .Select(value => Enum.ToObject(type, value).ToString()).ToArray();
        }

        /// <summary>With its size in bytes. An enum has the type code of its number.</summary>
        private static (Storage, int)? StorageOf(Type type) => Type.GetTypeCode(type) switch
        {
            TypeCode.Boolean => (Storage.Bool, 1),
            TypeCode.SByte => (Storage.Signed, 1),
            TypeCode.Byte => (Storage.Unsigned, 1),
            TypeCode.Int16 => (Storage.Signed, 2),
            TypeCode.UInt16 or TypeCode.Char => (Storage.Unsigned, 2),
            TypeCode.Int32 => (Storage.Signed, 4),
            TypeCode.UInt32 => (Storage.Unsigned, 4),
            TypeCode.Int64 => (Storage.Signed, 8),
            TypeCode.UInt64 => (Storage.Unsigned, 8),
            TypeCode.Single => (Storage.Single, 4),
            TypeCode.Double => (Storage.Double, 8),
            TypeCode.String => (Storage.String, IntPtr.Size),
            _ => type == typeof(Guid) ? (Storage.Guid, 16) : null,
        };

        private static void Require(bool holds, StructMember[] path, string otherwise)
        {
            if (!holds)
            {
                throw Unsupported(path, otherwise);
            }
        }

        private static NotSupportedException Unsupported(StructMember[] path, string why) =>
            new($"{typeof(T).Name}.{string.Join(".", path.Select(each => each.Name))} {why}");
    }
}
