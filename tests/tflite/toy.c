// A registry that is filled by calls with constant arguments. It is compiled in three parts.
typedef struct {
    int (*prepare)(int), (*invoke)(int);
} kernel;

typedef struct {
    int count;
    struct entry {
        int code, version;
        const char *name;
        kernel copy;
    } entries[32];
} registry;

#define EACH_KERNEL(X)                                                                                       \
    X(abs, 1000)                                                                                             \
    X(add, 2000) X(broadcast, 3000) X(conv, 4000) X(swish, 5000) X(mfcc, 6000) X(relu, 7000) X(softmax, 8000)
#define DECLARE(name, size) kernel *make_##name(void);
EACH_KERNEL(DECLARE)
void add(registry *self, int code, const kernel *made, int version);
void add_range(registry *self, int code, const kernel *made, int first, int last);
void add_named(registry *self, const char *name, const kernel *made, int version);
void fill(registry *self);

#ifdef KERNELS
#define DEFINE(name, size)                                                                                   \
    static const char name##_weights[size] = {size / 1000};                                                  \
    static int name##_prepare(int x) {                                                                       \
        return x % size;                                                                                     \
    }                                                                                                        \
    static int name##_invoke(int x) {                                                                        \
        return name##_weights[x];                                                                            \
    }                                                                                                        \
    kernel *make_##name(void) {                                                                              \
        static kernel made = {name##_prepare, name##_invoke};                                                \
        return &made;                                                                                        \
    }
EACH_KERNEL(DEFINE)
#endif

#ifdef REGISTRY
__attribute__((noinline)) void add(registry *self, int code, const kernel *made, int version) {
    if (self->count < 32)
        self->entries[self->count++] = (struct entry){.code = code, .version = version, .copy = *made};
}

void add_range(registry *self, int code, const kernel *made, int first, int last) {
    for (int version = first; version <= last; version++)
        add(self, code, made, version);
}

__attribute__((noinline)) void add_named(registry *self, const char *name, const kernel *made, int version) {
    if (self->count < 32)
        self->entries[self->count++] =
            (struct entry){.code = 32, .version = version, .name = name, .copy = *made};
}

// A thousandth of the size of an op's weights, or -1 if it is not registered.
__attribute__((visibility("default"))) int run(int code, int version, int x) {
    static registry all;
    if (all.count == 0)
        fill(&all);
    for (const struct entry *entry = all.entries; entry < all.entries + all.count; entry++)
        if (entry->code == code && entry->version == version)
            return entry->copy.invoke(entry->copy.prepare(x));
    return -1;
}

// Keeps an optimizer from specializing the registrars.
__attribute__((visibility("default"))) void extend(registry *self, const char *name, int code,
                                                   const kernel *made, int version) {
    add(self, code, made, version);
    add_named(self, name, made, version);
}
#endif

#ifdef RESOLVER
__attribute__((noinline)) void fill(registry *self) {
    add_range(self, 101, make_abs(), 1, 5);
    add(self, 117, make_swish(), 1);
    add_range(self, 19, make_relu(), 1, 3);
    add(self, 25, make_softmax(), 1);
    add_named(self, "Mfcc", make_mfcc(), 1);
    add_range(self, 130, make_broadcast(), 2, 3);
    add(self, 3, make_conv(), 1);
    add_range(self, 0, make_add(), 1, 2);
}
#endif
