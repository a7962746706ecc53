using System;

namespace Syncscope.Native
{
    /// <summary>Unity's code stripping keeps what has an attribute of this name, or one derived
    /// from it, whichever assembly declares it.</summary>
    [AttributeUsage(AttributeTargets.All)]
    public class PreserveAttribute : Attribute { }
}
