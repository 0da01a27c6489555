pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET libarchive)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)

sizeprof_layer(sp_analyzer)
target_link_libraries(sp_analyzer PUBLIC sp_support PRIVATE PkgConfig::LIBELF PkgConfig::LIBARCHIVE
                      ${ZYDIS_LIBRARY} ${IBERTY_LIBRARY})

sizeprof_embed(sp_analyzer sp_frameworks ${PROJECT_SOURCE_DIR}/frameworks/*/rules.json)

# libdwarf 20210528 has no pkg-config file, and each release keeps its headers somewhere else.
find_path(LIBDWARF_INCLUDE_DIR libdwarf.h PATH_SUFFIXES libdwarf libdwarf-0 libdwarf-2 REQUIRED)
find_library(LIBDWARF_LIBRARY dwarf REQUIRED)
pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET zlib libzstd)
file(GLOB dwarf_sources CONFIGURE_DEPENDS debug/dwarf/*.c)
set_source_files_properties(${dwarf_sources} PROPERTIES COMPILE_OPTIONS -isystem${LIBDWARF_INCLUDE_DIR})
target_link_libraries(sp_analyzer PRIVATE ${LIBDWARF_LIBRARY} PkgConfig::COMPRESSION)

if(SIZEPROF_HAS_DEMANGLER)
  target_sources(sp_analyzer PRIVATE profile/names/msvc_names.cpp)
  target_compile_features(sp_analyzer PRIVATE cxx_std_17)
  set_source_files_properties(profile/names/msvc_names.c PROPERTIES COMPILE_DEFINITIONS SIZEPROF_MSVC_NAMES)
  # LLVM is built without RTTI, which UBSan's check of virtual calls would need.
  set_source_files_properties(profile/names/msvc_names.cpp PROPERTIES
                              COMPILE_OPTIONS "-fno-rtti;-fno-sanitize=vptr;-isystem${LLVM_DEMANGLE_INCLUDE_DIR}")
  target_link_libraries(sp_analyzer PRIVATE ${LLVM_DEMANGLE_LIBRARY})
endif()
