// Each export keeps something alive in a way of its own.
#define API __attribute__((visibility("default")))
#define WORKER(name, n)                                                                                      \
    int name(int a) {                                                                                        \
        volatile int x = a;                                                                                  \
        return x * n + x;                                                                                    \
    }

static const char weights[3000] = {1, 2, [2999] = 3};

__attribute__((noinline)) static int helper(int a) {
    return weights[a];
}

static WORKER(row0, 3) static WORKER(row1, 5) static WORKER(row2, 7) static WORKER(row3,
                                                                                   9) static WORKER(callback,
                                                                                                    11)
    WORKER(unused, 13)

        static int (*const table[])(int) = {row0, row1, row2, row3};
static int (*volatile hook)(int);
static volatile int line;

API int by_call(int a) {
    return helper(a);
}

API int by_table(int a) {
    return table[a](a);
}

API void by_constant(void) {
    hook = callback;
}

// These numbers are also slots of the table.
API int by_chance(int a) {
    line = 3;
    return a * 5 < 4;
}
