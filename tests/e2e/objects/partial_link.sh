#!/usr/bin/env bash
# What "ld -r" made of several sources is divided among them, as a linked file is.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need gcc objcopy clang ld.lld
echo 'static const char small[512] = {1}; int tiny(int i) { return small[i]; }' >tiny.c
{
    echo 'struct wide {'
    for i in $(seq 500); do echo "int field_$i;"; done
    echo '}; const char large[4096] = {1}; int wide(struct wide *w) { return large[w->field_1]; }'
} >wide.c
size_of() { size -A "$1" | awk -v name="$2" '$1 == name { print $2 }'; }
check_items() { # FILE FLAG...
    breakdown "$1" source,kind "${@:2}"
    expect_equal "$(row ship tiny.c constants) $(row ship wide.c constants)" "512 4096" "$*"
    expect_equal "$(row ship wide.c code)" "$((16#$(nm -S wide.o | awk '$4 == "wide" { print $2 }')))" "$*"
    expect_json out.json '.warnings // []' '[]'
}

# On RISC-V even a function's length is a pair of relocations.
for tools in "clang --target=riscv64-linux-gnu -gdwarf-aranges:ld.lld" gcc:ld; do
    ${tools%:*} -O0 -g -fPIC -c tiny.c wide.c
    ${tools#*:} -r tiny.o wide.o -o both.ko
    rm -f both.a
    ar rc both.a both.ko
    for file in both.ko both.a; do
        check_items "$file"
        breakdown "$file" source,section
        for section in .debug_info .debug_abbrev .debug_aranges .debug_line; do
            expect_equal "$(row file wide.c $section)" "$(size_of wide.o $section)" "$file $section"
        done
        listed=$(readelf -SW wide.o | sed -n 's/.*\] \.rela\.debug_info *RELA *[0-9a-f]* [0-9a-f]* \([0-9a-f]*\) .*/\1/p')
        expect_equal "$(row file wide.c .rela.debug_info)" $((16#$listed)) "$file relocations"
    done
done

objcopy --compress-debug-sections both.ko packed.ko
check_items packed.ko
expect_between "$(row file wide.c debug)" $((4 * $(row file tiny.c debug))) "$(wc -c <packed.ko)"

objcopy --only-keep-debug both.ko both.debug
objcopy --strip-debug --add-gnu-debuglink both.debug both.ko stripped.ko
check_items stripped.ko
check_items stripped.ko --debug-file both.debug
expect_status 2 sizeprof tiny.o --debug-file both.debug
expect_text stderr "another build"

gcc -O0 -g -gsplit-dwarf -fPIC -c tiny.c wide.c
ld -r tiny.o wide.o -o split.ko
check_items split.ko

# Where only one source has DWARF, or none has, no source gets what is another's.
gcc -O0 -fPIC -c tiny.c
gcc -O0 -g -fPIC -c wide.c
ld -r tiny.o wide.o -o half.ko
check_items half.ko
gcc -O0 -fPIC -c wide.c
ld -r tiny.o wide.o -o plain.ko
breakdown plain.ko source,kind
expect_equal "$(row ship tiny.c constants)" 512
