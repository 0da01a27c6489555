#include "reducer/verify/launcher.h"

#include "support/embedded.h"
#include "support/progress.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

extern const sp_embedded sp_driver_program[], sp_driver_sources[];

// A kind of Linux system. A cross compiler is TRIPLE-gcc, and keeps its libraries in /usr/TRIPLE.
typedef struct {
    const char *cpu, *float_abi; // As in sp_binary.
    const char *glibc_triple, *musl_triple;
    const char *qemu;
} system_kind;

enum { X86_64, AARCH64, ARM_HARD, ARM_SOFT, X86, RISCV64, OTHER };

static const system_kind systems[OTHER] = {
    [X86_64] = {.cpu = "x86-64",
                .glibc_triple = "x86_64-linux-gnu",
                .musl_triple = "x86_64-linux-musl",
                .qemu = "qemu-x86_64"},
    [AARCH64] = {.cpu = "aarch64",
                 .glibc_triple = "aarch64-linux-gnu",
                 .musl_triple = "aarch64-linux-musl",
                 .qemu = "qemu-aarch64"},
    [ARM_HARD] = {.cpu = "arm",
                  .float_abi = "hard",
                  .glibc_triple = "arm-linux-gnueabihf",
                  .musl_triple = "arm-linux-musleabihf",
                  .qemu = "qemu-arm"},
    [ARM_SOFT] = {.cpu = "arm",
                  .float_abi = "soft",
                  .glibc_triple = "arm-linux-gnueabi",
                  .musl_triple = "arm-linux-musleabi",
                  .qemu = "qemu-arm"},
    [X86] = {.cpu = "x86",
             .glibc_triple = "i686-linux-gnu",
             .musl_triple = "i386-linux-musl",
             .qemu = "qemu-i386"},
    [RISCV64] = {.cpu = "riscv64",
                 .glibc_triple = "riscv64-linux-gnu",
                 .musl_triple = "riscv64-linux-musl",
                 .qemu = "qemu-riscv64"},
};

#if defined __x86_64__
#define OWN_SYSTEM X86_64
#elif defined __aarch64__
#define OWN_SYSTEM AARCH64
#elif defined __arm__ && defined __ARM_PCS_VFP
#define OWN_SYSTEM ARM_HARD
#elif defined __arm__
#define OWN_SYSTEM ARM_SOFT
#elif defined __i386__
#define OWN_SYSTEM X86
#elif defined __riscv
#define OWN_SYSTEM RISCV64
#else
#define OWN_SYSTEM OTHER
#endif

#ifdef __GLIBC__
#define OWN_LIBC_IS_MUSL false
#else
#define OWN_LIBC_IS_MUSL true
#endif

static int system_of(const sp_binary *binary) {
    for (int i = 0; i < OTHER; i++)
        if (g_strcmp0(systems[i].cpu, binary->cpu) == 0 &&
            (!binary->float_abi || g_strcmp0(systems[i].float_abi, binary->float_abi) == 0))
            return i;
    return OTHER;
}

static bool needs_musl(const sp_binary *binary) {
    if (sp_text_set_has(&binary->needs, "libc.so") || sp_text_set_mentions(&binary->needs, "libc.musl-"))
        return true;
    return OWN_LIBC_IS_MUSL && binary->glibc_release == 0;
}

static bool check_installed(const char *tool, GError **error) {
    g_autofree char *path = g_find_program_in_path(tool);
    return path || sp_fail(error, "it takes %s to run this library, and that is not installed", tool);
}

static bool write_sources(const char *folder, GPtrArray *c_files, GError **error) {
    for (const sp_embedded *source = sp_driver_sources; source->name; source++) {
        g_autofree char *path = g_build_filename(folder, source->name, NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_mkdir_with_parents(parent, 0700) != 0)
            return sp_fail(error, "%s: %s", parent, g_strerror(errno));
        if (!g_file_set_contents_full(path, source->text, (gssize)source->size, G_FILE_SET_CONTENTS_NONE,
                                      0600, error))
            return false;
        if (g_str_has_suffix(path, ".c"))
            g_ptr_array_add(c_files, g_steal_pointer(&path));
    }
    return true;
}

