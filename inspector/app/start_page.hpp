#pragma once

#include <QWidget>
#include <functional>

class QVBoxLayout;

namespace syncscope::inspector {

/// What the window shows before a match is open: how to get a recording, and the recent ones.
class StartPage : public QWidget {
public:
    StartPage(std::function<void()> browse, std::function<void(const QStringList&)> open);

    /// Each entry lists the files that were opened together.
    void setRecent(const QList<QStringList>& recent);

private:
    std::function<void(const QStringList&)> open_;
    QVBoxLayout* recent_;
};

/// Names such an entry on a button or in a menu.
QString recentText(const QStringList& files);

} // namespace syncscope::inspector
