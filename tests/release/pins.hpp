#pragma once

// The folder 0.1.0/ holds what that release promised, taken from its own headers and programs.
// Nothing in it is ever edited: a test here that fails has found a change that breaks users.

#include "support/files.hpp"

#include <QStringList>

namespace syncscope::test {

/// The path of a file in the release's folder.
QString pinPath(const QString& name);

/// The lines of a list, trimmed, without blank lines and comments.
QStringList listedLines(const QString& path);

/// Copies the release's recordings into a folder, since opening one may change its -wal file.
void copyRecordings(const Scratch& into);

} // namespace syncscope::test
