#include "vm/lower/lower.h"

#include "vm/lower/draft.h"

static void run_stages(Draft *draft) {
    draft_value(draft, CLASS_NONE);
    VEC_EACH (reg, draft->function->registers) {
        Value value = draft_value(draft, type_class(reg->type));
        value_info(draft, value)->is_pinned = draft->settings->is_plain;
    }
    lay_out_frame(draft);
    translate(draft);
    contract(draft);
    if (!draft->settings->is_plain)
        simplify(draft);
    find_liveness(draft);
    find_joins(draft);
    allocate_slots(draft);
    emit(draft);
}

static const Code *lower_in(Arena *scratch, const Kernel *kernel, uint32_t function) {
    Program *program = kernel->program;
    if (setjmp(*scratch->exhausted))
        return NULL;
    Draft draft = {.scratch = scratch,
                   .arena = &program->arena,
                   .kernel = kernel,
                   .module = program->module,
                   .function = &program->module->functions.items[function],
                   .settings = &program->machine->settings,
                   .code = ARENA_NEW(&program->arena, Code, 1)};
    draft.code->function = draft.function;
    run_stages(&draft);
    return draft.code;
}

const Code *lower_function(const Kernel *kernel, uint32_t function) {
    jmp_buf exhausted;
    Arena scratch = {.exhausted = &exhausted};
    kernel->program->arena.exhausted = &exhausted;
    const Code *code = lower_in(&scratch, kernel, function);
    kernel->program->arena.exhausted = NULL;
    arena_release(&scratch);
    return code;
}
