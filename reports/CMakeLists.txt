pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

sizeprof_layer(sp_reports)
target_link_libraries(sp_reports PUBLIC sp_analyzer PRIVATE PkgConfig::ZLIB)
sizeprof_embed(sp_reports sp_page_files page/*.html page/*.css page/*.js)
