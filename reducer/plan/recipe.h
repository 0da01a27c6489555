// A recipe is how to build what a plan selected: the files to write, the commands to run, and where the
// library comes out. Commands are argv, never text for a shell. Words and paths may start with one of the
// folders below.
#pragma once
#include "support/json.h"

#define SP_PLAN_FOLDER "{plan}"
#define SP_SOURCE_FOLDER "{source}"      // The framework's checkout.
#define SP_BUILD_FOLDER "{build}"        // $BUILD_DIR, or else "build" in the plan's folder.
#define SP_CMAKE_ARGUMENTS "{arguments}" // A word of its own, which stands for any number of the user's.

typedef struct {
    const char *name;
    GString *text;
    bool executable;
} sp_plan_file;

typedef struct {
    GPtrArray *files;        // sp_plan_file
    GPtrArray *commands;     // GStrv, to run in order. None if the user's own build applies the files.
    const char *source_name; // What to call the checkout when showing the commands.
    // The library is the first of these paths that the build leaves. Ends in NULL; NULL without commands.
    const char *const *artifacts;
    const char *landmark; // A file by which to know the checkout.
    // A file of the checkout that holds only its version, and what that should be. NULL if unknown.
    const char *version_file, *version;
    GPtrArray *models; // The paths of those that the library is to load, which the commands may make.
} sp_recipe;

void sp_recipe_init(sp_recipe *recipe);
void sp_recipe_clear(sp_recipe *recipe);

// An empty file, to append to.
GString *sp_recipe_add_file(sp_recipe *recipe, const char *name);

// Builds by configuring CMake with an initial cache of this name. Returns that file.
GString *sp_recipe_use_cache(sp_recipe *recipe, const char *name, const char *source_name,
                             const char *landmark);

// Builds by running build.sh. Returns that file with the start that they all have: it finds $here, $source
// and $build, and leaves CMake's arguments in "$@". `landmark` is a file by which to know a checkout of
// `project`.
GString *sp_recipe_use_script(sp_recipe *recipe, const char *project, const char *landmark);

// The commands as a line to paste into a shell, for a plan in `folder`. The caller frees it.
char *sp_recipe_command_line(const sp_recipe *recipe, const char *folder);

// The value of "recipe" in plan.json.
cJSON *sp_recipe_json(const sp_recipe *recipe);
