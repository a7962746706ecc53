#include "window_driver.hpp"

#include "app/program.hpp"
#include "support/patience.hpp"

#include <QtWidgets>

namespace syncscope::test {

WindowDriver::WindowDriver(QSettings* settings) : window(session, settings, {1366, 768}) {
    window.show();
    settle();
}

void WindowDriver::settle() {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    if (QApplication::activeModalWidget() == nullptr) {
        window.activateWindow();
    }
    QVERIFY(inspector::settle(session, kPatienceMs));
    window.showStatus();
}

void WindowDriver::drop(const std::vector<std::filesystem::path>& files) {
    QList<QUrl> urls;
    for (const std::filesystem::path& file : files) {
        urls << QUrl::fromLocalFile(QString::fromStdString(file.string()));
    }
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({50, 50}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QDropEvent dropped({50, 50}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &dropped);
    settle();
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(window.windowHandle(), key, modifiers);
    settle();
}

void WindowDriver::click(QWidget& widget, QPoint point) {
    QTest::mouseClick(&widget, Qt::LeftButton, {}, point);
    settle();
}

void WindowDriver::click(const QString& button) {
    click(find(button), find(button).rect().center());
}

void WindowDriver::drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers) {
    QTest::mousePress(&widget, Qt::LeftButton, modifiers, from);
    QMouseEvent move(QEvent::MouseMove, to, widget.mapToGlobal(to), Qt::NoButton, Qt::LeftButton,
                     modifiers);
    QApplication::sendEvent(&widget, &move);
    QTest::mouseRelease(&widget, Qt::LeftButton, modifiers, to);
    settle();
}

void WindowDriver::hover(QWidget& widget, QPoint point) {
    QTest::mouseMove(window.windowHandle(), widget.mapTo(&window, point));
    settle();
}

void WindowDriver::wheel(QWidget& widget, QPoint point, int notches) {
    QWheelEvent event(point, widget.mapToGlobal(point), {}, {0, 120 * notches}, {}, {},
                      Qt::NoScrollPhase, false);
    QApplication::sendEvent(&widget, &event);
    settle();
}

void WindowDriver::answer(const QString& text) {
    QWidget* dialog = QApplication::activeModalWidget();
    QVERIFY(dialog != nullptr);
    auto* line = dialog->findChild<QLineEdit*>();
    line->clear();
    QTest::keyClicks(line, text);
    QTest::keyClick(line, Qt::Key_Return);
    settle();
}

void WindowDriver::goTo(const QString& place) {
    press(Qt::Key_G, Qt::ControlModifier);
    answer(place);
}

void WindowDriver::pick(const QString& box, const QString& entry) {
    auto& combo = find<QComboBox>(box);
    const int wanted = combo.findText(entry, Qt::MatchStartsWith);
    QVERIFY2(wanted >= 0, qPrintable(entry));
    for (int step = 0; step < combo.count() && combo.currentIndex() != wanted; ++step) {
        QTest::keyClick(&combo, combo.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
    }
    settle();
}

void WindowDriver::trigger(const QString& action) {
    window.findChild<QAction*>(action)->trigger();
    settle();
}

QString WindowDriver::text(const QString& label) {
    return find<QLabel>(label).isVisible() ? find<QLabel>(label).text().simplified() : QString();
}

QString WindowDriver::row(const QString& table, int index) {
    const QAbstractItemModel& model = *find<QTableView>(table).model();
    QStringList cells;
    for (int column = 0; column < model.columnCount(); ++column) {
        const QModelIndex cell = model.index(index, column);
        cells << cell.data().toString() +
                     (cell.data(inspector::TextTable::kDifferenceRole).toString().isEmpty() ? ""
                                                                                            : "!");
    }
    return cells.join(" | ");
}

} // namespace syncscope::test
