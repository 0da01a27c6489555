#!/usr/bin/env bash
# A package's overview and advice are about one device, and its findings have the bytes that were put there.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need zip clang aarch64-linux-gnu-gcc aarch64-linux-gnu-nm

library() { # COMPILER OUTPUT FLAG...
    "$1" -shared -fPIC -nostdlib -s -o "$2" "${@:3}"
}
size() { cat "$@" | wc -c; }
advice() { # ID FILTER
    jq -cr ".advice[] | select(.id == \"$1\") | $2" advice.json
}

arm=app/lib/arm64-v8a x86=app/lib/x86_64
mkdir -p $arm $x86 app/assets
seq 5000 >app/assets/words.txt
echo 'const char table[SIZE] = {1}; int run(int i) { return table[i]; }' >nn.c
library aarch64-linux-gnu-gcc $arm/libnn.so nn.c -DSIZE=200000
library aarch64-linux-gnu-gcc $arm/libnn_dotprod.so nn.c -DSIZE=300000
library cc $x86/libnn.so nn.c -DSIZE=400000 -Wl,-z,max-page-size=16384

# Two libraries with names alike but other exports are no variants. Both have the same helpers linked in.
for i in $(seq 150); do
    echo "int helper$i(int *a) { return $(seq -s + -f "a[%g] * $i" 12); }"
done >common.c
aarch64-linux-gnu-gcc -c -fPIC -fvisibility=hidden common.c
common=$(aarch64-linux-gnu-nm -S -t d common.o | awk '$3 == "T" { sum += $2 } END { print sum }')
echo 'int NAME(void) { return 1; }' >one.c
library aarch64-linux-gnu-gcc $arm/libmedia_audio.so one.c common.o -DNAME=play -Wl,-z,max-page-size=4096
library aarch64-linux-gnu-gcc $arm/libmedia_video.so one.c common.o -DNAME=show
cp $arm/libmedia_video.so $arm/libplayer.so
(cd app && zip -qr ../app.apk .)

sizeprof advise app.apk --format json >advice.json
expect_equal "$(advice page-size-16k .files)" '["lib/arm64-v8a/libmedia_audio.so"]'
expect_equal "$(advice emulator-abis .saves_bytes)" "$(size $x86/*)"
expect_equal "$(advice duplicate-library .saves_bytes)" "$(size $arm/libplayer.so)"
expect_equal "$(advice library-variants .saves_bytes)" "$(size $arm/libnn.so)"
expect_equal "$(advice library-variants '.device, (.files | length)')" $'Android arm64-v8a\n2'
expect_equal "$(advice repeated-code .saves_bytes)" "$common"
sizeprof save app.apk -o app.jsonl
cmp <(jq -c .advice advice.json) <(sizeprof advise app.jsonl --format json | jq -c .advice)

# Android maps a library that is not compressed straight from the APK. The first file's length places it.
stored_apk() { # OFFSET_OF_LIBRARY
    rm -f stored.apk
    head -c $(($1 - 30 - 19 - 30 - 22)) /dev/zero >app/AndroidManifest.xml # Each header has 30 bytes and a name.
    (cd app && zip -q0X ../stored.apk AndroidManifest.xml lib/arm64-v8a/libnn.so && rm AndroidManifest.xml)
    expect_equal "$(grep -abo -m1 $'\177ELF' stored.apk | head -1 | cut -d: -f1)" "$1"
    sizeprof save stored.apk -o stored.jsonl
    sizeprof advise stored.jsonl --format json >advice.json
}
stored_apk 4096
expect_equal "$(advice zip-align-16k .files)" '["lib/arm64-v8a/libnn.so"]'
stored_apk 16384
expect_equal "$(advice zip-align-16k .files)" ''

sizeprof app.apk >overview.txt
expect_text overview.txt 'app.apk: 6 binaries for 2 kinds of device, and 1 other file'
expect_text overview.txt 'Android arm64-v8a gets'
expect_text overview.txt 'which Google Play refuses'
expect_text overview.txt '[common files]'
expect_between "$(wc -l <overview.txt)" 15 25 'lines of the overview'

# Savings add up over one device's libraries, and never over ABIs.
mkdir -p debug/lib/arm64-v8a debug/lib/x86_64
aarch64-linux-gnu-gcc -shared -fPIC -g common.c -o debug/lib/arm64-v8a/liba.so
aarch64-linux-gnu-gcc -shared -fPIC -g3 one.c -o debug/lib/arm64-v8a/libb.so
cc -shared -fPIC -g common.c -o debug/lib/x86_64/liba.so
before=$(size debug/lib/arm64-v8a/*)
sizeprof advise debug --format json >advice.json
aarch64-linux-gnu-strip --strip-unneeded debug/lib/arm64-v8a/*
saved=$((before - $(size debug/lib/arm64-v8a/*)))
expect_between "$(advice strip .saves_bytes)" $((saved - 64)) $((saved + 64)) 'what stripping saves'
expect_equal "$(advice duplicate-library .id)$(advice library-variants .id)" ''

# A diff's causes are those of one device, with the files that all get.
cp -r app grown
echo 'const char weights[50000] = {1};' >weights.c
library aarch64-linux-gnu-gcc grown/lib/arm64-v8a/libweights.so weights.c
library cc grown/lib/x86_64/libweights.so weights.c
head -c 30000 /dev/zero >grown/assets/voice.bin
sizeprof diff app grown --format json >out.json
expect_json out.json .causes_device 'Android arm64-v8a'
expect_json out.json '[.causes[].file_bytes] | add' "$(size grown/lib/arm64-v8a/libweights.so grown/assets/voice.bin)"
expect_json out.json .file_bytes "$(size grown/lib/*/libweights.so grown/assets/voice.bin)"

# A package for both platforms gets the remedy for each.
clang -target arm64-apple-ios13 -c one.c -o grown/device.o
clang -target x86_64-apple-ios13-simulator -c one.c -o grown/simulator.o
sizeprof advise grown >advice.txt
expect_text advice.txt abiFilters
expect_text advice.txt lipo

# Another ABI's figure stands under the advice with the same remedy.
for name in first second; do
    for i in $(seq 100); do
        echo "const char *file$i(void) { return \"/home/builder/projects/$name/checkout/sources/file$i.c\"; }"
    done >$name.c
    mkdir -p paths/lib/{arm64-v8a,x86_64}
    library aarch64-linux-gnu-gcc paths/lib/arm64-v8a/lib$name.so $name.c
    library cc paths/lib/x86_64/lib$name.so $name.c
done
expect_equal "$(sizeprof advise paths | awk '/^[a-z-]+: / { id = $1 } id == "file-strings:" && /Also:/' | wc -l)" 2
