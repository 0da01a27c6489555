# shellcheck shell=bash
# For the tests of WebAssembly. Source it after tests/lib.sh.
need clang wasm-ld wasm-objdump wat2wasm

# Clang would run wasm-opt where that is installed, so the linker is called directly.
build_wasm() { # SOURCE OUTPUT COMPILER_FLAGS LINKER_FLAG...
    # shellcheck disable=SC2086 # The flags are words.
    clang --target=wasm32 -O1 $3 -c "$1" -o "$2.o"
    wasm-ld --no-entry --export-dynamic "${@:4}" "$2.o" -o "$2"
}

expect_dead() { # FILE NAME...
    breakdown "$1" op,symbol
    expect_json out.json '[.rows[] | select(.name == "[unreachable]").rows[].name | select(. != "__wasm_call_ctors")]
        | sort | join(" ")' "${*:2}"
}

# Checks which named items go with a symbol.
expect_retained() { # FILE SYMBOL NAME...
    sizeprof why "$1" "symbol=$2" -n 0 --format json >why.json
    expect_json why.json '[.retained[].name | select(startswith("[") | not)] | sort | join(" ")' "${*:3}"
}

# Checks each named function's code against wasm-objdump. Leaves the breakdown in ./out.json.
expect_sizes_of_objdump() { # FILE
    breakdown "$1" symbol,kind
    wasm-objdump -x -j Code "$1" | sed -n 's/^ - func.* size=\([0-9]*\) <\(.*\)>$/\2 \1/p' | sort >expected
    jq -r '.rows[] | .name as $name | .rows[] | select(.name == "code") | "\($name) \(.file_bytes)"' out.json |
        sort >actual
    [ -s expected ] || fail "wasm-objdump lists no functions"
    diff expected actual || fail "the sizes of functions differ from wasm-objdump's"
}

# Checks each section against wasm-objdump, whose sizes leave out a section's id and length.
expect_sections_of_objdump() { # FILE
    local end previous=8 sizes=(8)
    for end in $(wasm-objdump -h "$1" | sed -n 's/.* end=\(0x[0-9a-f]*\) .*/\1/p'); do
        sizes+=($((end - previous)))
        previous=$((end))
    done
    breakdown "$1" section
    expect_json out.json '[.rows[].file_bytes] | sort | join(" ")' "$(printf '%s\n' "${sizes[@]}" | sort -n | xargs)"
}
