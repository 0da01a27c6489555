# The program in which `sizeprof verify` runs a library: see reducer/verify/driver/driver.h. sizeprof carries
# it ready-built, and its sources for other CPUs.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB driver_sources CONFIGURE_DEPENDS ${root}/reducer/verify/driver/*.[ch] ${root}/frameworks/driver/*.c
     ${root}/frameworks/*/driver/*.[ch] ${root}/runtime/protobuf/cursor.[ch] ${root}/runtime/include/infer.h)
add_executable(sp_driver ${driver_sources})
sizeprof_configure(sp_driver)
target_link_libraries(sp_driver PRIVATE ${CMAKE_DL_LIBS})
target_link_options(sp_driver PRIVATE -s)
set_target_properties(sp_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

sizeprof_embed_files(sp_reducer sp_driver_program $<TARGET_FILE:sp_driver>)
sizeprof_embed_files(sp_reducer sp_driver_sources "${driver_sources}")
