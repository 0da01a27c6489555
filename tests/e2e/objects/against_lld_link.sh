#!/usr/bin/env bash
# A template-heavy library ships what lld-link puts in the image, and its debug row is its CodeView.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need clang llvm-lib lld-link llvm-readobj
for cpu in x86_64 i686 aarch64; do
    for unit in one two three; do
        clang "--target=$cpu-pc-windows-msvc" -std=c++17 -Os -g -gcodeview -DUNIT=$unit -DRANKS=2 \
            -c "$TESTS/objects/templates.cpp" -o $unit.obj
    done
    llvm-lib /out:ops.lib one.obj two.obj three.obj
    lld-link /dll /noentry /nodefaultlib /force:unresolved /safeseh:no /wholearchive /opt:noref,noicf ops.lib \
        /out:linked.dll 2>link.log
    image=0
    while read -r _ in_memory && read -r _ in_file; do
        image=$((image + (in_memory < in_file ? in_memory : in_file)))
    done < <(llvm-readobj --sections linked.dll | grep -E 'VirtualSize|RawDataSize')
    codeview=$(llvm-readobj --sections ops.lib |
        awk '/Name:/ { debug = $2 ~ /^\.debug\$/ } /RawDataSize/ && debug { sum += $2 } END { print sum }')

    breakdown ops.lib kind
    echo "$cpu: $(row ship) bytes predicted, $image linked"
    expect_between "$(row ship)" $((image * 98 / 100)) $((image * 102 / 100)) "shipped bytes on $cpu"
    expect_equal "$(row file debug)" "$codeview" "CodeView on $cpu"
done

breakdown ops.lib template,symbol
if grep -q 'stay mangled' out.json; then skip "built without LLVM's demangler"; fi
expect_between "$(row ship 'tensor::View<>::at' 'tensor::View<float, 2>::at(__int64) const')" 16 200
