# shellcheck shell=bash
# A stripped program with ncnn linked in gives its layers unasked.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need nm llvm-config
need_corpus upscayl-3.1.1
release=$CORPUS/upscayl-3.1.1

# The Linux build has symbols, and the same layers.
nm -C "$release/linux/bin/upscayl-bin" | sed -n 's/.* ncnn::\([A-Za-z0-9]*\)_final_layer_creator.*/\1/p' | sort -u >known
expect_between "$(wc -l <known)" 25 40
lipo=$(llvm-config --bindir)/llvm-lipo
for cpu in x86_64 arm64; do "$lipo" "$release/mac/bin/upscayl-bin" -thin $cpu -output $cpu; done
# On arm64, references to single rows cut the table into pieces.
for file in x86_64 arm64 "$release/win/bin/upscayl-bin.exe"; do
    expect_equal "$(list_registrations "$file" | cut -f1 | sort -u | xargs)" "$(xargs <known)" "$file"
done
