/* isa.c: `ptxvm isa`, which lists the instruction forms that ptxvm reads. */
#include "tools/commands/command.h"
#include "tools/support/near_miss.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

enum { FIRST_VERSION = 10, FIRST_TARGET = 10 };

static void form_print(const ptxvm_form *form, const ptxvm_form *previous) {
    if (!previous || !text_equals(previous->opcode, form->opcode)) {
        terminal_print(stdout, STYLE_BOLD, "%s%s", previous ? "\n" : "", form->opcode);
        printf(": %s\n", form->summary);
    }
    printf("  %s", form->syntax);
    if (form->least_version > FIRST_VERSION)
        terminal_print(stdout, STYLE_DIM, "  [PTX %u.%u]", form->least_version / 10, form->least_version % 10);
    if (form->least_target > FIRST_TARGET)
        terminal_print(stdout, STYLE_DIM, "  [sm_%u]", form->least_target);
    if (!form->is_implemented)
        terminal_print(stdout, STYLE_WARNING, "  [not implemented]");
    putchar('\n');
}

/* Whether `prefix` is the name, or some of its leading dotted parts. */
static bool name_starts_with(const char *name, const char *prefix) {
    const char *rest = text_after(name, prefix);
    return rest && (*rest == '\0' || *rest == '.');
}

/* "cp" finds cp.async, and "add.f32" finds add. */
static bool form_is_wanted(const ptxvm_form *form, const char *wanted) {
    return !wanted || name_starts_with(form->opcode, wanted) || name_starts_with(wanted, form->opcode);
}

static int isa_main(Task *task, const CommandLine *line) {
    if (line->operand_count > 1) {
        task_record(task, STATUS_USAGE, "isa takes at most one opcode");
        return task->status;
    }
    const char *wanted = line->operand_count ? line->operands[0].text : NULL;
    const ptxvm_form *previous = NULL;
    for (size_t i = 0; ptxvm_form_at(i); i++) {
        if (form_is_wanted(ptxvm_form_at(i), wanted)) {
            form_print(ptxvm_form_at(i), previous);
            previous = ptxvm_form_at(i);
        }
    }
    if (previous || !wanted)
        return STATUS_OK;

    NearMiss near_miss = {.typed = task_copy(task, wanted, strcspn(wanted, "."))};
    for (size_t i = 0; ptxvm_form_at(i); i++)
        near_miss_offer(&near_miss, ptxvm_form_at(i)->opcode);
    task_record(task, STATUS_REJECTED, "PTX has no instruction %s%s", wanted, near_miss_text(task, &near_miss, ""));
    return task->status;
}

const Command isa_command = {
    .name = "isa",
    .operands = "[OPCODE]",
    .summary = "list the instruction forms that ptxvm accepts",
    .details = "Braces mark what may be left out, and bars part the choices. Each form has the least PTX version and\n"
               "target that allow it. One that is not implemented fails only the launches that reach it.\n",
    .examples = "  ptxvm isa shfl\n"
                "  ptxvm isa | grep 'not implemented'\n",
    .options = (const OptionGroup *const[]){NULL},
    .operand_rule = OPERANDS_ONLY,
    .run = isa_main,
};
