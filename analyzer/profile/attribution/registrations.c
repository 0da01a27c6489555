// Numbers the ops and the registrations. Entrances that agree in op, versions, types and variant are one
// registration.
#include "analyzer/profile/attribution/passes.h"
#include "support/order.h"

static const sp_kernel *kernel_of(const GArray *entrances, guint index) {
    return g_array_index(entrances, sp_entrance, index).kernel;
}

static void add_unless_last(GPtrArray *ops, const char *op) {
    if (ops->len == 0 || !g_str_equal(ops->pdata[ops->len - 1], op))
        g_ptr_array_add(ops, (char *)op);
}

// The entrances are sorted by op.
static void list_ops(sp_profile *profile, const GArray *entrances, const GArray *inlined) {
    g_autoptr(GPtrArray) found = g_ptr_array_new(), ops = g_ptr_array_new();
    for (guint i = 0; i < entrances->len; i++)
        add_unless_last(found, kernel_of(entrances, i)->op);
    guint registered = found->len;
    for (guint i = 0; i < inlined->len; i++)
        add_unless_last(found, sp_kernel_at(inlined, i)->op);
    if (found->len > registered)
        g_ptr_array_sort(found, sp_compare_strings);
    for (guint i = 0; i < found->len; i++)
        add_unless_last(ops, found->pdata[i]);
    profile->op_count = ops->len;
    profile->detail->evidence.ops_only_inlined = ops->len > registered;
    g_ptr_array_add(ops, NULL);
    profile->ops = (const char **)g_ptr_array_steal(ops, NULL);
}

static int compare_kernels(const void *left, const void *right) {
    const sp_kernel *one = ((const sp_entrance *)left)->kernel, *other = ((const sp_entrance *)right)->kernel;
    const sp_registration *a = &one->registration, *b = &other->registration;
    int order = strcmp(one->op, other->op);
    if (order == 0)
        order = g_strcmp0(a->framework, b->framework);
    if (order == 0)
        order = a->first_version - b->first_version;
    if (order == 0)
        order = a->last_version - b->last_version;
    if (order == 0)
        order = g_strcmp0(a->type_suffix, b->type_suffix);
    if (order == 0)
        order = g_strcmp0(a->variant, b->variant);
    if (order == 0)
        order = (int)one->rule->finder - (int)other->rule->finder;
    // Strings tell too little of a kernel to say that two are the same registration.
    if (order == 0 && one->rule->finder != SP_FINDER_SYMBOL && one->rule->finder != SP_FINDER_ARGUMENTS)
        order = sp_ids_compare(one->is_part ? &one->whole : &one->item,
                               other->is_part ? &other->whole : &other->item);
    return order;
}

static int compare_places(const void *left, const void *right) {
    const sp_entrance *a = left, *b = right;
    return a->edge != b->edge ? sp_ids_compare(&a->edge, &b->edge) : a->shared - b->shared;
}

void sp_list_registrations(sp_profile *profile, const sp_kernel_search *search, GArray *entrances) {
    g_array_sort(entrances, compare_kernels);
    list_ops(profile, entrances, search->inlined);
    profile->registrations = g_new(sp_registration, entrances->len);
    sp_id op = 0;
    for (guint i = 0; i < entrances->len; i++) {
        sp_entrance *entrance = &g_array_index(entrances, sp_entrance, i);
        if (i == 0 || compare_kernels(entrance - 1, entrance) != 0) {
            sp_registration *added = &profile->registrations[profile->registration_count++];
            *added = entrance->kernel->registration;
            while (!g_str_equal(profile->ops[op], entrance->kernel->op)) // Both lists are sorted.
                op++;
            added->op = op;
        }
        entrance->registration = profile->registration_count - 1;
    }
    g_array_sort(entrances, compare_places);
}
