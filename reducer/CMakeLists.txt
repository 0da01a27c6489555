pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

sizeprof_layer(sp_reducer)
file(GLOB_RECURSE frameworks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/frameworks/*.c)
target_sources(sp_reducer PRIVATE ${frameworks} ${PROJECT_SOURCE_DIR}/runtime/protobuf/cursor.c)
target_link_libraries(sp_reducer PUBLIC sp_reports PRIVATE PkgConfig::LIBARCHIVE PkgConfig::YAML)
sizeprof_embed(sp_reducer sp_target_data */*.in ${PROJECT_SOURCE_DIR}/frameworks/*/*.in
               ${PROJECT_SOURCE_DIR}/frameworks/*/*.json ${PROJECT_SOURCE_DIR}/frameworks/*.json
               ${PROJECT_SOURCE_DIR}/runtime/ops.json)