static int compile_in(const char *folder, const char *compiler, GError **error) {
    g_autofree char *program = g_build_filename(folder, "driver", NULL);
    const char *words[] = {compiler, "-std=gnu11", "-D_GNU_SOURCE", "-I", folder, "-o", program};
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_ptr_array_add(argv, g_strdup(words[i]));
    g_auto(sp_descriptor) log = sp_scratch_file_new(NULL, 0, error);
    if (log < 0 || !write_sources(folder, argv, error))
        return -1;
    g_ptr_array_add(argv, g_strdup("-ldl"));
    g_ptr_array_add(argv, NULL);
    g_autoptr(GError) cause = NULL;
    if (!sp_child_run(&(sp_child){.argv = (const char **)argv->pdata, .log = log}, &cause)) {
        g_autofree char *line = sp_log_last_line(log);
        sp_set_error(error, "%s %s on the program that runs models: %s", compiler, cause->message, line);
        return -1;
    }
    g_autofree char *bytes = NULL;
    size_t size;
    return g_file_get_contents(program, &bytes, &size, error) ? sp_scratch_file_new(bytes, size, error) : -1;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

static int compile(const char *compiler, GError **error) {
    enum { OPEN_FOLDERS = 8 };
    sp_progress("compiling the program that runs models");
    g_autofree char *folder = g_dir_make_tmp("sizeprof-XXXXXX", error);
    if (!folder)
        return -1;
    int driver = compile_in(folder, compiler, error);
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return driver;
}

bool sp_launcher_check(const sp_binary *binary, GError **error) {
    if (binary->format != SP_BINARY_ELF || binary->platform == SP_PLATFORM_ANDROID ||
        binary->platform == SP_PLATFORM_BARE_METAL)
        return sp_fail(error, "only libraries for Linux can be run here");
    if (binary->type != SP_BINARY_LIBRARY)
        return sp_fail(error, "only a shared library can be run");
    return system_of(binary) != OTHER || sp_fail(error, "libraries for %s cannot be run", binary->cpu);
}

bool sp_launcher_has_runner(const char *framework) {
    g_autofree char *path = g_strdup_printf("frameworks/%s/driver/runner.c", framework);
    return sp_embedded_find(sp_driver_sources, path) != NULL;
}

sp_launcher *sp_launcher_new(const sp_binary *binary, GError **error) {
    if (!sp_launcher_check(binary, error))
        return NULL;
    const system_kind *system = &systems[system_of(binary)];
    bool is_native = system_of(binary) == OWN_SYSTEM, is_musl = needs_musl(binary);
    const char *triple = is_musl ? system->musl_triple : system->glibc_triple;
    g_autofree char *compiler = g_strconcat(triple, "-gcc", NULL);

    int driver = -1;
    if (is_native && is_musl == OWN_LIBC_IS_MUSL)
        driver = sp_scratch_file_new(sp_driver_program->text, sp_driver_program->size, error);
    else if (check_installed(compiler, error) && (is_native || check_installed(system->qemu, error)))
        driver = compile(compiler, error);
    if (driver < 0)
        return NULL;

    g_autoptr(GStrvBuilder) emulator = g_strv_builder_new();
    g_autofree char *root = g_strconcat("/usr/", triple, NULL);
    if (!is_native) {
        const char *chosen_root = g_getenv("QEMU_LD_PREFIX");
        g_strv_builder_add_many(emulator, system->qemu, "-L", chosen_root ? chosen_root : root, NULL);
    }
    sp_launcher *launcher = g_new(sp_launcher, 1);
    *launcher = (sp_launcher){.driver = driver, .emulator = g_strv_builder_end(emulator)};
    return launcher;
}

void sp_launcher_free(sp_launcher *launcher) {
    if (!launcher)
        return;
    sp_descriptor_close(launcher->driver);
    g_strfreev(launcher->emulator);
    g_free(launcher);
}
