#!/usr/bin/env bash
# cpack gives two Debian packages, which depend on every library that their programs load.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need dpkg-deb dpkg-shlibdeps file
[ -z "${SANITIZERS:-}" ] || skip "sanitized programs are not packaged"
# A manifest that an install by root has left is not written to.
echo untouched >by_root
ln -sf "$PWD/by_root" "$BUILD/install_manifest_sizeprof.txt"
cpack --config "$BUILD/CPackConfig.cmake" -B . >log || fail "$(cat log)"
expect_text by_root untouched
dpkg-deb -x sizeprof_*.deb root
dpkg-deb -f sizeprof_*.deb Depends >depends
for library in $(readelf -d root/usr/bin/sizeprof | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
    expect_text depends "$(dpkg -S "*/$(gcc -dumpmachine)/$library" | head -1 | cut -d: -f1)"
done
ls root/usr/share/{man/man1/sizeprof.1,bash-completion/completions/sizeprof,zsh/vendor-completions/_sizeprof} >/dev/null
[ -e "$BUILD/lib/libinfer.so" ] || skip "libinfer is not built"
dpkg-deb -x libinfer_*.deb root
model=$TESTS/models/tiny_cnn
root/usr/bin/infer run "$model/model.onnx" "$model"/input_*.pb -o outputs
root/usr/bin/sizeprof reduce "$BUILD/lib/libinfer.so" --model "$model/model.onnx" -o plan >log
expect_text plan/infer.cmake Conv
