// Facts -> profile. docs/attribution.md explains how bytes get their rows.
#pragma once
#include "analyzer/facts/request.h"
#include "analyzer/profile/profile.h"
#include "analyzer/profile/rules/rules.h"
#include "support/error.h"

// Takes the sealed facts over, also on failure. An error names the rules file or option at fault.
sp_profile *sp_attribute(sp_facts *facts, const char *path, const sp_request *request, GError **error);

// The same with rules that are chosen already, which it takes over too.
sp_profile *sp_attribute_with(sp_facts *facts, const char *path, sp_rules *rules, const sp_request *request,
                              GError **error);

// For each of a profile's roots, whether it would count under the request's --api. The caller frees them.
bool *sp_roots_of_api(const sp_profile *profile, const sp_request *request, GError **error);

// Whether any of the globs of an --api matches an export.
bool sp_exports_any(const sp_facts *facts, const char *const *api);
