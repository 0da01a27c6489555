#include "analyzer/profile/names/itanium_names.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

// The parser recurses once for each character at worst, and back references let a short name stand for
// an exponentially long one.
enum { MAX_MANGLED = 16384, MAX_PRINTED = 65536, MAX_PARTS = 32, MAX_NESTING = 2 };

typedef struct demangle_component node;
#define LEFT(n) ((n)->u.s_binary.left)
#define RIGHT(n) ((n)->u.s_binary.right)
#define IS(n, kind) ((n)->type == DEMANGLE_COMPONENT_##kind)

typedef struct {
    char *text; // The nodes point into it.
    void *nodes;
    node *root; // NULL if the name could not be read.
} tree;

// In an expression, Clang spells A::x as sr1AE1x and older GCCs as sr1A1x. libiberty's parser has a variable
// that says which to expect, but its entry point for trees leaves that unset, and so takes it from the stack.
#define UNINSTRUMENTED __attribute__((noinline, no_sanitize("address", "thread")))

UNINSTRUMENTED static void fill_stack(unsigned value) {
    volatile unsigned words[64];
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = value;
}

UNINSTRUMENTED static void parse(tree *parsed, int options) {
    for (int expects_clang = 1; expects_clang >= 0 && !parsed->root; expects_clang--) {
        fill_stack(expects_clang);
        parsed->root = cplus_demangle_v3_components(parsed->text, options, &parsed->nodes);
    }
}

// Since version 17, Clang writes a template parameter's type before its argument, if the type is `auto` or
// depends on others: Div<3> is 3DivI Tn Da Li3E E, and a pack of them starts with Tp. libiberty knows
// neither. So each is replaced by De, the code of a type that nobody uses. That reads as Div<decimal128,
// auto, 3>, and the first two arguments are then unlinked.
static bool is_stand_in(const node *at) {
    node stand_in;
    return at && IS(at, BUILTIN_TYPE) && cplus_demangle_fill_builtin_type(&stand_in, "decimal128") &&
           at->u.s_builtin.type == stand_in.u.s_builtin.type;
}

// The nodes are an array that ends with the root. One that the parser gave up on may point anywhere.
static node *checked(const tree *parsed, node *at) {
    return at && at >= (node *)parsed->nodes && at < parsed->root ? at : NULL;
}

// Returns false if a stand-in is left.
static bool unlink_parameters(const tree *parsed) {
    int left = 0;
    for (node *at = parsed->nodes; at < parsed->root; at++) {
        left += is_stand_in(at);
        if (!IS(at, TEMPLATE_ARGLIST) || !is_stand_in(checked(parsed, LEFT(at))))
            continue;
        node *type = checked(parsed, RIGHT(at));
        if (type && is_stand_in(checked(parsed, LEFT(type)))) // A pack has two.
            type = checked(parsed, RIGHT(type));
        if (!type || !checked(parsed, RIGHT(type)))
            return false;
        *at = *RIGHT(type);
        left--;
    }
    return left == 0;
}

// Without DMGL_PARAMS the parser stops where the parameters start.
static tree tree_new(const char *name, size_t length, int options) {
    tree parsed = {0};
    if (length > MAX_MANGLED)
        return parsed;
    parsed.text = g_strndup(name, length);
    parse(&parsed, options);
    if (!parsed.root && strstr(parsed.text, "Tn")) {
        for (char *code = parsed.text; (code = strchr(code, 'T')); code++)
            if (g_str_has_prefix(code, "Tn") || g_str_has_prefix(code, "TpTn")) {
                code[0] = 'D';
                code[1] = 'e';
            }
        parse(&parsed, options);
        memcpy(parsed.text, name, strlen(parsed.text)); // Identifiers that hold those letters get them back.
        if (parsed.root && !unlink_parameters(&parsed))
            parsed.root = NULL;
    }
    return parsed;
}

