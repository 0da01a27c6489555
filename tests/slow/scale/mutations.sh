#!/usr/bin/env bash
# 10,000 seeded truncations and mutations of real files, debug info included: no crash, no hang.
# CI runs this under AddressSanitizer and UndefinedBehaviorSanitizer.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
odd dwarf5_rnglists compressed_debug arm_thumb no_section_headers packed_relocs comdat_archive coff_library pe_image macho
echo 'struct E { virtual ~E(); }; E::~E() {} int f(void (*g)()) { try { g(); } catch (E &) { return 1; } return 0; }' >catch.cc
aarch64-linux-gnu-g++ -O2 -g -fPIC -shared -Wl,-z,max-page-size=4096 catch.cc -o catch.so
strip -s "$BUILD/lib/libinfer.so" -o stripped.so
clang --target=wasm32 -O1 -c "$TESTS/wasm/pointers.c"
wasm-ld --no-entry --export-dynamic --emit-relocs pointers.o -o marked.wasm
sizeprof save dwarf5_rnglists/gcc5 -o report.jsonl
files=(
    dwarf5_rnglists/gcc5 dwarf5_rnglists/clang5 compressed_debug/zstd arm_thumb/mixed.so catch.so
    no_section_headers/bare.so packed_relocs/android.so comdat_archive/ops.a coff_library/z7.lib coff_library/import.lib
    pe_image/pdb.exe pe_image/mingw.exe macho/fat.dylib macho/arm64.a report.jsonl stripped.so marked.wasm
)
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # The search is a third of each run. The fuzzers look for leaks.
# A folder for each file, so that they can run side by side.
# shellcheck disable=SC2016 # The variables are the inner shell's.
printf '%s\n' "${files[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'file=$PWD/$1 && cd "$(mktemp -d -p .)" &&
    mutate "$file" "$0" sizeprof mutant --by op,module,source,symbol --jobs 1' $((10000 / ${#files[@]}))
