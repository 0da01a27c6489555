#include "reducer/plan/needs.h"

#include "reducer/plan/target.h"

#include <string.h>

sp_model_need sp_need_of_use(const sp_use *use) {
    sp_model_need need = {.op = use->op, .version = use->version, .types = sp_keep_of_use(use).types};
    for (size_t i = 0; i < MAX(use->input_count, use->output_count); i++)
        need.other_types |= sp_use_input_types(use, i) | sp_use_output_types(use, i);
    return need;
}

static void conclude(sp_model_need *need, sp_need_status status, const char *detail) {
    need->status = status;
    need->detail = detail;
}

static bool has_domain(const char *op, const char *domain) {
    const char *colon = strrchr(op, ':');
    size_t length = colon ? (size_t)(colon - op) : 0;
    return length == strlen(domain) && strncmp(op, domain, length) == 0;
}

int sp_newest_version(const sp_plan *plan, const char *domain) {
    const sp_profile *library = plan->goal.library;
    int newest = 0;
    for (sp_id i = 0; i < library->registration_count; i++) {
        const sp_registration *kernel = &library->registrations[i];
        if (kernel->first_version > newest && has_domain(library->ops[kernel->op], domain))
            newest = kernel->first_version;
    }
    return newest;
}

// What the kernels of an op have between them, at one version.
typedef struct {
    unsigned count, without_version, without_types;
    sp_type_set types;
    bool fit_other_tensor; // One is registered for types that the use has, in whichever tensor.
    bool lack_second_types;
} offer;

static offer collect_kernels(const sp_plan *plan, sp_id op, const sp_model_need *need) {
    const sp_profile *library = plan->goal.library;
    offer kernels = {0};
    for (sp_id i = 0; i < library->registration_count; i++) {
        const sp_registration *kernel = &library->registrations[i];
        if (kernel->op != op || !sp_plan_covers(plan, kernel))
            continue;
        bool is_too_old = kernel->last_version != 0 && kernel->last_version < need->version;
        if (need->version != 0 && (kernel->first_version > need->version || is_too_old))
            continue;
        sp_type_set types = kernel->types ? kernel->types : kernel->declared_types;
        kernels.count++;
        kernels.without_version += kernel->first_version == 0;
        kernels.without_types += types == 0 || (types & SP_TYPES_UNKNOWN);
        kernels.types |= types;
        kernels.fit_other_tensor |= kernel->types && !(kernel->types & ~need->other_types);
        kernels.lack_second_types |= !kernel->types && types && (need->second_types & ~types);
    }
    return kernels;
}

static const char *describe_types(sp_plan *plan, const char *before, sp_type_set types) {
    g_autofree char *names = sp_types_text(types & ~SP_TYPES_UNKNOWN, ", ");
    return sp_plan_text(plan, "%s %s", before, names);
}

static void judge_types(sp_plan *plan, offer kernels, sp_model_need *need) {
    bool has_all = !(need->types & ~kernels.types);
    bool takes_all = kernels.types == 0 && !sp_untyped_obstacle(plan->goal.library);
    if (takes_all || (has_all && !kernels.lack_second_types && !(need->types & SP_TYPES_UNKNOWN)))
        conclude(need, SP_KERNEL_FOUND, NULL);
    else if (need->types & SP_TYPES_UNKNOWN)
        conclude(need, SP_KERNEL_LIKELY, "the model does not tell the type");
    else if (has_all)
        conclude(need, SP_KERNEL_LIKELY, describe_types(plan, "its kernel may not take", need->second_types));
    else if (kernels.without_types > 0)
        conclude(need, SP_KERNEL_LIKELY, "its kernel's types are not seen");
    else if (kernels.fit_other_tensor)
        conclude(need, SP_KERNEL_UNKNOWN, describe_types(plan, "its kernels are for", kernels.types));
    else
        conclude(need, SP_KERNEL_MISSING, describe_types(plan, "only for", kernels.types));
}

static bool tells_versions(const sp_profile *library) {
    for (sp_id i = 0; i < library->registration_count; i++)
        if (library->registrations[i].first_version != 0)
            return true;
    return false;
}

// A build that cannot leave out types registers its kernels by something else, if at all.
static bool compares_types(const sp_plan *plan) {
    return plan->target == &sp_target_none || sp_target_takes_option(plan->target, &sp_option_all_types);
}

void sp_judge_need(sp_plan *plan, sp_model_need *need) {
    const sp_profile *library = plan->goal.library;
    offer kernels = {0};
    sp_id op = sp_plan_find_op(library, need->op);
    if (op != SP_NONE)
        kernels = collect_kernels(plan, op, need);

    if (op == SP_NONE)
        conclude(need, SP_KERNEL_MISSING, "no kernel");
    else if (kernels.count == 0)
        conclude(need, SP_KERNEL_MISSING, "only for other versions");
    else if (compares_types(plan))
        judge_types(plan, kernels, need);
    else
        conclude(need, SP_KERNEL_FOUND, NULL);

    const char *doubt = need->status == SP_KERNEL_MISSING ? sp_absence_obstacle(library, need->op) : NULL;
    if (doubt)
        conclude(need, SP_KERNEL_UNKNOWN, sp_plan_text(plan, "not seen, but %s", doubt));
    else if (need->status != SP_KERNEL_MISSING && need->version != 0 && kernels.without_version > 0 &&
             tells_versions(library))
        conclude(need, SP_KERNEL_UNKNOWN, "its kernel's versions are not seen");
}
