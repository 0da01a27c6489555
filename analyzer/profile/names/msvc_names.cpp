// The one C++ file: LLVM's demangler has no C interface that gives the parts of a name.
#include "analyzer/profile/names/msvc_names.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/MicrosoftDemangle.h>

#include <cstring>
#include <string>
#include <utility>

using namespace llvm::ms_demangle;

namespace {

#if LLVM_VERSION_MAJOR >= 17
using Text = std::string_view;
#else
using Text = StringView;
#endif

constexpr size_t MAX_NAME_BYTES = 8192; // The compilers replace names of 4,096 bytes and more by a hash.
constexpr uint64_t MAX_GROWTH = 1 << 18;
constexpr auto BRIEF = OutputFlags(OF_NoCallingConvention | OF_NoTagSpecifier | OF_NoAccessSpecifier |
                                   OF_NoMemberType | OF_NoReturnType | OF_NoVariableType);

// A digit repeats an earlier type, so each level of nested templates can multiply the text's length, and
// the parser writes that text out as it goes.
bool is_within_limits(const char *mangled) {
    uint64_t growth = 1, repeats = 0;
    for (const char *at = mangled; *at && growth <= MAX_GROWTH; at++) {
        repeats += std::strchr("TUV", at[0]) && g_ascii_isdigit(at[1]);
        if (at[0] == '@' && at[1] == '@')
            growth *= 1 + std::exchange(repeats, 0);
    }
    return growth <= MAX_GROWTH && std::strlen(mangled) <= MAX_NAME_BYTES;
}

// A local scope and a repeated class come as text, with their arguments in it. "<lambda_1>" has none.
std::string without_arguments(const std::string &text) {
    std::string plain;
    int depth = 0;
    for (char c : text) {
        depth -= c == '>' && depth > 0;
        if (depth == 0)
            plain += c;
        depth +=
            c == '<' &&
            (depth > 0 || (plain.size() > 1 && (g_ascii_isalnum(plain.end()[-2]) || plain.end()[-2] == '_')));
    }
    return plain;
}

std::string bare_name(IdentifierNode *part) {
    NodeArrayNode *arguments = std::exchange(part->TemplateParams, nullptr);
    std::string text = part->toString(BRIEF);
    part->TemplateParams = arguments;
    if (part->kind() == NodeKind::IntrinsicFunctionIdentifier) // Such as operator<<.
        return text;
    text = without_arguments(text);
    if (part->kind() == NodeKind::StructorIdentifier && g_str_has_suffix(text.c_str(), "<>"))
        text.resize(text.size() - 2);
    return text;
}

void read_parts(const NodeArrayNode &parts, std::string &template_name, GStrvBuilder *scope,
                GStrvBuilder *arguments) {
    for (size_t i = 0; i < parts.Count; i++) {
        auto *part = static_cast<IdentifierNode *>(parts.Nodes[i]);
        std::string name = bare_name(part);
        template_name += (i > 0 ? "::" : "") + name + (part->TemplateParams ? "<>" : "");
        if (i + 1 < parts.Count)
            g_strv_builder_add(scope, name.c_str());
        for (size_t j = 0; arguments && part->TemplateParams && j < part->TemplateParams->Count; j++)
            g_strv_builder_add(arguments, part->TemplateParams->Nodes[j]->toString(BRIEF).c_str());
    }
}

} // namespace

bool sp_msvc_name_parse(const char *mangled, unsigned wanted, sp_msvc_name *parsed) {
    *parsed = {};
    if (!is_within_limits(mangled))
        return false;
    Demangler demangler;
    Text text(mangled);
    SymbolNode *symbol = demangler.parse(text);
    if (demangler.Error || !symbol)
        return false;
    // A type descriptor's whole identity is its type.
    auto flags = g_str_has_prefix(mangled, "??_R0") ? OF_NoTagSpecifier : BRIEF;
    std::string full = wanted & SP_MSVC_FULL ? symbol->toString(flags) : "", template_name;
    g_autoptr(GStrvBuilder) scope = g_strv_builder_new();
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    if (symbol->Name)
        read_parts(*symbol->Name->Components, template_name, scope,
                   wanted & SP_MSVC_ARGUMENTS ? arguments : nullptr);
    else
        template_name = "[string literals]";
    *parsed = {g_strdup(full.c_str()), g_strdup(template_name.c_str()), g_strv_builder_end(scope),
               g_strv_builder_end(arguments)};
    return true;
}
