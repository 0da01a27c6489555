#include "analyzer/profile/confidence.h"

#include "analyzer/facts/naming.h"
#include "analyzer/profile/detail.h"

static const sp_verdict exact = {.confidence = SP_EXACT};

static sp_verdict estimated(const char *reason) {
    return (sp_verdict){.confidence = SP_ESTIMATED, .reason = reason};
}

static sp_verdict unknown(const char *reason) {
    return (sp_verdict){.confidence = SP_UNKNOWN, .reason = reason};
}

static bool is_stripped(const sp_profile *profile) {
    return profile->facts->binary.stripped;
}

// ---- References

enum { MAX_UNDECODED_PERCENT = 2, MAX_UNREACHED_PERCENT = 2 };
enum { STARTUP_CODE_BYTES = 512 }; // What the C library and the linker add, of which some is never used.

// Adds up the code, and the part of it that no root reaches, not even an export outside the API.
const sp_evidence *sp_measure_code(const sp_profile *profile) {
    sp_evidence *evidence = &profile->detail->evidence;
    const sp_facts *facts = profile->base;
    if (evidence->code_measured)
        return evidence;
    g_autofree bool *reached = NULL;
    if (is_stripped(profile)) {
        g_autofree bool *all_roots = memset(g_new(bool, facts->roots->len + 1), true, facts->roots->len);
        g_autoptr(sp_graph) graph = sp_graph_new(facts, SP_FOLLOW_ALL, all_roots, facts->items->len);
        reached = sp_graph_reach(graph, NULL);
    }
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        if (piece->kind != SP_KIND_CODE)
            continue;
        evidence->code_bytes += (int64_t)piece->bytes;
        if (reached && (piece->item == SP_NONE || !reached[piece->item]))
            evidence->unreached_code_bytes += (int64_t)piece->bytes;
    }
    evidence->code_measured = true;
    return evidence;
}

static const char *obstacle_to_tracing(const sp_profile *profile) {
    const sp_binary *binary = &profile->facts->binary;
    if (binary->traced != SP_TRACED_FULLY)
        return "references in its code could not be read";
    if (binary->undecoded_bytes > 0 &&
        binary->undecoded_bytes >
            (uint64_t)sp_measure_code(profile)->code_bytes / 100 * MAX_UNDECODED_PERCENT)
        return "too much of its code could not be decoded to trace its references";
    return NULL;
}

// A library that is shipped stripped has mostly been through the linker's garbage collector, and its
// functions' bounds are inferred. So code that nothing reaches is as likely a missed reference as dead.
static bool has_unexplained_code(const sp_profile *profile) {
    if (!is_stripped(profile))
        return false;
    const sp_evidence *evidence = sp_measure_code(profile);
    return evidence->unreached_code_bytes - STARTUP_CODE_BYTES >
           evidence->code_bytes / 100 * MAX_UNREACHED_PERCENT;
}

// In linked WebAssembly a pointer to a function is a small number, and not every such number can be believed.
static bool has_guessed_slots(const sp_profile *profile) {
    const sp_facts *facts = profile->facts;
    for (sp_id id = 0; facts->binary.format == SP_BINARY_WASM && id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (edge->guessed && sp_facts_item(facts, edge->to)->flags & SP_ITEM_FUNCTION)
            return true;
    }
    return false;
}

// ---- Verdicts

static sp_verdict judge_references(const sp_profile *profile) {
    const char *obstacle = obstacle_to_tracing(profile);
    if (obstacle)
        return unknown(obstacle);
    if (profile->detail->evidence.hidden_calls)
        return estimated("its ops call each other in ways that leave no reference");
    if (profile->facts->binary.format == SP_BINARY_WASM && profile->facts->binary.undecoded_bytes > 0)
        return estimated(
            "some of its instructions are unknown, so whatever they might refer to counts as used");
    if (has_guessed_slots(profile))
        return estimated("WebAssembly does not mark pointers, so they were told from numbers by their use");
    if (has_unexplained_code(profile))
        return estimated("nothing is seen to reach some of its code, which may be dead or reached in a way "
                         "that was not followed");
    return exact;
}

