# shellcheck shell=bash
# Checks a decoder against the relocations that a linker keeps with --emit-relocs. Source it after lib.sh.

# An assembler turns a reference to a local label into "section + addend", and on Arm the link then
# overwrites the addend. So this filter of assembly makes every function, variable and string global.
name_all_targets() {
    sed -E 's/\.L(C[0-9]+|ANCHOR[0-9]+|\.str[.0-9]*|_[_A-Za-z][_A-Za-z0-9.]*|switch\.table[_A-Za-z0-9.]*)\b/named_\1/g' |
        awk '$1 == ".globl" || $1 == ".global" || $1 == ".weak" { global[$2] }
             $1 == ".local" { print ".hidden " $2; next }
             { print }
             /^[_A-Za-z][_A-Za-z0-9.]*:/ { sub(/:.*/, ""); defined[$0] }
             $1 == ".set" && $2 ~ /^named_/ { sub(/,.*/, "", $2); defined[$2] }
             END { for (name in defined) if (!(name in global)) print ".globl " name "\n.hidden " name }'
}

# Prints the input of compare_edges. A named symbol is the target whatever its addend, unless it is a string.
true_edges() { # FILE
    readelf -rW "$1" | awk -v dynamic="$(readelf -d "$1" | grep -c SYMTAB)" '
        $4 ~ /^0+$/ && !dynamic { next }
        /^Relocation section/ { in_code = $3 ~ /^.\.rela?\.text/ }
        !in_code || $3 !~ /^R_/ || NF < 5 || $3 ~ /TLS|TPOFF|TPREL|V4BX|RISCV_(PCREL_LO|RELAX|ALIGN|NONE)/ || $5 ~ /^(_GLOBAL_OFFSET_TABLE_|__global_pointer.)$/ { next }
        $5 !~ /^(\.|named_C)/ || ($5 ~ /^(\.L|[^.])/ && $3 ~ /^R_(ARM|386)/) { print $1, $4, 0, 0, $5; next }
        $3 ~ /AARCH64|RISCV/ { print $1, $4, $6 $7, 0, $5 }
        $3 ~ /X86_64/ { print $1, $4, $6 $7, $3 ~ /PC|PLT/ ? 4 : 0, $5 }'
    [ -z "${DISASSEMBLER:-}" ] || calls_of_static_functions "$1"
}

# A call within one section needs no relocation, so only a disassembler tells of it.
calls_of_static_functions() { # FILE
    "$DISASSEMBLER" -d -j .text --no-show-raw-insn "$1" | awk '
        $2 ~ /^(b|j|call)/ && NF == 4 && $4 ~ /^<[^+@]*>$/ { sub(/:/, "", $1); print $1, $3, 0, 0, $4 }'
}

TRUE_EDGES=0 MISSED_EDGES=0 FALSE_EDGES=0

# Adds a file to the three counts. Its copy loses the relocations, and whatever else the flags remove.
count_edges() { # FILE [OBJCOPY_FLAG...]
    local counts
    llvm-objcopy --remove-section '.rel*.text*' "${@:2}" "$1" copy
    read -ra counts <<<"$(true_edges "$1" | compare_edges copy 2>>edges.log)"
    TRUE_EDGES=$((TRUE_EDGES + counts[0])) MISSED_EDGES=$((MISSED_EDGES + counts[1]))
    FALSE_EDGES=$((FALSE_EDGES + counts[2]))
}

# Requires 99.5% found and under 2% false, and starts the counts again.
expect_edges() { # WHAT AT_LEAST
    echo "$1: $TRUE_EDGES true edges, $MISSED_EDGES missed, $FALSE_EDGES false"
    ((TRUE_EDGES >= $2 && MISSED_EDGES * 200 <= TRUE_EDGES && FALSE_EDGES * 50 <= TRUE_EDGES)) ||
        fail "$1: $(head -40 edges.log)"
    TRUE_EDGES=0 MISSED_EDGES=0 FALSE_EDGES=0
    rm edges.log
}

# Builds each source as a library of its own with each compiler, and checks the decoder on all of them.
check_decoder() { # TRIPLE FLAGS AT_LEAST SOURCE...
    local triple=$1 flags compiler level source link=-shared
    read -ra flags <<<"-fPIC -ffunction-sections -fdata-sections -w $2"
    [[ $2 != *-fno-pic* ]] || link="-static -Wl,--unresolved-symbols=ignore-all,--entry=0"
    need "$triple-gcc" clang llvm-objcopy
    for compiler in "$triple-gcc" "clang --target=$triple"; do
        for level in -O2 -Os; do
            for source in "${@:4}"; do
                $compiler "$level" "${flags[@]}" -S "$source" -o - | name_all_targets >unit.s
                # shellcheck disable=SC2086 # `link` is a list of flags.
                $compiler "${flags[@]}" $link -nostdlib -Wl,--emit-relocs unit.s -o unit.so
                count_edges unit.so
                # shellcheck disable=SC2016 # Mapping symbols start with a dollar sign.
                [[ $triple != arm* ]] || count_edges unit.so --regex --strip-symbol '\$[atd].*'
            done
            expect_edges "$compiler $level ${2%% -I*}" "$3"
        done
    done
}

# On 32-bit x86 the addend is in the field, where compare_graphs reads it.
relocations_of() { # FILE
    readelf -h "$1" | grep -q 80386 || {
        true_edges "$1"
        return
    }
    readelf -rW "$1" | awk -v got="$(readelf -sW "$1" | awk '$8 == "_GLOBAL_OFFSET_TABLE_" { print $2 }')" '
        /^Relocation section/ { in_code = $3 ~ /^.\.rel\.text/ }
        !in_code || $3 !~ /^R_386_(32|PC32|PLT32|GOT32X?|GOTOFF)$/ { next }
        $5 !~ /^\./ { print $1, $4, 0, 0, $5; next }
        $3 == "R_386_GOTOFF" { print $1, got, 0, 0, "+field" }
        $3 ~ /PC32|PLT32/ { print $1, $1, 0, 4, "+field" }
        $3 == "R_386_32" { print $1, $4, "-" $4, 0, "+field" }'
}

# Measures a stripped copy of a link that kept its relocations. It must reach every live item.
expect_sound_when_stripped() { # FILE WHAT LIVE_AT_LEAST
    local live lost edges missed wrong
    llvm-objcopy --strip-all "$1" stripped
    read -r live lost edges missed wrong <<<"$(relocations_of "$1" | compare_graphs "$1" stripped 2>graph.log)"
    echo "$2: $live live items, $lost lost; $edges true edges, $missed missed, $wrong false"
    ((live >= $3 && lost == 0 && missed * 1000 <= edges)) || fail "$2: $(grep -v ^false graph.log | head -20)"
}
