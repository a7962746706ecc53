find_package(QCustomPlotQt6 REQUIRED)

add_library(syncscope_inspector STATIC)
add_library(Syncscope::inspector ALIAS syncscope_inspector)
syncscope_configure(syncscope_inspector FOLDERS state models charts views report inbox app)
target_include_directories(syncscope_inspector PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(syncscope_inspector
  PUBLIC Syncscope::recorder Qt6::Widgets
  PRIVATE Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)

# Widgets spend their time in Qt and in the recorder, and -O1 compiles in half the time.
target_compile_options(syncscope_inspector PRIVATE -O1)
target_precompile_headers(syncscope_inspector PRIVATE ${SYNCSCOPE_STANDARD_HEADERS}
  <QAction> <QApplication> <QBoxLayout> <QComboBox> <QHeaderView> <QLabel> <QLineEdit> <QMenu>
  <QMouseEvent> <QPainter> <QPainterPath> <QStyledItemDelegate> <QTableView> <QTimer>
  <QToolButton> <syncscope/recorder/match.hpp>)

qt_add_resources(syncscope_inspector icon PREFIX / BASE app FILES app/syncscope.svg)

# Session alone has signals.
qt_wrap_cpp(session_moc state/session.hpp)
target_sources(syncscope_inspector PRIVATE ${session_moc})

syncscope_program(syncscope-inspector FOLDERS main)
target_link_libraries(syncscope-inspector PRIVATE Syncscope::inspector)
