#pragma once

#include "app/main_window.hpp"
#include "recorder/measures/drone_files.hpp"

#include <QTest>

namespace syncscope::test {

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define SYNCSCOPE_THREAD_SANITIZER
#endif
#endif
/// ThreadSanitizer stops at QProcess's call of clone().
#if defined(SYNCSCOPE_THREAD_SANITIZER) || defined(__SANITIZE_THREAD__)
inline constexpr bool kHasQProcess = false;
#else
inline constexpr bool kHasQProcess = true;
#endif

/// A real window, worked by key and mouse. Each gesture returns once the window has settled.
class WindowDriver {
public:
    explicit WindowDriver(QSettings* settings = nullptr);

    void drop(const std::vector<std::filesystem::path>& files);
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void click(QWidget& widget, QPoint point);
    void click(const QString& button);
    void drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {});
    void hover(QWidget& widget, QPoint point);
    void wheel(QWidget& widget, QPoint point, int notches);
    /// Types into the dialog that is open, and presses Return.
    void answer(const QString& text);
    /// Ctrl+G.
    void goTo(const QString& place);
    /// Picks a combo box's entry with the keyboard.
    void pick(const QString& box, const QString& entry);
    void trigger(const QString& action);
    void settle();

    template <class Widget = QWidget>
    Widget& find(const QString& name) {
        auto* found = dynamic_cast<Widget*>(window.findChild<QWidget*>(name));
        if (found == nullptr) {
            qFatal("the window has no such widget: %s", qPrintable(name));
        }
        return *found;
    }

    [[nodiscard]] QString text(const QString& label);
    /// A row of a table as it is shown, with "!" after each highlighted cell.
    [[nodiscard]] QString row(const QString& table, int index);

    inspector::Session session;
    inspector::MainWindow window;
};

} // namespace syncscope::test
