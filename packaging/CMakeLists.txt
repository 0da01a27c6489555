# What `cmake --install` and `cpack` give: the components sizeprof and libinfer.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME sizeprof)
install(TARGETS sizeprof)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/compare-builds TYPE BIN RENAME sizeprof-compare-builds)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

# `sudo cmake --install` leaves a manifest that belongs to root. A later cpack may replace it, but not write to it.
install(CODE "file(REMOVE \"${PROJECT_BINARY_DIR}/install_manifest_\${CMAKE_INSTALL_COMPONENT}.txt\")" ALL_COMPONENTS)

if(TARGET manual) # A cross build without an emulator cannot generate these.
  set(generated ${PROJECT_BINARY_DIR}/cli)
  install(FILES ${generated}/sizeprof.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${generated}/sizeprof.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME sizeprof)
  # zsh looks in site-functions under /usr/local, but Debian's looks only in vendor-completions under /usr.
  foreach(folder site-functions vendor-completions)
    install(FILES ${generated}/sizeprof.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder} RENAME _sizeprof)
  endforeach()
endif()

# The package names a program of the build machine, so it suits a project of any architecture.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/sizeprof)
configure_package_config_file(sizeprofConfig.cmake.in sizeprofConfig.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(sizeprofConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sizeprofConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/sizeprofConfigVersion.cmake
              ${PROJECT_SOURCE_DIR}/cmake/SizeprofBudget.cmake DESTINATION ${package_folder})

if(SIZEPROF_RUNTIME) # The runtime installs the rest of its component, since it also builds alone.
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/libinfer RENAME copyright
          COMPONENT libinfer)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sizeprof authors")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SIZEPROF_PACKAGE_NAME sizeprof)
set(CPACK_DEBIAN_SIZEPROF_PACKAGE_SUGGESTS cmake)
set(CPACK_DEBIAN_SIZEPROF_DESCRIPTION "Attributes each byte of a library to an op, a type and a module, writes the
build config for a smaller one, and guards its size in CI.")
set(CPACK_DEBIAN_LIBINFER_PACKAGE_NAME libinfer)
set(CPACK_DEBIAN_LIBINFER_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBINFER_DESCRIPTION "libinfer, a small ONNX runtime that sizeprof can reduce, and the infer program.")
include(CPack)
