# shellcheck shell=bash
# Code that loads one slot of a vtable must not cut the later slots off from the objects that use it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++ strip
cat >lib.cc <<'END'
struct Shape {
    virtual int first(), second(), third(), last();
};
int Shape::first() { return 1; }
int Shape::second() { return 2; }
int Shape::third() { return 3; }
int Shape::last() { asm volatile(".fill 20000, 1, 0"); return 4; }
extern void *const slots[] asm("_ZTV5Shape") __attribute__((visibility("hidden")));
void *unused() { return slots[4]; }
__attribute__((visibility("default"))) Shape *make() { return new Shape; }
END
c++ -O1 -shared -fPIC -fvisibility=hidden lib.cc -o lib.so
strip lib.so
breakdown lib.so kind,op 2>/dev/null
expect_between "$(row ship code)" 20000 22000 "all code"
expect_between "$(row ship code '[unreachable]')" 1 1000 "unreachable code"