static void tree_clear(tree *parsed) {
    free(parsed->nodes);
    g_free(parsed->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tree, tree_clear)

typedef struct {
    GString *out;
    jmp_buf too_long;
} printer;

static void append_text(const char *text, size_t length, void *context) {
    printer *to = context;
    if (to->out->len + length > MAX_PRINTED)
        longjmp(to->too_long, 1); // The printer cannot be stopped otherwise. It holds only stack memory.
    g_string_append_len(to->out, text, (gssize)length);
}

static bool print_node(node *part, GString *out) {
    if (IS(part, NAME)) {
        g_string_append_len(out, part->u.s_name.s, part->u.s_name.len);
        return true;
    }
    printer to = {.out = out};
    if (setjmp(to.too_long))
        return false;
    return cplus_demangle_print_callback(DMGL_PARAMS | DMGL_ANSI, part, append_text, &to);
}

// ---- A name as a list of parts: for ops::Add<float>::run, they are ops, Add<float> and run.

typedef struct {
    node *name;
    node *arguments; // NULL unless it is a template.
    bool function;   // The parts after it are local to it.
} part;

typedef struct {
    part parts[MAX_PARTS];
    unsigned count, steps;
    const char *prefix; // "vtable for "
    bool names_class;   // The whole name is a class's, as that of its vtable is.
    bool member;        // The last part is surely a member of a class.
} path;

static void follow(path *into, node *at) {
    if (!at || ++into->steps > 4 * MAX_PARTS || into->count == MAX_PARTS)
        return;
    static const struct {
        enum demangle_component_type type;
        bool of_class;
        const char *prefix;
    } specials[] = {
        {DEMANGLE_COMPONENT_VTABLE, true, "vtable for "},
        {DEMANGLE_COMPONENT_VTT, true, "VTT for "},
        {DEMANGLE_COMPONENT_CONSTRUCTION_VTABLE, true, "construction vtable for "},
        {DEMANGLE_COMPONENT_TYPEINFO, true, "typeinfo for "},
        {DEMANGLE_COMPONENT_TYPEINFO_NAME, true, "typeinfo name for "},
        {DEMANGLE_COMPONENT_THUNK, false, "non-virtual thunk to "},
        {DEMANGLE_COMPONENT_VIRTUAL_THUNK, false, "virtual thunk to "},
        {DEMANGLE_COMPONENT_COVARIANT_THUNK, false, "covariant return thunk to "},
        {DEMANGLE_COMPONENT_GUARD, false, "guard variable for "},
        {DEMANGLE_COMPONENT_REFTEMP, false, "reference temporary for "},
        {DEMANGLE_COMPONENT_TLS_INIT, false, "TLS init function for "},
        {DEMANGLE_COMPONENT_TLS_WRAPPER, false, "TLS wrapper function for "},
        {DEMANGLE_COMPONENT_TRANSACTION_CLONE, false, "transaction clone for "},
    };
    switch (at->type) {
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        follow(into, LEFT(at));
        if (IS(at, LOCAL_NAME) && into->count > 0)
            into->parts[into->count - 1].function = true;
        follow(into, RIGHT(at));
        return;
    case DEMANGLE_COMPONENT_TEMPLATE:
        follow(into, LEFT(at));
        if (into->count > 0)
            into->parts[into->count - 1].arguments = RIGHT(at);
        return;
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_RESTRICT_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        follow(into, LEFT(at));
        return;
    default:
        break;
    }
    for (size_t i = 0; into->count == 0 && i < G_N_ELEMENTS(specials); i++)
        if (at->type == specials[i].type) {
            into->prefix = specials[i].prefix;
            into->names_class = specials[i].of_class;
            follow(into, LEFT(at));
            return;
        }
    into->member = IS(at, CTOR) || IS(at, DTOR);
    into->parts[into->count++] = (part){.name = at};
}

static void path_of(node *name, path *into) {
    into->count = into->steps = 0;
    into->prefix = "";
    into->names_class = into->member = false;
    follow(into, name);
}

// Substitutions such as "std::allocator" are one node. Returns the text of a name or of one of those.
static const char *text_of(const node *name, size_t *length) {
    if (!IS(name, NAME) && !IS(name, SUB_STD))
        return NULL;
    *length = (size_t)(IS(name, NAME) ? name->u.s_name.len : name->u.s_string.len);
    return IS(name, NAME) ? name->u.s_name.s : name->u.s_string.string;
}

static bool print_template(node *root, GString *out) {
    path name;
    path_of(root, &name);
    g_string_append(out, name.prefix);
    for (unsigned i = 0; i < name.count; i++) {
        const part *at = &name.parts[i];
        g_string_append(out, i > 0 ? "::" : "");
        size_t before = out->len;
        // The parameters of a lambda and the target of a conversion differ between instantiations.
        if (IS(at->name, LAMBDA))
            g_string_append_printf(out, "{lambda#%d}", at->name->u.s_unary_num.num + 1);
        else if (!print_node(at->name, out))
            g_string_append(g_string_truncate(out, before), IS(at->name, CONVERSION) ? "operator T" : "T");
        g_string_append(out, at->arguments ? "<>" : "");
    }
    return name.count > 0;
}

bool sp_itanium_print(const char *name, size_t length, sp_name_form form, GString *out) {
    g_auto(tree) parsed = tree_new(name, length, form == SP_NAME_FULL ? DMGL_PARAMS | DMGL_ANSI : DMGL_ANSI);
    if (!parsed.root)
        return false;
    return form == SP_NAME_TEMPLATE ? print_template(parsed.root, out) : print_node(parsed.root, out);
}

bool sp_itanium_scope(const char *name, size_t length, GString *scope) {
    g_auto(tree) parsed = tree_new(name, length, DMGL_ANSI);
    path whole;
    path_of(parsed.root, &whole);
    for (unsigned i = 0; i < whole.count; i++) {
        const part *at = &whole.parts[i];
        size_t size = 0;
        const char *text = text_of(at->name, &size);
        if (text && IS(at->name, SUB_STD) && size > strlen("std")) {
            g_string_assign(scope, "std");
            return false;
        }
        bool last = i + 1 == whole.count;
        if (last && !whole.names_class)
            return whole.member || g_str_has_prefix(name, "_ZNK");
        if (!text || text[0] == '(' || at->function) // The anonymous namespace is in brackets.
            return false;
        g_string_append_len(g_string_append(scope, i > 0 ? "::" : ""), text, (gssize)size);
        if (at->arguments || last)
            return true;
    }
    return false;
}

static bool visit_path(const path *name, const sp_argument_visitor *visitor, unsigned nesting);

static bool visit_list(node *list, const sp_argument_visitor *visitor, unsigned nesting) {
    for (unsigned seen = 0; list && IS(list, TEMPLATE_ARGLIST) && seen < MAX_PARTS;
         seen++, list = RIGHT(list)) {
        node *argument = LEFT(list);
        if (!argument)
            continue;
        path type;
        path_of(argument, &type);
        node *own = type.count > 0 ? type.parts[type.count - 1].name : argument;
        if (IS(own, BUILTIN_TYPE) || IS(own, NAME) || IS(own, SUB_STD)) {
            g_autoptr(GString) text = g_string_new(NULL);
            print_node(own, text);
            const char *colon = strrchr(text->str, ':'), *start = colon ? colon + 1 : text->str;
            if (visitor->visit(visitor->context, start, strlen(start)))
                return true;
        }
        if (nesting < MAX_NESTING && visit_path(&type, visitor, nesting + 1))
            return true;
    }
    return false;
}

static bool visit_path(const path *name, const sp_argument_visitor *visitor, unsigned nesting) {
    size_t length = 0;
    const char *outermost = name->count > 0 ? text_of(name->parts[0].name, &length) : NULL;
    if (outermost && IS(name->parts[0].name, SUB_STD))
        length = strlen("std");
    if (!outermost || !visitor->enter(visitor->context, outermost, length))
        return false;
    for (unsigned i = 0; i < name->count; i++)
        if (visit_list(name->parts[i].arguments, visitor, nesting))
            return true;
    return false;
}

void sp_itanium_visit_arguments(const char *name, size_t length, const sp_argument_visitor *visitor,
                                GString *own) {
    g_auto(tree) parsed = tree_new(name, length, DMGL_ANSI);
    path whole;
    path_of(parsed.root, &whole);
    visit_path(&whole, visitor, 0);
    if (whole.count > 0 && IS(whole.parts[whole.count - 1].name, NAME))
        print_node(whole.parts[whole.count - 1].name, own);
}
