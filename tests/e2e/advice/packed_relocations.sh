#!/usr/bin/env bash
# On Linux, RELR is advised only with flags whose result loads, and leads the overview only where the file
# needs a glibc that has it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need clang ld.lld mold arm-linux-gnueabihf-gcc
echo 'int puts(const char *); static int cell; int *slots[5000] = {[0 ... 4999] = &cell};
int greet(void) { return puts("") < 0 || *slots[4999]; }' >slots.c
echo 'int greet(void); int main(void) { return greet(); }' >main.c
gcc -c main.c
build=(gcc -s -fPIC -shared slots.c)
"${build[@]}" -o plain.so
advise plain.so
with_advice pack-relocations "${build[@]}" -o packed.so
expect_saving pack-relocations plain.so packed.so
gcc main.o ./packed.so -o main
./main
sizeprof plain.so >overview
expect_no_text overview pack-relative

# arc4random came with glibc 2.36.
echo 'unsigned arc4random(void); unsigned roll(void) { return arc4random(); }' >new.c
gcc -s -fPIC -shared slots.c new.c -o new.so
sizeprof new.so >overview
expect_text overview pack-relative-relocs
sizeprof save new.so -o new.json
sizeprof new.json >overview
expect_text overview pack-relative-relocs

# Only a glibc before 2.34 has a libpthread to link with.
gcc -shared -Wl,-soname,libpthread.so.0 new.c -o pthread.so
gcc -fPIC -shared slots.c -Wl,--no-as-needed pthread.so -o old.so
expect_no_advice pack-relocations old.so

# Before its release 15, lld's RELR lacks the version that glibc asks for. Whatever is advised must load.
for linker in lld gold mold; do
    "${build[@]}" -fuse-ld=$linker -o other.so
    advise other.so
    with_advice pack-relocations "${build[@]}" -fuse-ld=$linker -o packed.so
    ./main
done

# GNU ld packs nothing for armv7.
arm-linux-gnueabihf-gcc -fPIC -shared slots.c -o arm.so
expect_no_advice pack-relocations arm.so

build=(clang --target=armv7-linux-gnueabihf -fuse-ld=lld -fPIC -shared -nostdlib slots.c)
"${build[@]}" -o plain.so
advise plain.so
with_advice pack-relocations "${build[@]}" -o packed.so
expect_saving pack-relocations plain.so packed.so
