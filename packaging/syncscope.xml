<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-syncscope-recording">
    <comment>Syncscope recording</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="syncscope"/>
    <glob pattern="*.syncdb"/>
  </mime-type>
</mime-info>
