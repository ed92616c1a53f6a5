/* exec.c: `ptxvm exec`, which becomes another program, with the drop-in libraries first on the loader's path. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/commands/command.h"
#include "tools/launch/device.h"
#include "tools/support/file.h"
#include "tools/support/text.h"

enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NO_SUCH_PROGRAM = 127 }; /* as a shell gives */

/* The folders are relative to this executable, so that a build or an installed tree can move. */
static const char *drop_ins_find(Task *task) {
    static const char *const folders[] = {DROP_INS_WHEN_BUILT, DROP_INS_WHEN_INSTALLED};
    const char *self = task_take(task, realpath("/proc/self/exe", NULL));
    if (!self) {
        task_record(task, STATUS_REJECTED, "cannot find this executable through /proc/self/exe: %s", strerror(errno));
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = task_take(task, realpath(path_beside(task, self, folders[i]), NULL));
        if (folder && access(task_format(task, "%s/libcuda.so.1", folder), R_OK) == 0)
            return folder;
    }
    task_record(task, STATUS_REJECTED, "ptxvm's libcuda.so.1 is missing from %s",
                path_beside(task, self, DROP_INS_WHEN_INSTALLED));
    return NULL;
}

static bool drop_ins_export(Task *task) {
    const char *folder = drop_ins_find(task), *others = getenv("LD_LIBRARY_PATH");
    if (!folder)
        return false;
    if (strpbrk(folder, ":;"))
        return task_fail(task, STATUS_REJECTED, "the loader cannot search %s, as its name has a ':' or ';'", folder);
    const char *path = others && *others ? task_format(task, "%s:%s", folder, others) : folder;
    return setenv("LD_LIBRARY_PATH", path, true) == 0 || task_fail(task, STATUS_REJECTED, "out of memory");
}

static int exec_main(Task *task, const CommandLine *line) {
    if (!line->program) {
        task_record(task, STATUS_USAGE, "no program was given; --help shows examples");
        return task->status;
    }
    if (!device_export_options(task, line) || !drop_ins_export(task))
        return task->status;
    execvp(line->program[0], line->program);
    int cause = errno;
    task_record(task, STATUS_REJECTED, "cannot run %s: %s", line->program[0], strerror(cause));
    return cause == ENOENT ? STATUS_NO_SUCH_PROGRAM : STATUS_CANNOT_EXECUTE;
}

static const OptionGroup planned_options = {
    NULL,
    (const Option[]){{"capture", "DIR"},
                     {"kernel", "NAME"},
                     {"launch", "N"},
                     {"failing"},
                     {"dump-ptx", "DIR"},
                     {"replace", "FILE"},
                     {"log-api"},
                     {"devices", "N"},
                     {"profile"},
                     {0}},
};

const Command exec_command = {
    .name = "exec",
    .operands = "[OPTION...] -- PROGRAM [ARG...]",
    .summary = "run a program, and its children, on ptxvm's libcuda.so.1",
    .details = "The program must use the CUDA driver API and load PTX text. The status is the program's own.\n",
    .examples = "  ptxvm exec -- ./app\n"
                "  ptxvm exec --seed 7 --max-steps 1000000 -- python3 test_kernels.py\n",
    .options = (const OptionGroup *const[]){&device_options, &planned_options, NULL},
    .operand_rule = OPERAND_STARTS_PROGRAM,
    .run = exec_main,
};
