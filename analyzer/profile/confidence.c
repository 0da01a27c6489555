#include "analyzer/profile/confidence.h"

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

// ---- Verdicts

static sp_verdict judge_references(const sp_profile *profile) {
    const sp_evidence *evidence = &profile->detail->evidence;
    if (!evidence->code_decoded)
        return unknown("references in its code could not be read");
    if (evidence->hidden_calls)
        return estimated("its ops call each other in ways that leave no reference");
    return exact;
}

static sp_verdict judge_ops(const sp_profile *profile) {
    const sp_evidence *evidence = &profile->detail->evidence;
    if (!evidence->ops_sought)
        return unknown("it is no framework that sizeprof knows, so no ops were looked for; describe yours "
                       "with --rules");
    if (evidence->misreading)
        return unknown(evidence->misreading);
    if (profile->op_count == 0 && is_stripped(profile))
        return unknown("no ops were found, since its strings do not give them away; use the unstripped file, "
                       "--debug-file, or for a DLL its --map");
    if (profile->op_count == 0)
        return unknown("no ops were found: no symbol that the roots reach matches the rules' registrations");
    if (!evidence->code_decoded)
        return estimated("references in its code could not be read, so an op's row holds little more than "
                         "its named kernels, and the rest is " SP_ROW_UNTRACED);
    if (evidence->ops_from_strings)
        return estimated("its ops were recognised by their strings, so their versions are unknown");
    if (evidence->hidden_calls)
        return estimated("its ops call each other in ways that leave no reference, so an op may need more "
                         "than is shown");
    return exact;
}

static sp_verdict judge_types(const sp_profile *profile) {
    if (profile->op_count == 0 && is_stripped(profile))
        return unknown("it is stripped and has no known ops, so only its class names tell of types");
    if (profile->op_count == 0)
        return estimated("without ops, types are an estimate from template arguments and names");
    if (profile->detail->evidence.ops_from_strings)
        return unknown("a stripped file does not say which types an op is registered for; only those that "
                       "class names give are shown, so most bytes have " SP_ROW_NO_TYPE);
    sp_verdict ops = judge_ops(profile);
    return ops.confidence == SP_EXACT ? exact : estimated(ops.reason);
}

static sp_verdict judge_modules(const sp_profile *profile) {
    if (is_stripped(profile) && profile->facts->objects->len == 0)
        return estimated("it is stripped, so modules are an estimate from its class names and the file "
                         "names in its assertions");
    return exact;
}

sp_verdict sp_profile_verdict(const sp_profile *profile, sp_topic topic) {
    static sp_verdict (*const judges[SP_TOPIC_COUNT])(const sp_profile *) = {
        [SP_TOPIC_REFERENCES] = judge_references,
        [SP_TOPIC_OP] = judge_ops,
        [SP_TOPIC_TYPE] = judge_types,
        [SP_TOPIC_MODULE] = judge_modules,
    };
    if (!profile->detail->evidence.items_read)
        return unknown("only its sections were read");
    return judges[topic](profile);
}

const char *sp_confidence_name(sp_confidence confidence) {
    static const char *const names[] = {
        [SP_UNKNOWN] = "unknown", [SP_ESTIMATED] = "estimated", [SP_EXACT] = "exact"};
    return names[confidence];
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
    return reason_if_unknown(profile, SP_TOPIC_REFERENCES);
}

const char *sp_claim_obstacle(const sp_profile *profile, sp_claim claim) {
    switch (claim) {
    case SP_CLAIM_UNREACHABLE:
        return reason_if_unknown(profile, SP_TOPIC_REFERENCES);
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

// ---- Dimensions

static bool has_inlined_functions(const sp_facts *facts) {
    for (sp_id id = 0; id < facts->origins->len; id++)
        if (sp_facts_origin(facts, id)->inlined)
            return true;
    return false;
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
    if (!profile->detail->evidence.code_decoded)
        return (basis){.name = "the names of kernels", .gap = judge_ops(profile).reason};
    return (basis){.name = "references"};
}

static basis basis_of_names(const sp_profile *profile) {
    if (is_stripped(profile))
        return (basis){.name = "exports and class names",
                       .gap = "it is stripped, so most of its names are missing; use the unstripped file, "
                              "--debug-file or --map"};
    return (basis){.name = "symbols"};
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
        return facts->objects->len > 0 ? (basis){.name = "its link inputs"} : basis_of_names(profile);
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
        if (!has_inlined_functions(facts))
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
