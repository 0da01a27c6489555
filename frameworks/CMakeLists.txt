pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

sizeprof_layer(sp_frameworks)
target_link_libraries(sp_frameworks PUBLIC sp_reducer PRIVATE PkgConfig::LIBARCHIVE PkgConfig::YAML)