// Whether a framework that the file shows signs of has no ops, while another has.
static bool misses_a_framework(const sp_profile *profile) {
    for (const char *const *name = profile->frameworks; profile->frameworks[1] && *name; name++)
        if (sp_profile_registrations_of(profile, *name) == 0)
            return true;
    return false;
}

// Why ops, or some of their kernels, may be missing from a reading that is good enough to keep; or NULL.
static const char *gap_in_ops(const sp_profile *profile) {
    if (profile->detail->evidence.unnamed_kernels > 0)
        return "the names of a few of its kernels could not be read, so their bytes count for " SP_ROW_CORE;
    if (profile->framework && misses_a_framework(profile))
        return "the ops of one of its frameworks could not be read, so their bytes count for " SP_ROW_CORE;
    return NULL;
}

static bool has_versions(const sp_profile *profile) {
    for (sp_id i = 0; i < profile->registration_count; i++)
        if (profile->registrations[i].first_version != 0)
            return true;
    return false;
}

static bool has_types(const sp_profile *profile) {
    for (sp_id i = 0; i < profile->registration_count; i++)
        if (profile->registrations[i].types != 0)
            return true;
    return false;
}

static sp_verdict judge_ops(const sp_profile *profile) {
    const sp_evidence *evidence = &profile->detail->evidence;
    if (!evidence->ops_sought)
        return unknown("it is no framework that sizeprof knows, so no ops were looked for; describe yours "
                       "with --rules");
    if (evidence->misreading)
        return unknown(evidence->misreading);
    if (profile->op_count == 0 && obstacle_to_tracing(profile))
        return unknown("its ops are unknown, since references in its code could not be read");
    if (profile->op_count == 0 && is_stripped(profile))
        return unknown("its ops are unknown, since its strings do not give them away; use the unstripped "
                       "file, --debug-file, or for a DLL its --map");
    if (profile->op_count == 0)
        return unknown("its ops are unknown, since no symbol that the roots reach matches the rules' "
                       "registrations");
    if (obstacle_to_tracing(profile))
        return estimated("references in its code could not be read, so an op's row holds little more than "
                         "its named kernels, and the rest is " SP_ROW_UNTRACED);
    if (gap_in_ops(profile))
        return estimated(gap_in_ops(profile));
    if (evidence->ops_from_strings && evidence->ops_have_versions && !has_versions(profile))
        return estimated("its ops were recognised by their strings, so their versions are unknown");
    if (evidence->ops_from_strings)
        return estimated("its ops were read from the code that registers them, not from symbols");
    if (evidence->hidden_calls)
        return estimated("its ops call each other in ways that leave no reference, so an op may need more "
                         "than is shown");
    if (has_guessed_slots(profile))
        return estimated(judge_references(profile).reason);
    return exact;
}

static sp_verdict judge_types(const sp_profile *profile) {
    if (profile->op_count == 0 && is_stripped(profile))
        return unknown("it is stripped and has no known ops, so only its class names tell of types");
    if (profile->op_count == 0)
        return estimated("without ops, types are an estimate from template arguments and names");
    if (profile->detail->evidence.ops_from_strings && has_types(profile))
        return estimated("it is stripped, so only the kernels whose code names their types have one, and "
                         "the bytes of the others have " SP_ROW_NO_TYPE);
    if (profile->detail->evidence.ops_from_strings)
        return unknown("a stripped file does not say which types an op is registered for; only those that "
                       "class names give are shown, so most bytes have " SP_ROW_NO_TYPE);
    sp_verdict ops = judge_ops(profile);
    return ops.confidence == SP_EXACT ? exact : estimated(ops.reason);
}

static sp_verdict judge_modules(const sp_profile *profile) {
    if (!is_stripped(profile) || profile->facts->objects->len > 0)
        return exact;
    if (sp_names_local_functions(profile->facts))
        return estimated("it is stripped, so the modules of its variables are an estimate from the functions "
                         "that use them");
    return estimated("it is stripped, so modules are an estimate from its class names and the file "
                     "names in its assertions");
}

sp_verdict sp_profile_verdict(const sp_profile *profile, sp_topic topic) {
    static sp_verdict (*const judges[SP_TOPIC_COUNT])(const sp_profile *) = {
        [SP_TOPIC_REFERENCES] = judge_references,
        [SP_TOPIC_OP] = judge_ops,
        [SP_TOPIC_TYPE] = judge_types,
        [SP_TOPIC_MODULE] = judge_modules,
    };
    const sp_evidence *evidence = &profile->detail->evidence;
    return evidence->is_settled ? evidence->verdicts[topic] : judges[topic](profile);
}

