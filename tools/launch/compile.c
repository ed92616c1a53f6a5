#include "tools/launch/compile.h"

#include <regex.h>
#include <stdlib.h>

#include "tools/support/child.h"
#include "tools/support/folder.h"
#include "tools/support/process.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

enum { FIRST_CLANG_WITH_SM_90 = 17, VERSION_SECONDS = 20 };

const OptionGroup compiler_options = {"Input", (const Option[]){COMPILER_OPTION, {0}}};

/* For a kernel that includes none of CUDA's headers, so that clang needs no toolkit. */
static const char PRELUDE[] = {
#include "prelude_bytes.h"
    0};

typedef struct Recipe {
    Compilation asked;
    const char *folder;
    const char *compiler;
    bool makes_program;
} Recipe;

/* With comments and the insides of quotation marks blanked. */
static char *code_alone(Task *task, const File *source) {
    char *code = task_format(task, "%s", file_text(source));
    for (char *at = code, *end = NULL; *at; at = end) {
        end = at + 1;
        if (text_after(at, "//")) {
            end = strchrnul(at, '\n');
        } else if (text_after(at, "/*")) {
            end = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, '\0');
        } else if (*at == '"') {
            while (*end && *end != '"' && *end != '\n')
                end += *end == '\\' && end[1] ? 2 : 1;
            end += *end == '"';
        } else {
            continue;
        }
        memset(at, ' ', (size_t)(end - at));
    }
    return code;
}

static bool text_matches(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

bool cuda_has_main(Task *task, const File *source) {
    return text_matches(code_alone(task, source), "\\b(int|auto)[[:space:]]+main[[:space:]]*\\(");
}

static bool includes(Task *task, const Recipe *recipe, const char *pattern_of_name) {
    return text_matches(recipe->asked.source->bytes, task_format(task, "# *include *[<\"]%s", pattern_of_name));
}

static bool compiler_has_flag(Task *task, const Recipe *recipe, const char *pattern) {
    return text_matches(recipe->compiler, task_format(task, " (%s)", pattern));
}

/* No machine code is made, as that is most of nvcc's time. */
static const char *nvcc_flags(Task *task, const Recipe *recipe) {
    bool has_target = compiler_has_flag(task, recipe, "-arch|--gpu-architecture|-gencode|--generate-code");
    const char *product = !recipe->makes_program               ? "-ptx"
                          : includes(task, recipe, "cuda\\.h") ? "-cudart shared -lcuda"
                                                               : "-cudart shared";
    bool has_choice = compiler_has_flag(task, recipe, "-G|-lineinfo");
    return task_format(task, "%s%s%s", has_target ? "" : "-gencode=arch=compute_90a,code=compute_90a ", product,
                       has_choice                            ? ""
                       : !use_is_stepwise(recipe->asked.use) ? " -lineinfo"
                                                             : " -G");
}

static const char *clang_target(Task *task, const Recipe *recipe) {
    if (compiler_has_flag(task, recipe, "--cuda-gpu-arch|--offload-arch"))
        return "";
    Process version;
    const char *command = task_format(task, "%s -dumpversion", words_split(task, recipe->compiler)[0]);
    bool is_new = process_run(task, command, VERSION_SECONDS, &version) &&
                  strtol(version.output, NULL, 10) >= FIRST_CLANG_WITH_SM_90;
    return is_new ? " --cuda-gpu-arch=sm_90 -Xclang -target-feature -Xclang +ptx80"
                  : " --cuda-gpu-arch=sm_80 -Xclang -target-feature -Xclang +ptx70";
}

static const char *clang_flags(Task *task, const Recipe *recipe) {
    const char *level = compiler_has_flag(task, recipe, "-O") ? ""
                        : use_is_stepwise(recipe->asked.use)  ? " -O0"
                                                              : " -O2";
    const char *common = task_format(task, "-x cuda%s%s -gline-tables-only --cuda-noopt-device-debug",
                                     clang_target(task, recipe), level);
    if (recipe->makes_program)
        return task_format(task, "%s --cuda-include-ptx=all -L/usr/local/cuda/lib64 -lcudart -lstdc++ -lm", common);
    if (includes(task, recipe, "(cuda|cub/|thrust/|cooperative_groups|mma\\.h)"))
        return task_format(task, "%s --cuda-device-only -S", common);
    const char *prelude = path_join(task, recipe->folder, "prelude.h");
    return path_write(task, prelude, PRELUDE)
               ? task_format(task, "%s --cuda-device-only -S -nocudainc -nocudalib -include %s", common,
                             shell_quote(task, prelude))
               : NULL;
}

static const char *compiler_find(Task *task, const Compilation *asked) {
    static const char *const names[] = {"nvcc", "clang++", "clang"};
    if (asked->compiler && asked->compiler[strspn(asked->compiler, " \t")])
        return asked->compiler;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (shell_finds(task, names[i]))
            return names[i];
    task_record(task, STATUS_REJECTED, "compiling %s needs nvcc or clang on the PATH, or --compiler",
                asked->source->path);
    return NULL;
}

static bool compiler_run(Task *task, char **words) {
    terminal_print(stderr, STYLE_DIM, "$ %s\n", words_quote(task, words));
    Child child;
    if (!child_start(task, words, (ChildSetup){.has_no_input = true, .prints_to_stderr = true}, &child))
        return false;
    child_attend(&child);
    child_close(&child);
    Process process = process_of_status(child.wait_status);
    return process_succeeded(&process) ||
           task_fail(task, STATUS_REJECTED, "%s %s", words[0], process_describe(task, &process));
}

static const char *file_stem(Task *task, const char *path) {
    const char *name = basename(path);
    return task_copy(task, name, (size_t)(strrchr(name, '.') - name));
}

/* Returns the path of what it made. */
static const char *recipe_follow(Task *task, Recipe recipe) {
    const char *path = recipe.asked.source->path;
    if (!(recipe.compiler = compiler_find(task, &recipe.asked)))
        return NULL;
    bool is_clang = strstr(basename(words_split(task, recipe.compiler)[0]), "clang") != NULL;
    const char *flags = is_clang ? clang_flags(task, &recipe) : nvcc_flags(task, &recipe);
    const char *product =
        task_format(task, "%s/%s%s", recipe.folder, file_stem(task, path), recipe.makes_program ? ".out" : ".ptx");
    if (!flags)
        return NULL;
    const char *input = shell_quote(task, *path == '-' || *path == '@' ? task_format(task, "./%s", path) : path);
    const char *command =
        task_format(task, "%s %s %s -o %s", recipe.compiler, flags, input, shell_quote(task, product));
    return compiler_run(task, words_split(task, command)) || task_blame(task, "cannot compile %s", path) ? product
                                                                                                         : NULL;
}

bool compile_ptx(Task *task, Compilation compilation, File *ptx) {
    const char *folder = scratch_create(task);
    if (!folder)
        return false;
    const char *product = recipe_follow(task, (Recipe){compilation, folder});
    bool is_made = product && file_read(task, product, ptx);
    ptx->path = task_format(task, "%s.ptx", compilation.source->path);
    folder_remove(folder);
    return is_made;
}

const char *compile_program(Task *task, Compilation compilation, const char *folder) {
    return recipe_follow(task, (Recipe){compilation, folder, .makes_program = true});
}
