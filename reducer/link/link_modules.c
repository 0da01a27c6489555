// An initializer is a root only while its module is linked, and a module is linked if the API or a linked
// module's initializer reaches it. So start from the API alone and grow to a fixed point.
#include "reducer/link/link.h"

#include "analyzer/profile/chains.h"
#include "analyzer/profile/matcher.h"

typedef struct {
    const sp_profile *library;
    const sp_facts *facts;
    uint32_t module_count;
    sp_module_fate *fates;
    sp_id *module_of; // For each item that is some module's own; otherwise SP_NONE.
    bool *reached;    // By the API and the initializers of the modules that stay.
    sp_id *stack;
} linker;

// Where the archives are known, they alone are what a link line can leave out.
static void find_modules(linker *link) {
    const sp_facts *facts = link->facts;
    bool has_archives = false;
    for (sp_id id = 0; id < facts->objects->len; id++)
        has_archives |= sp_facts_object(facts, id)->archive != NULL;
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        link->module_of[id] = SP_NONE;
        if (facts->first_piece[id] == facts->first_piece[id + 1] || sp_item_is_replaceable(item) ||
            (has_archives && (item->object == SP_NONE || !sp_facts_object(facts, item->object)->archive)))
            continue;
        sp_id module = sp_profile_label(link->library, SP_DIM_MODULE, facts->first_piece[id]);
        if (sp_profile_label_text(link->library, SP_DIM_MODULE, module)[0] == '[')
            continue;
        link->module_of[id] = module;
        link->fates[module] = SP_MODULE_UNUSED;
    }
}

// Marks what `from` reaches beyond that which is marked already, and returns how many that is: the stack
// then holds them.
static uint32_t reach(const linker *link, sp_id from) {
    uint32_t count = 0;
    if (!link->reached[from])
        link->reached[link->stack[count++] = from] = true;
    for (uint32_t done = 0; done < count; done++)
        for (uint32_t i = link->facts->first_edge[link->stack[done]];
             i < link->facts->first_edge[link->stack[done] + 1]; i++) {
            sp_id next = sp_facts_edge(link->facts, i)->to;
            if (!link->reached[next])
                link->reached[link->stack[count++] = next] = true;
        }
    return count;
}

static bool stays(const linker *link, sp_id item) {
    return link->module_of[item] == SP_NONE || !sp_module_goes(link->fates[link->module_of[item]]);
}

static bool root_counts(const linker *link, sp_id id, const bool *api) {
    const sp_root *root = sp_facts_root(link->facts, id);
    if (root->kind == SP_ROOT_EXPORT)
        return api[id];
    return root->kind == SP_ROOT_ENTRY || stays(link, root->item);
}

// Follows every root that counts by now. Returns whether that reached anything new.
static bool grow(const linker *link, const bool *api) {
    bool grew = false;
    for (sp_id id = 0; id < link->facts->roots->len; id++) {
        if (!root_counts(link, id, api))
            continue;
        for (uint32_t count = reach(link, sp_facts_root(link->facts, id)->item); count > 0; count--) {
            sp_id module = link->module_of[link->stack[count - 1]];
            if (module != SP_NONE && sp_module_goes(link->fates[module]))
                link->fates[module] = SP_MODULE_USED;
            grew = true;
        }
    }
    return grew;
}

// Variables that every C++ object shares, and that tell nothing.
static bool is_toolchain_state(const linker *link, sp_id id) {
    static const char *const prefixes[] = {"__dso_handle", "DW.ref.", "_ZSt", "_ZNSt",
                                           "_ZGVNSt",      "__libc_", NULL};
    const sp_item *item = sp_facts_item(link->facts, id);
    for (const char *const *prefix = prefixes; item->name && *prefix; prefix++)
        if (g_str_has_prefix(item->name, *prefix))
            return true;
    const char *archive =
        item->object == SP_NONE ? NULL : sp_facts_object(link->facts, item->object)->archive;
    return archive && g_regex_match_simple("^lib(std|sup)?c(\\+\\+(abi|_static)?)?\\.a$|^libgcc|^libunwind",
                                           archive, 0, 0);
}

static bool is_variable(const linker *link, sp_id id) {
    const sp_facts *facts = link->facts;
    for (sp_id piece = facts->first_piece[id]; piece < facts->first_piece[id + 1]; piece++)
        if (sp_facts_piece(facts, piece)->section == sp_facts_item(facts, id)->section &&
            sp_facts_piece(facts, piece)->kind == SP_KIND_DATA)
            return !is_toolchain_state(link, id);
    return false;
}

