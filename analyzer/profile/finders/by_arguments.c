// Finds kernels by the arguments of the calls that register them, where neither they nor the registrar need
// a name:
//
//     add(this, 101, make_abs(), 1, 5);       op 101, in versions 1 to 5, enters through make_abs
//     add(this, 117, make_swish(), 1);        another registrar, for one version
//     add(this, "Mfcc", make_mfcc(), 1);      and one for ops that have a name
//
// A callee is taken for a registrar if nearly all of one function's calls of it fit the rule's roles, and the
// function registers several ops. Calls of a registrar that do not fit count against the reading. An
// optimizer drops an argument that is the same in all calls, so beside a registrar that takes versions, one
// that takes none is believed too.
#include "analyzer/profile/finders/finders.h"

enum {
    FEWEST_OPS = 3,
    LEAST_FITTING_PERCENT = 80,
    LEAST_PERCENT_BESIDE_ANOTHER = 67,
    MOST_SKIPPED = 2, // Arguments before those of the rule: `this`, which the compiler may also have dropped.
    LARGEST_VERSION = 255,
    MOST_CALLS = 4096, // Of one function. Bounds the time for any saved report.
};

// The known arguments of one call.
typedef struct {
    const sp_argument *first, *end;
} call;

typedef struct {
    sp_kernel_search *search;
    const sp_registration_rule *rule;
    const bool *settled;
    GPtrArray *op_codes;
    GArray *kernels; // sp_kernel: those of the current caller.
    uint32_t unnamed;
} reader;

// NULL if nothing is known of it.
static const sp_argument *argument_at(call of, unsigned position) {
    for (const sp_argument *argument = of.first; argument < of.end; argument++)
        if (argument->position == position)
            return argument;
    return NULL;
}

static bool read_op(const reader *self, const sp_argument *argument, sp_kernel *kernel) {
    if (argument && argument->number < self->op_codes->len) {
        kernel->op = self->op_codes->pdata[argument->number];
        return kernel->op != NULL;
    }
    if (!argument || argument->item == SP_NONE || !self->rule->text)
        return false;
    g_auto(sp_subject) text = {0};
    g_autoptr(sp_captures) groups = NULL;
    sp_subject_set(&text, sp_facts_item(self->search->facts, argument->item)->text);
    return sp_pattern_match(self->rule->text, &text, &groups) &&
           sp_kernel_describe(self->search, groups, NULL, self->search->strings->pdata[0], kernel);
}

static bool is_kernel(const reader *self, const sp_argument *argument) {
    if (!argument || argument->item == SP_NONE)
        return false;
    const sp_facts *facts = self->search->facts;
    return sp_facts_item(facts, argument->item)->flags & SP_ITEM_FUNCTION ||
           facts->first_edge[argument->item + 1] > facts->first_edge[argument->item];
}

// Zero if it is no plausible version.
static int version_in(const sp_argument *argument) {
    return argument && argument->number <= LARGEST_VERSION ? (int)argument->number : 0;
}

// Fills in all but the kernel's item. False if the call does not fit.
static bool read_call(const reader *self, call of, unsigned skipped, sp_kernel *kernel) {
    const sp_registration_rule *rule = self->rule;
    *kernel =
        (sp_kernel){.rule = rule, .registration = {.framework = rule->framework, .variant = rule->variant}};
    int first = 0, last = 0;
    bool has_kernel = false;
    for (unsigned i = 0; i < rule->role_count; i++) {
        const sp_argument *argument = argument_at(of, skipped + i);
        sp_role role = rule->roles[i];
        has_kernel |= role == SP_ROLE_KERNEL && is_kernel(self, argument);
        if ((role == SP_ROLE_OP && !read_op(self, argument, kernel)) ||
            (role == SP_ROLE_KERNEL && !has_kernel) ||
            (role == SP_ROLE_FIRST && argument && version_in(argument) == 0))
            return false;
        first = role == SP_ROLE_FIRST ? version_in(argument) : first;
        last = role == SP_ROLE_LAST ? version_in(argument) : last;
    }
    kernel->registration.first_version = first;
    kernel->registration.last_version = first && last >= first ? last : 0;
    return true;
}