const char *sp_confidence_name(sp_confidence confidence) {
    static const char *const names[] = {
        [SP_UNKNOWN] = "unknown", [SP_ESTIMATED] = "estimated", [SP_EXACT] = "exact"};
    return names[confidence];
}

cJSON *sp_confidence_json(const sp_confidence of_topic[SP_TOPIC_COUNT]) {
    static const char *const keys[SP_TOPIC_COUNT] = {
        [SP_TOPIC_REFERENCES] = "references",
        [SP_TOPIC_OP] = "op",
        [SP_TOPIC_TYPE] = "type",
        [SP_TOPIC_MODULE] = "module",
    };
    cJSON *object = cJSON_CreateObject();
    for (sp_topic topic = 0; topic < SP_TOPIC_COUNT; topic++)
        cJSON_AddStringToObject(object, keys[topic], sp_confidence_name(of_topic[topic]));
    return object;
}

// ---- Claims

static const char *reason_if_unknown(const sp_profile *profile, sp_topic topic) {
    sp_verdict verdict = sp_profile_verdict(profile, topic);
    return verdict.confidence == SP_UNKNOWN ? verdict.reason : NULL;
}

static const char *obstacle_to_saving(const sp_profile *profile) {
    const sp_evidence *evidence = &profile->detail->evidence;
    if (evidence->ops_only_inlined)
        return "some of its ops are inlined into the code that calls them, and have no reference to cut";
    if (evidence->hidden_calls)
        return "its ops call each other in ways that leave no reference";
    return obstacle_to_tracing(profile);
}

const char *sp_claim_obstacle(const sp_profile *profile, sp_claim claim) {
    switch (claim) {
    case SP_CLAIM_UNREACHABLE:
        return obstacle_to_tracing(profile);
    case SP_CLAIM_SAVING:
        return obstacle_to_saving(profile);
    case SP_CLAIM_OPS:
        return reason_if_unknown(profile, SP_TOPIC_OP);
    case SP_CLAIM_PREDICTION:
        break;
    }
    const char *obstacle = obstacle_to_saving(profile);
    return obstacle ? obstacle : reason_if_unknown(profile, SP_TOPIC_OP);
}

// A number that is taken for a pointer keeps dead code, or parts a struct from the pointers in its tail, so
// the walk errs both ways. And an optimizer gives what stays shorter indexes. docs/figures.md has the
// rebuilds.
double sp_prediction_margin(const sp_profile *profile) {
    return has_guessed_slots(profile) ? 0.3 : 0;
}

const char *sp_absence_obstacle(const sp_profile *profile, const char *op) {
    const char *obstacle = sp_claim_obstacle(profile, SP_CLAIM_OPS);
    if (obstacle)
        return obstacle;
    const char *colon = strrchr(op, ':');
    if (g_hash_table_contains(profile->detail->evidence.suspected_ops, colon ? colon + 1 : op))
        return "code outside its tables of kernels has that name, and may be its kernel";
    return gap_in_ops(profile);
}

const char *sp_untyped_obstacle(const sp_profile *profile) {
    for (sp_id i = 0; i < profile->registration_count; i++)
        if (profile->registrations[i].declared_types != 0)
            return "its other kernels declare their types";
    return sp_profile_verdict(profile, SP_TOPIC_TYPE).reason;
}

// ---- Dimensions

static bool has_inlined_functions(const sp_profile *profile) {
    for (sp_id id = 0; id < profile->facts->origins->len; id++)
        if (sp_facts_origin(profile->facts, id)->inlined)
            return true;
    return profile->detail->evidence.has_inlined_functions;
}

void sp_settle_evidence(const sp_profile *profile) {
    sp_evidence *evidence = &profile->detail->evidence;
    sp_measure_code(profile);
    for (sp_topic topic = 0; topic < SP_TOPIC_COUNT; topic++)
        evidence->verdicts[topic] = sp_profile_verdict(profile, topic);
    evidence->has_inlined_functions = has_inlined_functions(profile);
    evidence->is_settled = true;
}

