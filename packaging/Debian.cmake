# The three Debian packages that `./dev package` makes.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Syncscope authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(same_tools "syncscope (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_TOOLS_PACKAGE_NAME syncscope)
set(CPACK_DEBIAN_TOOLS_DESCRIPTION
  "The syncscope command, the recorder's C library and two sample games. Nothing here needs Qt.")
set(CPACK_DEBIAN_TOOLS_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_TOOLS_PACKAGE_SUGGESTS "syncscope-inspector, sqlite3")
set(CPACK_DEBIAN_TOOLS_PACKAGE_GENERATE_SHLIBS ON)

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libsyncscope-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
  "Headers and libraries of netcore and the recorder, for CMake and pkg-config.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "${same_tools}, capnproto, libarchive-dev, libcapnp-dev, \
libfmt-dev, libpcap-dev, libsimdjson-dev, libsodium-dev, libsqlite3-dev, libtomlplusplus-dev, \
libzstd-dev, pkg-config, zlib1g-dev")

set(CPACK_DEBIAN_INSPECTOR_PACKAGE_NAME syncscope-inspector)
set(CPACK_DEBIAN_INSPECTOR_DESCRIPTION
  "The inspector, which also draws HTML and PDF reports, and the sample game's window.")
# Qt loads the plugins and the font at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_INSPECTOR_PACKAGE_DEPENDS "${same_tools}, qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_INSPECTOR_PACKAGE_SUGGESTS ffmpeg)

include(CPack)
