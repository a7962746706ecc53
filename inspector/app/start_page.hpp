#pragma once

#include <QWidget>
#include <functional>

class QLabel;
class QVBoxLayout;

namespace syncscope::inspector {

/// What the window shows before a match is open: the ways to get one, and the recent ones.
class StartPage : public QWidget {
public:
    /// Its buttons trigger the window's actions.
    StartPage(const QWidget& window, std::function<void(const QStringList&)> open);

    /// Each entry lists the files that were opened together.
    void setRecent(const QList<QStringList>& recent);
    /// What the window is doing or waiting for; empty for nothing.
    void setActivity(const QString& text);

private:
    std::function<void(const QStringList&)> open_;
    QVBoxLayout* recent_;
    QLabel* recentTitle_;
    QLabel* activity_;
};

/// Names such an entry on a button or in a menu.
QString recentText(const QStringList& files);

} // namespace syncscope::inspector