// What is left in a register may look like a last version, but hardly in most calls.
static bool read_registrar(reader *self, const call *calls, guint count, unsigned skipped,
                           bool is_beside_another) {
    guint fitting = 0, with_first = 0, with_last = 0;
    sp_kernel kernel;
    for (guint i = 0; i < count; i++) {
        if (!read_call(self, calls[i], skipped, &kernel))
            continue;
        fitting++;
        with_first += kernel.registration.first_version > 0;
        with_last += kernel.registration.last_version > 0;
    }
    if (100 * fitting < (is_beside_another ? LEAST_PERCENT_BESIDE_ANOTHER : LEAST_FITTING_PERCENT) * count)
        return false;
    if (with_first == 0 && sp_rule_has_role(self->rule, SP_ROLE_FIRST) &&
        (!is_beside_another || fitting < FEWEST_OPS))
        return false;
    self->unnamed += count - fitting;
    bool takes_range = 2 * with_last > with_first;
    for (guint i = 0; i < count; i++) {
        if (!read_call(self, calls[i], skipped, &kernel))
            continue;
        if (!takes_range)
            kernel.registration.last_version = kernel.registration.first_version;
        else if (kernel.registration.last_version == 0)
            kernel.registration.first_version = 0;
        for (unsigned k = 0; k < self->rule->role_count; k++) {
            kernel.argument = argument_at(calls[i], skipped + k);
            if (self->rule->roles[k] != SP_ROLE_KERNEL || !is_kernel(self, kernel.argument))
                continue;
            kernel.item = kernel.argument->item;
            g_array_append_val(self->kernels, kernel);
        }
    }
    return true;
}

static int compare_callees(const void *left, const void *right) {
    sp_id a = ((const call *)left)->first->callee, b = ((const call *)right)->first->callee;
    return (a > b) - (a < b);
}

static int compare_kernels(const void *left, const void *right) {
    const sp_kernel *a = left, *b = right;
    if (a->item != b->item)
        return a->item < b->item ? -1 : 1;
    int order = strcmp(a->op, b->op);
    return order ? order : a->registration.first_version - b->registration.first_version;
}

// A range that the compiler has unrolled is a call for each version. Where it has left a loop, the version
// is unknown.
static void join_versions(GArray *list) {
    g_array_sort(list, compare_kernels);
    sp_kernel *kernels = (sp_kernel *)list->data;
    guint count = 0;
    for (guint i = 0; i < list->len; i++) {
        bool same = count > 0 && kernels[count - 1].item == kernels[i].item &&
                    g_str_equal(kernels[count - 1].op, kernels[i].op);
        sp_registration *joined = same ? &kernels[count - 1].registration : NULL;
        const sp_registration *next = &kernels[i].registration;
        if (!joined || (joined->first_version > 0 && next->first_version > joined->last_version + 1))
            kernels[count++] = kernels[i];
        else if (joined->first_version > 0)
            joined->last_version = MAX(joined->last_version, next->last_version);
    }
    g_array_set_size(list, count);
}

// Names are no evidence by themselves where ops have codes: many a function takes a string and a callback.
static guint count_ops(const reader *self) {
    g_autoptr(GHashTable) ops = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->kernels->len; i++) {
        const char *op = sp_kernel_at(self->kernels, i)->op;
        if (self->op_codes->len == 0 || g_ptr_array_find(self->op_codes, op, NULL))
            g_hash_table_add(ops, (char *)op);
    }
    return g_hash_table_size(ops);
}

