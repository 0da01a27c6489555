# How the parts of sizeprof are built.

# sizeprof_configure(TARGET): the warnings and the include root that all of our code shares.
function(sizeprof_configure target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla
                         $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>)
endfunction()

# sizeprof_layer(TARGET): a static library of the C files under this folder, so a new file needs no listing.
# Those in a folder named driver are a program of their own; see Driver.cmake.
function(sizeprof_layer target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/driver/[^/]*$")
  add_library(${target} STATIC ${sources})
  sizeprof_configure(${target})
endfunction()

# sizeprof_embed(TARGET NAME GLOB...): builds data files into TARGET as `const sp_embedded NAME[]`.
# See support/embedded.h.
function(sizeprof_embed target name)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  sizeprof_embed_files(${target} ${name} "${files}")
endfunction()

# The same for a list of files, which the build may have yet to make.
function(sizeprof_embed_files target name files)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  add_custom_command(OUTPUT ${output} DEPENDS ${files} ${script} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DFILES=${files}" -DOUTPUT=${output}
                             -DROOT=${PROJECT_SOURCE_DIR} -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()
