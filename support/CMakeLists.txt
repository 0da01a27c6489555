pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.72)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)

sizeprof_layer(sp_support)
target_link_libraries(sp_support PUBLIC PkgConfig::GLIB PkgConfig::CJSON m PRIVATE PkgConfig::PCRE2)
