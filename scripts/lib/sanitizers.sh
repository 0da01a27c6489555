# shellcheck shell=bash
# Configures a build with Clang's sanitizers. It has line numbers and no other debug info, which is faster.
configure_sanitized() { # FOLDER SANITIZERS OPTIMIZATION [CMAKE_ARGUMENT...]
    CC=clang CXX=clang++ cmake -S . -B "$1" -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="$3 -g1" \
        -DSIZEPROF_SANITIZERS="$2" --log-level=WARNING "${@:4}"
}