// Where a dimension's rows come from. Rows from two different bases have different names or bytes.
typedef struct {
    const char *name; // NULL if the file has nothing to make the rows from.
    const char *gap;  // Why bytes may be missing from a row, or a row from the list; or NULL.
} basis;

static basis basis_of_ops(const sp_profile *profile) {
    const char *obstacle = sp_claim_obstacle(profile, SP_CLAIM_OPS);
    if (obstacle)
        return (basis){.gap = obstacle};
    if (obstacle_to_tracing(profile))
        return (basis){.name = "the names of kernels",
                       .gap = sp_profile_verdict(profile, SP_TOPIC_OP).reason};
    return (basis){.name = "references", .gap = gap_in_ops(profile)};
}

static basis basis_of_names(const sp_profile *profile) {
    if (is_stripped(profile))
        return (basis){.name = "exports and class names",
                       .gap = "it is stripped, so most of its names are missing; use the unstripped file, "
                              "--debug-file or --map"};
    return (basis){.name = "symbols"};
}

// A symbol table may name source files, but without their folders.
static bool has_source_folders(const sp_facts *facts) {
    for (sp_id id = 0; id < facts->sources->len; id++)
        if (strpbrk(facts->sources->pdata[id], "/\\"))
            return true;
    return false;
}

static basis basis_of_modules(const sp_profile *profile) {
    if (profile->facts->objects->len > 0)
        return (basis){.name = "its link inputs"};
    // A framework's rules come before folders, and name the same modules with debug info or without.
    if (!is_stripped(profile) && !profile->framework && has_source_folders(profile->facts))
        return (basis){.name = "the folders of its sources"};
    return basis_of_names(profile);
}

static basis basis_of(const sp_profile *profile, sp_dimension dimension) {
    const sp_facts *facts = profile->facts;
    switch (dimension) {
    case SP_DIM_OP:
        return basis_of_ops(profile);
    case SP_DIM_TYPE:
        if (reason_if_unknown(profile, SP_TOPIC_TYPE))
            return (basis){.name = "class names", .gap = reason_if_unknown(profile, SP_TOPIC_TYPE)};
        return (basis){.name = "symbols"};
    case SP_DIM_MODULE:
        return basis_of_modules(profile);
    case SP_DIM_SYMBOL:
    case SP_DIM_TEMPLATE:
    case SP_DIM_NAMESPACE:
        return basis_of_names(profile);
    case SP_DIM_SOURCE:
        if (facts->sources->len == 0)
            return (basis){.name = "the file names in its assertions",
                           .gap = "it records no source files; build with -g, or give --debug-file"};
        return (basis){.name = "its recorded source files"};
    case SP_DIM_INLINE:
        if (!has_inlined_functions(profile))
            return (basis){.gap = "it records no inlined functions; build with -g, or give --debug-file"};
        return (basis){.name = "debug info"};
    case SP_DIM_OBJECT:
        if (facts->objects->len == 0)
            return (basis){.gap = "a linked file does not record its objects; give --map or --libs"};
        return (basis){.name = "its link inputs"};
    default:
        return (basis){.name = "its layout"};
    }
}

const char *sp_budget_obstacle(const sp_profile *profile, sp_dimension dimension) {
    return basis_of(profile, dimension).gap;
}

const char *sp_module_ban_obstacle(const sp_profile *profile) {
    const sp_facts *facts = profile->facts;
    if (profile->detail->evidence.modules_from_rules || facts->objects->len > 0 ||
        facts->binary.build_folders.count > 0 || has_source_folders(facts))
        return NULL;
    return "without debug info its modules are namespaces, and no folder would show; give --debug-file or "
           "--map, or ban a \"namespace\"";
}

char *sp_comparison_obstacle(const sp_profile *one, const sp_profile *other, sp_dimension dimension) {
    basis first = basis_of(one, dimension), second = basis_of(other, dimension);
    if (!first.name)
        return g_strdup_printf("%s: %s", one->path, first.gap);
    if (!second.name)
        return g_strdup_printf("%s: %s", other->path, second.gap);
    if (g_str_equal(first.name, second.name))
        return NULL;
    return g_strdup_printf("the %s rows of %s come from %s, but those of %s from %s",
                           sp_dimension_names[dimension], one->path, first.name, other->path, second.name);
}
