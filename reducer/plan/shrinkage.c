// Some switches leave a function in place, and take code out of it. No walk sees that, so it is estimated
// from what the function has today.
#include "reducer/plan/switches.h"
#include "reducer/plan/target.h"

#include <string.h>

typedef struct {
    double *shares; // For each registration.
    double saving;
} kernel_types;

static void shrink_share(void *context, const sp_share *share) {
    kernel_types *job = context;
    double staying = 0;
    for (uint32_t i = 0; i < share->count; i++)
        staying = MAX(staying, job->shares[share->registrations[i]]);
    job->saving += (double)share->sizes.ship * (1 - staying);
}

void sp_plan_count_kernel_types(sp_plan *plan, sp_share_of_types *share, const void *context) {
    const sp_profile *library = plan->goal.library;
    if (!library)
        return;
    g_autofree double *shares = g_new0(double, library->registration_count + 1);
    bool any_shrinks = false;
    for (sp_id i = 0; i < library->registration_count; i++) {
        shares[i] = plan->cut.registrations[i] ? 1 : share(&library->registrations[i], context);
        any_shrinks |= shares[i] < 1;
    }
    kernel_types job = {.shares = shares};
    sp_cut cut = sp_plan_cut(plan);
    if (any_shrinks && sp_profile_shares_after(library, &cut, shrink_share, &job))
        plan->cut.further_saving += (int64_t)job.saving;
}

// A function that stays while a callee is switched off has an #if inside. If 10 of its 40 callees go, a
// quarter of its code is taken to go with them.
void sp_plan_count_call_sites(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    if (!library)
        return;
    const sp_facts *facts = library->facts;
    sp_cut cut = sp_plan_cut(plan);
    g_autofree bool *dropped = sp_profile_dropped(library, &cut);
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *caller = sp_facts_item(facts, id);
        if (!(caller->flags & SP_ITEM_FUNCTION) || dropped[id] || !sp_profile_reachable(library, id))
            continue;
        uint64_t callees = 0, gone = 0;
        for (uint32_t i = facts->first_edge[id]; i < facts->first_edge[id + 1]; i++) {
            const sp_edge *edge = sp_facts_edge(facts, i);
            if (edge->kind != SP_EDGE_CALL || sp_facts_item(facts, edge->to)->flags & SP_ITEM_IMPORT)
                continue;
            callees++;
            gone += cut.items[edge->to];
        }
        if (gone)
            plan->cut.further_saving += (int64_t)(caller->size * gone / callees);
    }
}

// A function's exception table has a row for each call that may throw, and each row leads to code that
// destroys the locals. So that code is in proportion to the table.
static const double cleanup_per_table_byte = 2;

static bool is_exception_table(const sp_facts *facts, const sp_piece *piece) {
    const char *section = sp_facts_section(facts, piece->section)->name;
    return strstr(section, "gcc_except_tab") || strstr(section, ".ARM.extab");
}

void sp_plan_count_exceptions(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    if (!library)
        return;
    const sp_facts *facts = library->facts;
    if (sp_binary_is_windows(&facts->binary))
        sp_plan_doubt_cut(plan, SP_UNKNOWN,
                          "what a Windows build saves without exceptions cannot be told from it");
    if (facts->binary.format == SP_BINARY_WASM)
        sp_plan_doubt_cut(plan, SP_UNKNOWN,
                          "what WebAssembly saves without exceptions cannot be told from it");
    sp_cut cut = sp_plan_cut(plan);
    g_autofree bool *dropped = sp_profile_dropped(library, &cut);
    double saving = 0;
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        if (piece->kind != SP_KIND_UNWIND || !(piece->measures & SP_IN_SHIP) || piece->item == SP_NONE ||
            dropped[piece->item])
            continue;
        if (is_exception_table(facts, piece))
            saving += (double)piece->bytes * (1 + cleanup_per_table_byte);
        else if (facts->binary.format == SP_BINARY_ELF) // Other platforms' ABIs require them.
            saving += (double)piece->bytes;
    }
    plan->cut.further_saving += (int64_t)saving;
}
