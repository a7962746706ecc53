using Syncscope.Native;

namespace Syncscope
{
    /// <summary>A point in the ground plane.</summary>
    public readonly struct MapPoint
    {
        private readonly double x, y;

        public MapPoint(double x, double y) => (this.x, this.y) = (x, y);
    }

    /// <summary>The body of a kind's entities. <c>raised</c> lifts its centre above the position,
    /// as when that is at the feet.</summary>
    public readonly struct BodyShape
    {
        private BodyShape(ShapeType type, syncscope_shape sizes)
        {
            sizes.type = (ushort)type;
            Native = sizes;
        }

        internal syncscope_shape Native { get; }

        public static BodyShape Sphere(double radius, double raised = 0) =>
            new(ShapeType.Sphere, new() { radius = radius, raised = raised });

        /// <summary>It stands upright, and its height is from tip to tip.</summary>
        public static BodyShape Capsule(double radius, double height, double raised = 0) =>
            new(ShapeType.Capsule, new() { radius = radius, height = height, raised = raised });

        /// <summary>Its length is along X, and its width along the other ground axis.</summary>
        public static BodyShape Box(double length, double width, double height, double raised = 0) =>
            new(ShapeType.Box,
                new() { length = length, width = width, height = height, raised = raised });
    }
}
