#pragma once

#include "state/initial_view.hpp"

#include <QSize>
#include <QStringList>

namespace syncscope::inspector {

/// What `syncscope-inspector` was asked to do. Texts are empty where nothing was given.
struct ProgramOptions {
    /// Throws a UsageError.
    static ProgramOptions parse(const QStringList& words);

    QString answer; ///< To --help or --version: print it, and do nothing else.
    QString reportForm;
    QStringList files;
    StartRequest start;
    std::optional<TimeRange> range;
    bool in3d = false;
    bool mirrored = false;
    QString level;
    QString levelBounds;
    QString shown; ///< For Docks::show().
    std::optional<QSize> size;
    bool light = false;
    QString screenshot;
    QString video;
    double speed = 1;
    bool force = false;
};

} // namespace syncscope::inspector