// Whether an initializer may hand the API something that it needs. Leaving such a module out would link
// and then fail at run time, as a missing self-registered kernel does.
static bool registers_something(const linker *link, sp_id initializer) {
    g_autofree bool *seen = g_new0(bool, link->facts->items->len);
    linker alone = *link;
    alone.reached = seen;
    for (uint32_t count = reach(&alone, initializer); count > 0; count--) {
        sp_id item = link->stack[count - 1];
        if (sp_profile_is_row(link->library, item) || (link->reached[item] && is_variable(link, item)))
            return true;
    }
    return false;
}

// Returns whether a module turned out to be needed.
static bool weigh_initializers(const linker *link, const bool *dropped) {
    bool kept = false;
    for (sp_id id = 0; id < link->facts->roots->len; id++) {
        const sp_root *root = sp_facts_root(link->facts, id);
        if (root->kind != SP_ROOT_INITIALIZER || stays(link, root->item))
            continue;
        sp_id module = link->module_of[root->item];
        bool needed = !dropped[module] && registers_something(link, root->item);
        link->fates[module] = needed ? SP_MODULE_REGISTERS : SP_MODULE_INITIALIZER;
        kept |= needed;
    }
    return kept;
}

// For each module, whether any of the names or globs is for it. The caller frees the result.
static bool *find_named_modules(const linker *link, const char *const *names, GError **error) {
    g_autofree bool *named = g_new0(bool, link->module_count + 1);
    for (; *names; names++) {
        g_auto(sp_match) match = sp_match_rows(link->library, SP_DIM_MODULE, *names, SP_FIT_LOOSE);
        bool found = false;
        for (guint i = 0; i < match.labels->len; i++) {
            sp_id module = g_array_index(match.labels, sp_id, i);
            if (link->fates[module] != SP_MODULE_ABSENT)
                found = named[module] = true;
        }
        if (found)
            continue;
        g_autofree char *hint =
            match.labels->len ? NULL : sp_match_hint(link->library, SP_DIM_MODULE, *names);
        sp_set_error(error, "%s: has no module '%s'%s", link->library->path, *names, hint ? hint : "");
        return NULL;
    }
    return g_steal_pointer(&named);
}

static bool choose(const linker *link, const sp_goal *goal, GError **error) {
    g_autofree bool *kept = find_named_modules(link, sp_goal_values(goal, &sp_option_keep), error);
    g_autofree bool *dropped =
        kept ? find_named_modules(link, sp_goal_values(goal, &sp_option_drop), error) : NULL;
    if (!dropped)
        return false;
    for (sp_id module = 0; module < link->module_count; module++)
        if (kept[module])
            link->fates[module] = SP_MODULE_ASKED_FOR;
    while (grow(link, goal->api_roots) || weigh_initializers(link, dropped))
        ;
    for (sp_id module = 0; module < link->module_count; module++)
        if (dropped[module] && !sp_module_goes(link->fates[module]))
            return sp_fail(
                error, "%s: %s cannot be dropped, since code that stays uses it; 'sizeprof why' shows how",
                link->library->path, sp_profile_label_text(link->library, SP_DIM_MODULE, module));
    return true;
}

sp_module_fate *sp_link_choose_modules(sp_plan *plan, GError **error) {
    const sp_profile *library = plan->goal.library;
    const sp_facts *facts = library->facts;
    uint32_t module_count = sp_profile_label_count(library, SP_DIM_MODULE), item_count = facts->items->len;
    g_autofree sp_module_fate *fates = g_new0(sp_module_fate, module_count + 1);
    g_autofree sp_id *module_of = g_new(sp_id, item_count + 1);
    g_autofree bool *reached = g_new0(bool, item_count + 1);
    g_autofree sp_id *stack = g_new(sp_id, item_count + 1);
    linker link = {.library = library,
                   .facts = facts,
                   .module_count = module_count,
                   .fates = fates,
                   .module_of = module_of,
                   .reached = reached,
                   .stack = stack};
    find_modules(&link);
    if (!choose(&link, &plan->goal, error))
        return NULL;
    for (sp_id id = 0; id < item_count; id++)
        plan->cut.items[id] = !stays(&link, id);
    for (sp_id id = 0; id < facts->roots->len; id++)
        plan->cut.roots[id] = sp_facts_root(facts, id)->kind == SP_ROOT_EXPORT && !plan->goal.api_roots[id];
    return g_steal_pointer(&fates);
}