// Takes the calls of each registrar out of the list, which is in the order of callees.
static void read_registrars(reader *self, GArray *list, bool is_beside_another) {
    call *calls = (call *)list->data;
    guint left = 0;
    for (guint start = 0, end = 0; start < list->len; start = end) {
        while (end < list->len && compare_callees(&calls[start], &calls[end]) == 0)
            end++;
        bool is_registrar = false;
        for (unsigned skipped = 0; skipped <= MOST_SKIPPED && !is_registrar; skipped++)
            is_registrar = read_registrar(self, calls + start, end - start, skipped, is_beside_another);
        for (guint i = start; i < end && !is_registrar; i++)
            calls[left++] = calls[i];
    }
    g_array_set_size(list, left);
}

// A call of an outlined fragment that adds the version is seen twice: without it, and from inside with it.
static void drop_versionless_repeats(GArray *kernels, guint first_doubtful) {
    for (guint i = kernels->len; i-- > first_doubtful;) {
        const sp_kernel *kernel = sp_kernel_at(kernels, i);
        bool is_repeat = false;
        for (guint k = 0; k < first_doubtful && kernel->registration.first_version == 0; k++)
            is_repeat |= sp_kernel_at(kernels, k)->item == kernel->item &&
                         g_str_equal(sp_kernel_at(kernels, k)->op, kernel->op);
        if (is_repeat)
            g_array_remove_index(kernels, i);
    }
}

static void read_caller(reader *self, GArray *list) {
    bool has_versions = sp_rule_has_role(self->rule, SP_ROLE_FIRST);
    g_array_sort(list, compare_callees);
    g_array_set_size(self->kernels, 0);
    self->unnamed = 0;
    read_registrars(self, list, false);
    if (count_ops(self) < FEWEST_OPS)
        return;
    guint sure = self->kernels->len;
    if (has_versions)
        read_registrars(self, list, true);
    drop_versionless_repeats(self->kernels, sure);
    join_versions(self->kernels);
    for (guint i = 0; i < self->kernels->len; i++)
        if (has_versions || !self->settled[sp_kernel_at(self->kernels, i)->item])
            g_array_append_vals(self->search->kernels, sp_kernel_at(self->kernels, i), 1);
    self->search->unnamed_kernels += self->unnamed;
}

// A call with versions tells more than a symbol does, so it takes the place of one.
static void drop_named_twins(sp_kernel_search *search, guint first_new) {
    g_autofree bool *is_new = g_new0(bool, search->facts->items->len + 1);
    for (guint i = first_new; i < search->kernels->len; i++)
        is_new[sp_kernel_at(search->kernels, i)->item] = true;
    guint count = 0;
    for (guint i = 0; i < search->kernels->len; i++) {
        sp_kernel kernel = *sp_kernel_at(search->kernels, i);
        if (i >= first_new || !is_new[kernel.item])
            g_array_index(search->kernels, sp_kernel, count++) = kernel;
    }
    g_array_set_size(search->kernels, count);
}

void sp_find_by_arguments(sp_kernel_search *search, const sp_registration_rule *rule, const bool *settled) {
    const sp_facts *facts = search->facts;
    g_autoptr(GPtrArray) op_codes = g_ptr_array_new();
    const cJSON *op = NULL;
    cJSON_ArrayForEach(op, rule->op_codes) {
        g_ptr_array_add(op_codes, op->valuestring);
    }
    g_autoptr(GArray) kernels = g_array_new(false, false, sizeof(sp_kernel));
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(call));
    reader self = {
        .search = search, .rule = rule, .settled = settled, .op_codes = op_codes, .kernels = kernels};
    guint first_new = search->kernels->len;
    for (sp_id start = 0, end = 0; start < facts->arguments->len; start = end) {
        const sp_argument *first = sp_facts_argument(facts, start), *next = NULL;
        for (; end < facts->arguments->len; end++) {
            next = sp_facts_argument(facts, end);
            if (next->caller != first->caller || next->call != first->call || next->callee != first->callee)
                break;
        }
        call known = {.first = first, .end = first + (end - start)};
        if (calls->len < MOST_CALLS)
            g_array_append_val(calls, known);
        if (end == facts->arguments->len || next->caller != first->caller) {
            read_caller(&self, calls);
            g_array_set_size(calls, 0);
        }
    }
    drop_named_twins(search, first_new);
}
