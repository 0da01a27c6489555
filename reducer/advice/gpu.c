// A CUDA library has its kernels once for each architecture that it was built for, and a GPU runs one copy.
// Which one is not known here, so the saving is a modest one: all but the largest machine code.
// A fat binary that lacks that code keeps whatever such a GPU would run in its place.
#include "analyzer/facts/gpu.h"
#include "reducer/advice/adviser.h"

typedef struct {
    const char *arch;
    sp_sizes sizes;
} copy;

static uint64_t number_of(const char *arch) {
    return g_ascii_strtoull(strchr(arch, '_') + 1, NULL, 10);
}

// By number, so that sm_90 comes before sm_100.
static int compare_copies(const void *left, const void *right) {
    const char *a = ((const copy *)left)->arch, *b = ((const copy *)right)->arch;
    uint64_t first = number_of(a), second = number_of(b);
    if (first != second)
        return first < second ? -1 : 1;
    return strcmp(b, a);
}

static GArray *list_copies(const sp_facts *facts) {
    g_autofree sp_sizes *of_section = g_new0(sp_sizes, facts->sections->len + 1);
    for (sp_id id = 0; id < facts->pieces->len; id++)
        if (sp_facts_piece(facts, id)->section < facts->sections->len)
            sp_sizes_add_piece(&of_section[sp_facts_piece(facts, id)->section], sp_facts_piece(facts, id));
    GArray *copies = g_array_new(false, false, sizeof(copy));
    for (sp_id id = 0; id < facts->sections->len; id++) {
        copy one = {.arch = sp_facts_section(facts, id)->arch, .sizes = of_section[id]};
        if (one.arch && sp_arch_is_gpu(one.arch) && one.sizes.file > 0)
            g_array_append_val(copies, one);
    }
    g_array_sort(copies, compare_copies);
    guint kept = 0; // Several sections may have code for one architecture.
    for (guint i = 0; i < copies->len; i++) {
        copy one = g_array_index(copies, copy, i);
        if (kept > 0 && g_str_equal(g_array_index(copies, copy, kept - 1).arch, one.arch))
            one.sizes = sp_sizes_plus(one.sizes, g_array_index(copies, copy, --kept).sizes);
        g_array_index(copies, copy, kept++) = one;
    }
    return g_array_set_size(copies, kept);
}

// NULL unless the piece is GPU code in some item.
static const char *gpu_arch_of(const sp_facts *facts, const sp_piece *piece) {
    if (piece->item == SP_NONE || piece->section >= facts->sections->len)
        return NULL;
    const char *arch = sp_facts_section(facts, piece->section)->arch;
    return arch && sp_arch_is_gpu(arch) ? arch : NULL;
}

// The last digit is the minor version. PTX and IR can be compiled for any later GPU.
static bool may_run_on(const char *arch, const char *gpu) {
    bool has_same_major = number_of(arch) / 10 == number_of(gpu) / 10;
    return number_of(arch) <= number_of(gpu) && (has_same_major || !sp_arch_is_gpu_machine_code(arch));
}

static sp_sizes measure_needless(const sp_facts *facts, const char *gpu) {
    g_autofree bool *has_own_code = g_new0(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->pieces->len; id++)
        if (g_strcmp0(gpu_arch_of(facts, sp_facts_piece(facts, id)), gpu) == 0)
            has_own_code[sp_facts_piece(facts, id)->item] = true;
    sp_sizes needless = {0};
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        const char *arch = gpu_arch_of(facts, piece);
        if (arch && !g_str_equal(arch, gpu) && (has_own_code[piece->item] || !may_run_on(arch, gpu)))
            sp_sizes_add_piece(&needless, piece);
    }
    return needless;
}

bool sp_advise_gpu_architectures(const sp_advisee *subject, sp_advice *advice) {
    g_autoptr(GArray) copies = list_copies(subject->facts);
    const copy *first = (const copy *)copies->data, *largest = NULL;
    for (guint i = 0; i < copies->len; i++)
        if (sp_arch_is_gpu_machine_code(first[i].arch) &&
            (!largest || first[i].sizes.file >= largest->sizes.file))
            largest = &first[i];
    if (!largest)
        return false;
    advice->like = measure_needless(subject->facts, largest->arch);
    if (advice->like.file == 0)
        return false;
    g_autoptr(GString) list = g_string_new(NULL);
    for (const copy *one = first; one < first + copies->len; one++)
        g_string_append_printf(list, "%s%s (%s)", list->len ? ", " : "", one->arch,
                               sp_table_bytes(subject->table, one->sizes.file));
    const char *number = largest->arch + strlen("sm_");
    advice->saves = advice->like.file;
    advice->loses_devices = true;
    advice->found = sp_table_printf(subject->table, "GPU code for %s", list->str);
    advice->other = sp_table_printf(
        subject->table,
        "build only for the GPUs that you ship to, as with nvcc -gencode arch=compute_%s,code=sm_%s", number,
        number);
    advice->cmake = sp_table_printf(subject->table, "-DCMAKE_CUDA_ARCHITECTURES=%s-real", number);
    advice->cost = sp_table_printf(subject->table,
                                   "The number is for keeping %s alone. Machine code (sm_) runs on GPUs of "
                                   "its major version and a minor one at least as high. "
                                   "Without PTX (compute_), later GPUs do not run the kernels.",
                                   largest->arch);
    return true;
}
