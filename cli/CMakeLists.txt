# The commands are a library, so that the manual page and shell completion can be generated from them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(sp_cli STATIC ${sources})
sizeprof_configure(sp_cli)
target_compile_definitions(sp_cli PUBLIC SIZEPROF_VERSION="${PROJECT_VERSION}")
target_link_libraries(sp_cli PUBLIC sp_reports sp_analyzer sp_reducer sp_frameworks)

add_executable(sizeprof main.c)
sizeprof_configure(sizeprof)
target_link_libraries(sizeprof PRIVATE sp_cli)
add_executable(sizeprof::sizeprof ALIAS sizeprof)

# The generator has to run where it is built.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_executable(sizeprof-manual manual/main.c manual/man_page.c manual/completion.c)
  sizeprof_configure(sizeprof-manual)
  target_link_libraries(sizeprof-manual PRIVATE sp_cli)
  set_target_properties(sizeprof-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(manual sizeprof.1 sizeprof.bash sizeprof.zsh)
  add_custom_command(OUTPUT ${manual} COMMAND sizeprof-manual ${manual} DEPENDS sizeprof-manual VERBATIM)
  add_custom_target(manual ALL DEPENDS ${manual})
endif()
