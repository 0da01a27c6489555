#!/usr/bin/env bash
# These builds have over 1% of [unreachable] code. A disassembler and a linker agree that it is dead.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need objdump readelf llvm-objdump llvm-config
need_corpus onnxruntime-1.18.0 onnxruntime-1.29.0
export LC_ALL=C

# Reads lines of "FROM TO" in hex, and puts the state of the item that holds FROM at the end of each, in
# FROM's place. So two calls turn both addresses into states. Between items the state is "none".
look_up() {
    awk 'function pad(hex) { return substr("0000000000000000", length(hex) + 1) hex }
         FILENAME == "items" { print pad($2), 0, "none"; print pad($1), 1, $3; next }
         { print pad($1), 2, $2 }' items - | sort | awk '$2 < 2 { state = $3; next } { print $3, state }'
}

# The dead items must be closed off: the references on stdin lead into them from nowhere else.
expect_closed() { # LIBRARY
    list_items "$1" >items
    look_up | look_up | sort | uniq -c | tee counts
    expect_between "$(awk '$2 == "live" && $3 == "live" { print $1 }' counts)" 100000 10000000 "live references"
    expect_between "$(awk '$2 == "dead" && $3 == "dead" { print $1 }' counts)" 100 10000000 "dead references"
    expect_equal "$(awk '$2 == "live" && $3 == "dead" { print $1 }' counts)" "" "references into dead items of $1"
}

# Each call, jump and operand relative to %rip, from either disassembler.
in_code() {
    awk '$2 ~ /^(call|j)/ && $3 ~ /^(0x)?[0-9a-f]+$/ { print $1, $3; next }
         /%rip/ { for (i = 3; i < NF; i++) if ($i ~ /^##?$/) print $1, $(i + 1) }' | sed 's/: \(0x\)\?/ /'
}

linux=$CORPUS/onnxruntime-1.18.0/linux/x64/libonnxruntime.so.1.18.0
{
    objdump -d --no-show-raw-insn "$linux" | in_code
    readelf -rW "$linux" | awk '$3 == "R_X86_64_RELATIVE" { print $1, $4 }'
} | expect_closed "$linux"

# The same for AArch64, where an address is a page from `adrp` and an offset that a later instruction adds.
# A register keeps its page until it is written, or its function ends.
in_aarch64_code() {
    awk 'function number(text,    sum, i) {
             if (!sub(/^#?0x/, "", text)) return substr(text, 2) + 0
             for (i = 1; i <= length(text); i++) sum = 16 * sum + index("123456789abcdef", substr(text, i, 1))
             return sum
         }
         /^[0-9a-f]+ </ { delete page; next }
         { gsub(/[][,:]/, " ") }
         $2 == "adrp" { page[$3] = number($4); next }
         $2 ~ /^(b|bl|b\...|cbn?z|tbn?z|adr|ldr)$/ { for (i = 3; i < NF; i++) if ($i ~ /^0x/ && $(i + 1) ~ /^</) print $1, substr($i, 3) }
         $2 ~ /^(add|ldr|str)/ && $4 in page && $5 ~ /^(#|;|$)/ { printf "%s %x\n", $1, page[$4] + number($5) }
         $2 !~ /^(st|cmp|cbn?z|tbn?z)/ { sub(/^w/, "x", $3); delete page[$3] }'
}

# Here a pointer is stored as its target's address, and the table of rebases tells which words are pointers.
in_pointers() { # LIBRARY
    llvm-objdump --macho --rebase "$1" | awk 'sub(/^0x0*/, "", $3) { print tolower($3) }' >pointers
    expect_between "$(wc -l <pointers)" 10000 1000000 "pointers"
    llvm-objdump --macho --private-headers "$1" |
        awk '$1 == "segname" { name = $2 } name ~ /^__DATA/ && $1 ~ /^(vmaddr|fileoff|filesize)$/ { print $2 }' |
        xargs -n 3 | while read -r address offset size; do
        expect_equal $((address)) "$offset" "a segment's place in the file"
        od -v -A x -t x8 -w8 -j "$offset" -N "$size" "$1" |
            awk 'FILENAME == "pointers" { is_pointer[$1]; next } $1 in is_pointer' pointers -
    done
}

for build in "x64 in_code" "arm64 in_aarch64_code"; do
    read -r cpu in_its_code <<<"$build"
    macos=$CORPUS/onnxruntime-1.18.0/darwin/$cpu/libonnxruntime.1.18.0.dylib
    {
        llvm-objdump -d --no-show-raw-insn "$macos" | "$in_its_code"
        in_pointers "$macos"
    } | expect_closed "$macos"
done

# The iOS framework is an object. Once its header allows it (MH_SUBSECTIONS_VIA_SYMBOLS), lld strips it.
ios=$CORPUS/onnxruntime-1.29.0/ios/onnxruntime
breakdown "$ios" kind,op 2>/dev/null
PATH=$PATH:$(llvm-config --bindir)
llvm-lipo "$ios" -thin arm64 -output ios.a
llvm-ar p ios.a >ios.o
printf '\x20' | dd of=ios.o bs=1 seek=25 conv=notrunc status=none
mkdir CoreML.framework
printf -- '--- !tapi-tbd\ntbd-version: 4\ntargets: [arm64-ios]\ninstall-name: /CoreML\n...\n' >CoreML.framework/CoreML.tbd
ld64.lld -arch arm64 -platform_version ios 16 16 -F . -dylib -dead_strip -undefined dynamic_lookup ios.o -o ios.dylib
kept=$(llvm-size -A ios.dylib | awk '$1 == "__text" { print $2 }')
live=$(($(row ship code) - $(row ship code '[unreachable]')))
echo "iOS: $live bytes of code are reached, and lld keeps $kept"
expect_between $((1000 * live / kept)) 995 1005 "reached code, per mille of what lld keeps"
