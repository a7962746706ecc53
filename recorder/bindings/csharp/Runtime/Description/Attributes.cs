using System;
using Syncscope.Native;

namespace Syncscope
{
    /// <summary>Says more about a field or auto-property of a recorded struct, or takes in a private
    /// field. On a nested struct it holds for each member that has none of its own.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class RecordedAttribute : PreserveAttribute
    {
        public RecordedAttribute(FieldRole role = FieldRole.None) => Role = role;

        public FieldRole Role { get; }

        /// <summary>By default the member's name in snake case.</summary>
        public string? Name { get; set; }

        public string? Unit { get; set; }

        /// <summary>Needed only for an angle, or a reference to an entity.</summary>
        public FieldType Type { get => StatedType ?? FieldType.Real; set => StatedType = value; }

        /// <summary>Of an array: the most elements that are recorded.</summary>
        public int Count { get; set; }

        /// <summary>The range. An angle needs one: its full turn.</summary>
        public double Min { get; set; }

        public double Max { get; set; }

        /// <summary>The resolution on the wire; 0 if exact.</summary>
        public double Step { get; set; }

        /// <summary>The resolution at which the owner gets it, if not <see cref="Step"/>.</summary>
        public double OwnerStep { get => StatedOwnerStep ?? Step; set => StatedOwnerStep = value; }

        /// <summary>A prediction error up to this is not corrected.</summary>
        public double Tolerance { get; set; }

        /// <summary>A change below this need not be sent at once.</summary>
        public double Threshold { get; set; }

        /// <summary>The owner's client predicts it. If no field says so, the position is taken as
        /// predicted.</summary>
        public bool Predicted { get; set; }

        public FieldLayer Layer { get; set; }

        public SeenBy SeenBy { get; set; }

        internal FieldType? StatedType { get; private set; }

        internal double? StatedOwnerStep { get; private set; }
    }

    /// <summary>Leaves a public field or an auto-property out of the recording.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class NotRecordedAttribute : PreserveAttribute { }
}
