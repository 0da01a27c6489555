// A framework of three ops, for trimming to Keep. The two others have pages of code, with unwind entries,
// exception tables, vtables, strings and relocations. They also refer to the middle of Keep's tables.
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

struct fault {
    int code;
};

struct layer {
    virtual int forward(int x) = 0;
};

static volatile int sink;

struct guard {
    NOINLINE ~guard() { sink = sink + 1; }
};

NOINLINE static void check(int x) {
    if (x % 7 == 0)
        throw fault{x};
}

template <int N> struct stage : layer {
    NOINLINE int forward(int x) override {
        guard held;
        try {
            check(x + N);
        } catch (const fault &caught) {
            return caught.code * N;
        }
#pragma GCC unroll 32
        for (int i = 0; i < 32; i++)
            sink = sink * (N + i) + x;
        return x + N;
    }
};

template <int N> NOINLINE int run_stages(int x) {
    stage<N> own;
    layer *volatile hidden = &own;
    if constexpr (N % 100 == 0)
        return hidden->forward(x);
    else
        return hidden->forward(x) + run_stages<N - 1>(x);
}

// Code may find the later vtables of a class by adding to the first, and the offset of a virtual base lies before it.
struct root {
    int value = 5;
    virtual int base() { return value; }
};

struct side : virtual root {
    virtual int other() { return 1; }
};

struct joined : layer, side {
    int forward(int x) override { return x + base(); }
    int other() override { return value + 2; }
};

static inline __attribute__((always_inline)) int run_joined(int x) {
    joined own;
    side *volatile hidden = &own;
    return hidden->other() + hidden->base() + own.forward(x);
}

static const int squares[16] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};
static const char names[4][8] = {"zeroth", "first", "second", "third"};
static const void *volatile escaped;

static int gone_before(int x) {
    escaped = &squares[8];
    escaped = names[2];
    puts("the first message of an op that is gone");
    puts("the second message of an op that is gone");
    puts("the third message of an op that is gone");
    return run_stages<170>(x) + run_joined(x);
}

static int keep(int x) {
    int sum = run_joined(x);
    for (int i = 0; i < 16; i++)
        sum += squares[(i + x) % 16] * i + (int)strlen(names[(i + x) % 4]) + run_stages<203>(i);
    return sum;
}

static int gone_after(int x) {
    return run_stages<370>(x);
}

struct row {
    const char *name;
    int (*kernel)(int);
};

static const row kernels[] = {{"Before", gone_before}, {"Keep", keep}, {"After", gone_after}};

extern "C" __attribute__((visibility("default"))) int toy_run(const char *op, int x) {
    const row *volatile table = kernels;
    for (int i = 0; i < 3; i++)
        if (strcmp(table[i].name, op) == 0 && table[i].kernel)
            return table[i].kernel(x);
    throw op;
}
