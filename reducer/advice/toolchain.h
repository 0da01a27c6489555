// What built a file, as far as the file shows. Advice is spelled for these tools, and left out where they
// cannot follow it.
#pragma once
#include "analyzer/facts/facts.h"

// Bits, so that a piece of advice can name the languages that it is for.
typedef enum { SP_LANGUAGE_C = 1, SP_LANGUAGE_RUST = 2, SP_LANGUAGE_GO = 4 } sp_language; // C includes C++.

// Whose command line the build uses. Clang for MSVC's ABI counts as MSVC, and for MinGW's as GCC.
typedef enum { SP_DRIVER_GCC, SP_DRIVER_CLANG, SP_DRIVER_APPLE, SP_DRIVER_MSVC } sp_driver;

// An ELF file that names no other linker is taken to be from GNU ld.
typedef enum { SP_LINKER_OTHER, SP_LINKER_GNU, SP_LINKER_GOLD, SP_LINKER_LLD, SP_LINKER_MOLD } sp_linker;

typedef struct {
    sp_language language; // That of most of the code.
    bool has_cpp;
    sp_driver driver;
    sp_linker linker;
    unsigned linker_release; // The major version of lld or mold, or zero.
    unsigned oldest_gcc;     // Likewise, among the GCCs that compiled any part, start-up files included.
    bool is_cross;           // The file is for another CPU than this machine's.
    // What goes before "strip" or "objcopy" to name one that reads this file: "", "llvm-" or
    // "arm-linux-gnueabihf-".
    const char *binutils;
} sp_toolchain;

sp_toolchain sp_toolchain_of(const sp_facts *facts);
