#!/usr/bin/env bash
# A trimmed library runs what was kept, and the usual tools work on it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/trim/lib.sh
. "$TESTS/trim/lib.sh"
need llvm-readelf llvm-strip gdb ld.lld
compile_toy -g
link_toy -g
before=$(sha256sum <full/libtoy.so)
trim_toy full/libtoy.so small/libtoy.so
expect_trimmed_answers small
expect_clean_readelf small/libtoy.so
expect_json trim.json '[.kept_ops, .dropped_ops, .page_size]' '[["Keep"],["After","Before"],4096]'
expect_json trim.json '[.files[].file_bytes]' "[$(size_of full/libtoy.so),$(size_of small/libtoy.so)]"

# The input is as it was, and gives the same bytes again.
trim_toy full/libtoy.so again.so --jobs 1
cmp again.so small/libtoy.so
expect_equal "$(sha256sum <full/libtoy.so)" "$before" "the input"

# Of 146 stages, 4 are Keep's. The others lose their symbols, unwind entries, relocations and strings.
count() { readelf -W "$1" "$2" | grep -c "$3"; }
expect_equal "$(count -s full/libtoy.so 'FUNC.*stage.*forward')" 146 "stages at first"
expect_equal "$(count -s small/libtoy.so 'FUNC.*stage.*forward')" 4 "stages"
expect_between $(($(count -wf full/libtoy.so FDE) - $(count -wf small/libtoy.so FDE))) 284 290 "FDEs gone"
expect_between "$(count -r small/libtoy.so R_)" 1 $(($(count -r full/libtoy.so R_) - 142 * 5)) "relocations"
section_size() { size -A "$1" | awk -v name="$2" '$1 == name { sum += $2 } END { print sum }'; }
expect_between "$(section_size small/libtoy.so .gcc_except_table)" 1 $(($(section_size full/libtoy.so .gcc_except_table) / 20))
expect_between "$(section_size small/libtoy.so .text)" 1 $(($(section_size full/libtoy.so .text) / 4))
if grep -q "second message" small/libtoy.so; then fail "a string of an op that is gone is still there"; fi

# The note tells what was kept, and from which build.
objcopy --dump-section .note.sizeprof.trim=note small/libtoy.so /dev/null
tail -c +25 note | tr -d '\0' >note.json
expect_json note.json '[.build_id, (.kept | keys)]' \
    "[\"$(readelf -n full/libtoy.so | sed -n 's/.*Build ID: //p')\",[\"Keep\"]]"

for strip in strip llvm-strip; do
    mkdir "by-$strip"
    $strip small/libtoy.so -o "by-$strip/libtoy.so" 2>complaints
    expect_equal "$(cat complaints)" "" "what $strip says"
    expect_between "$(size_of "by-$strip/libtoy.so")" 1 "$(size_of small/libtoy.so)" "the size after $strip"
    expect_trimmed_answers "by-$strip"
done

for linker in bfd lld; do
    g++ -fuse-ld=$linker main.o small/libtoy.so -o "main-$linker"
    expect_trimmed_answers small ./main "./main-$linker"
done

LD_LIBRARY_PATH=small gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' \
    -ex 'break check' -ex run -ex backtrace --args ./main Keep >gdb.txt 2>&1
for frame in '::forward' ' keep ' ' toy_run ' ' main '; do expect_text gdb.txt "$frame"; done

# sizeprof reads it, and can trim it again.
breakdown small/libtoy.so section,symbol
expect_equal "$(jq '[.. | .name? // empty | select(test("^stage.*forward"))] | unique | length' out.json)" 4
printf 'Keep\nAfter\n' >ops.txt
trim_toy full/libtoy.so half.so
echo Keep >ops.txt
trim_toy half.so small/libtoy.so
expect_trimmed_answers small
expect_equal "$(count -S small/libtoy.so note.sizeprof)" 1 "notes"
