sizeprof_layer(sp_reducer)
target_sources(sp_reducer PRIVATE ${PROJECT_SOURCE_DIR}/runtime/protobuf/cursor.c)
target_link_libraries(sp_reducer PUBLIC sp_reports)
sizeprof_embed(sp_reducer sp_target_data */*.in ${PROJECT_SOURCE_DIR}/frameworks/*/*.in
               ${PROJECT_SOURCE_DIR}/frameworks/*/*.json ${PROJECT_SOURCE_DIR}/frameworks/*.json
               ${PROJECT_SOURCE_DIR}/runtime/ops.json)
include(${PROJECT_SOURCE_DIR}/cmake/Driver.cmake)

# Where `reduce` finds the runtimes that are installed with it.
include(GNUInstallDirs)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(choices/choices.c PROPERTIES COMPILE_DEFINITIONS SP_LIB_FROM_BIN="${lib_from_bin}")
