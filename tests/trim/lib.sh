# shellcheck shell=bash
# Builds and trims toy.cc. CXX is the compiler, and EMULATOR what runs its programs.
CXX=(g++)
EMULATOR=()
echo Keep >ops.txt

compile_toy() { # FLAG...
    "${CXX[@]}" -std=c++17 -O1 -fPIC -fvisibility=hidden "$@" -c "$TESTS/trim/toy.cc" "$TESTS/trim/main.cc"
}

# Makes full/libtoy.so, and ./main, which loads it.
link_toy() { # FLAG...
    mkdir -p full small
    "${CXX[@]}" -shared -Wl,--build-id -Wl,-soname,libtoy.so "$@" toy.o -o full/libtoy.so
    "${CXX[@]}" main.o full/libtoy.so -Wl,-rpath-link,. -o main
}

trim_toy() { # INPUT OUTPUT [FLAG...]
    sizeprof trim "$1" --rules "$TESTS/trim/rules.json" --model ops.txt -o "$2" --format json "${@:3}" >trim.json
}

# Keep gives what it gave, with exceptions caught inside it. The others throw through the library's edge.
expect_trimmed_answers() { # FOLDER [PROGRAM TRIMMED_PROGRAM]
    local expected
    expected=$(LD_LIBRARY_PATH=full "${EMULATOR[@]}" "${2:-./main}" Keep None Nothing | head -1)
    [[ $expected == "Keep: "[0-9]* ]] || fail "the original says '$expected'"
    expect_equal "$(LD_LIBRARY_PATH=$1 "${EMULATOR[@]}" "${3:-./main}" Keep Before After)" \
        "$expected"$'\nno kernel for Before\nno kernel for After' "the answers of $1 ${3:-}"
}

expect_clean_readelf() { # FILE
    readelf -W --all --debug-dump=frames "$1" 2>complaints >/dev/null
    llvm-readelf --all "$1" 2>>complaints >/dev/null
    expect_equal "$(cat complaints)" "" "what readelf says of $1"
}

size_of() { # FILE
    wc -c <"$1"
}
