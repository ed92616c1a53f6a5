#include "tools/fuzz/ptx/program.h"

#include <inttypes.h>

#include "tools/fuzz/ptx/compute.h"
#include "tools/fuzz/ptx/memory.h"
#include "tools/fuzz/ptx/statements.h"
#include "tools/values/spelling.h"

enum { SPELLINGS_PER_PROGRAM = 2, SWEEP_THREADS = 256, MOST_THREADS = 1024 };

static const char *input_spelling(Task *task) {
    return task_format(task, "u32:%d=random", INPUT_BYTES / 4);
}

bool recipe_open(Task *task, bool is_portable, Recipe *recipe) {
    Array input;
    if (!spelling_read(task, (Spelling){input_spelling(task), "0"}, &input))
        return false;
    *recipe = (Recipe){catalog_open(task), input.bytes, (1U << TOPIC_COUNT) - 1, is_portable};
    return true;
}

/* ---- The kernel's start and end ---- */

static void shape_set(Builder *builder, ptxvm_dim3 grid, ptxvm_dim3 block) {
    builder->outline->trial = (Trial){builder->name, grid, block};
    builder->block_threads = block.x * block.y * block.z;
    builder->grid_threads = builder->block_threads * grid.x * grid.y * grid.z;
}

static Region buffer_read(Builder *builder, const char *parameter) {
    piece_open(builder, NULL);
    Region region = {SPACE_GLOBAL, .generic = derive(builder, CLASS_64, "ld.param.u64", "[%s]", parameter)};
    region.pointer = derive(builder, CLASS_64, "cvta.to.global.u64", "%s", region.generic);
    piece_close(builder);
    return region;
}

/* The limit on threads keeps an assembler from taking more registers than the block can have. */
static void kernel_open(Builder *builder) {
    Frame *frame = &builder->frame;
    *frame = (Frame){0};
    line_add(builder, PLACE_HEAD,
             "\n.visible .entry %s(.param .u64 in, .param .u64 out, .param .u32 word, .param .u32 zero) .maxntid %u {",
             builder->name, builder->block_threads);
    frame_open(builder);
    Region out = buffer_read(builder, "out");
    frame->out = out.pointer;
    frame->out_generic = out.generic;
    piece_open(builder, NULL);
    frame->zero = derive(builder, CLASS_32, "ld.param.u32", "[zero]");
    piece_close(builder);
}

static void kernel_close(Builder *builder) {
    Task *task = builder->task;
    Trial *trial = &builder->outline->trial;
    line_add(builder, PLACE_BODY, "}");
    uint32_t *scalars = task_alloc(task, 2, sizeof *scalars), out_size = builder->out_size ? builder->out_size : 4;
    scalars[0] = (uint32_t)rng_boundary_integer(builder->rng, 32);
    const TrialArgument arguments[] = {{"in", "u32", INPUT_BYTES, true, builder->recipe->input},
                                       {"out", "u32", out_size, true, task_alloc(task, out_size, 1)},
                                       {"word", "u32", sizeof *scalars, false, &scalars[0]},
                                       {"zero", "u32", sizeof *scalars, false, &scalars[1]}};
    trial->arguments = memcpy(task_alloc(task, 1, sizeof arguments), arguments, sizeof arguments);
    trial->argument_count = COUNT_OF(arguments);
    builder->outline->launch = task_format(task, "--grid %u,%u,%u --block %u,%u,%u %s u32:%u %u 0", trial->grid.x,
                                           trial->grid.y, trial->grid.z, trial->block.x, trial->block.y, trial->block.z,
                                           input_spelling(task), out_size / 4, scalars[0]);
}

/* ---- A few spellings, alone and feeding another ---- */

static Results sweep_try(Builder *builder, const ptxvm_spelling *spelling, const char *const *given,
                         unsigned constant_percent) {
    Results results = compute_write(builder, spelling, given, constant_percent);
    for (size_t i = 0; i < results.count; i++)
        value_output(builder, results.items[i]);
    return results;
}

static void sweep_feed(Builder *builder, Value value) {
    enum { ATTEMPTS = 40 };
    const Catalog *catalog = &builder->recipe->catalog;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        ptxvm_spelling spelling = catalog_at(catalog, catalog_pick(catalog, builder->rng));
        uint32_t place = below(builder, spelling.operand_count);
        const ptxvm_form_operand *operand = &spelling.operands[place];
        if (operand->is_written || operand->is_literal || class_of_bits(operand->bits) != value.class ||
            !spelling_is_allowed(builder, &spelling))
            continue;
        const char *given[MOST_OPERANDS] = {0};
        given[place] = value.name;
        sweep_try(builder, &spelling, given, 40);
        return;
    }
}

static void sweep_spelling(Builder *builder, const ptxvm_spelling *spelling) {
    const char *loaded[MOST_OPERANDS] = {0}, *some[MOST_OPERANDS] = {0}, *none[MOST_OPERANDS] = {0};
    unsigned rank = 0;
    for (uint32_t i = 0; i < spelling->operand_count; i++) {
        if (!spelling->operands[i].is_written && !spelling->operands[i].is_literal)
            loaded[i] = boundary_load(builder, &spelling->operands[i], rank++);
        some[i] = chance(builder, 50) ? loaded[i] : NULL;
    }
    Results results = sweep_try(builder, spelling, loaded, 0);
    sweep_try(builder, spelling, some, 100);
    sweep_try(builder, spelling, none, 100);
    sweep_feed(builder, results.items[0]);
}

/* The stride is a prime larger than any catalog, so the turns reach every spelling, with opcodes well mixed. */
static void sweep_write(Builder *builder, uint64_t turn) {
    const uint64_t stride = 1000003;
    const Catalog *catalog = &builder->recipe->catalog;
    shape_set(builder, (ptxvm_dim3){1, 1, 1}, (ptxvm_dim3){SWEEP_THREADS, 1, 1});
    kernel_open(builder);
    for (unsigned i = 0; i < SPELLINGS_PER_PROGRAM; i++) {
        uint64_t place = (turn * SPELLINGS_PER_PROGRAM + i) % catalog->spelling_count;
        ptxvm_spelling spelling = catalog_at(catalog, place * stride % catalog->spelling_count);
        if (spelling_is_allowed(builder, &spelling))
            sweep_spelling(builder, &spelling);
    }
    emit(builder, "ret");
    kernel_close(builder);
}

/* ---- Larger programs ---- */

static ptxvm_dim3 block_pick(Builder *builder) {
    static const ptxvm_dim3 usual[] = {{32, 1, 1}, {64, 1, 1}, {96, 1, 1}, {128, 1, 1}, {256, 1, 1}, {288, 1, 1},
                                       {8, 8, 1},  {16, 4, 1}, {32, 3, 1}, {16, 16, 1}, {4, 4, 4},   {64, 2, 1}};
    switch (below(builder, 12)) {
    case 0:
    case 1: return (ptxvm_dim3){1 + below(builder, 100), 1, 1};
    case 2: return (ptxvm_dim3){257 + below(builder, chance(builder, 90) ? 100 : MOST_THREADS - 256), 1, 1};
    case 3:
    case 4: {
        uint32_t x = 1 + below(builder, 20), y = 1 + below(builder, 6);
        return (ptxvm_dim3){x, y, 1 + below(builder, 3)};
    }
    default: return RNG_PICK(builder->rng, usual);
    }
}

static void mix_pick(Builder *builder) {
    static const unsigned reuse_percents[] = {0, 15, 40, 80};
    static const ptxvm_dim3 grids[] = {{1, 1, 1}, {1, 1, 1}, {2, 1, 1}, {2, 1, 1}, {3, 1, 1}, {2, 2, 1}, {1, 1, 2}};
    ptxvm_dim3 block = block_pick(builder);
    shape_set(builder, RNG_PICK(builder->rng, grids), block);
    builder->topics &= (uint32_t)rng_next(builder->rng) | 1U << below(builder, TOPIC_COUNT);
    builder->reuse_percent = RNG_PICK(builder->rng, reuse_percents);
    builder->passes_in_registers = chance(builder, 30);
    const Catalog *catalog = &builder->recipe->catalog;
    for (unsigned count = below(builder, 10); count > 0; count--) {
        size_t number = catalog_pick(catalog, builder->rng);
        ptxvm_spelling spelling = catalog_at(catalog, number);
        if (spelling_is_allowed(builder, &spelling))
            LIST_ADD(builder->task, builder->palette, number);
    }
}

static void regions_add(Builder *builder) {
    Region input = buffer_read(builder, "in");
    for (unsigned count = 1 + below(builder, 2); count > 0; count--) {
        input.size = 1U << below(builder, 5);
        input.count = INPUT_BYTES / input.size;
        region_add(builder, input);
    }
    for (unsigned count = 1 + below(builder, 2); count > 0; count--) {
        uint32_t size = count == 1 && builder->functions.count ? 8 : 1U << below(builder, 5);
        Region *region = region_add(builder, region_of_output(builder, SHARING_OWNED, builder->grid_threads, size));
        region->is_reversed = chance(builder, 20);
    }
    for (unsigned count = builder_has(builder, TOPIC_SHARED) ? 1 + below(builder, 2) : 0; count > 0; count--)
        region_add_shared(builder, 1U << below(builder, 5));
    if (builder_has(builder, TOPIC_LOCAL))
        region_add_local(builder);
    if (builder_has(builder, TOPIC_ATOMICS))
        region_add_tally(builder);
}

static void kernel_leave(Builder *builder) {
    for (unsigned i = 0; i < COUNT_OF(builder->sums); i++) {
        piece_open(builder, NULL);
        Pointer pointer = pointer_own(builder, &builder->sums[i]);
        emit(builder, "st.global.%s %s, %s", CLASSES[CLASS_32 + i].type, pointer_text(builder, pointer, 0),
             builder->frame.sums[i]);
        piece_close(builder);
    }
    emit(builder, "%s", PICK(builder, "ret", "exit"));
}

/* Threads leave early only in the kernel's tail, where none needs another. Those that have left count as arrived. */
static void tail_write(Builder *builder) {
    builder->frame.company = (Company){0};
    builder->frame.leave = kernel_leave;
    builder->budget++;
    statement_jump(builder);
    statements_write(builder, 1 + below(builder, 4));
    if (builder_has(builder, TOPIC_SHARED)) {
        piece_open(builder, "bar");
        emit(builder, "barrier.sync 0");
        piece_close(builder);
    }
}

static void company_open(Builder *builder) {
    piece_open(builder, NULL);
    const char *members = builder->block_threads % WARP_SIZE && builder_has(builder, TOPIC_COLLECTIVES)
                              ? derive(builder, CLASS_32, "vote.sync.ballot.b32", "%s, 0xffffffff",
                                       derive(builder, CLASS_PRED, "mov.pred", "1"))
                              : "0xffffffff";
    piece_close(builder);
    builder->frame.company = (Company){members, true};
}

static void large_write(Builder *builder) {
    mix_pick(builder);
    for (unsigned count = builder_has(builder, TOPIC_CALLS) ? 1 + below(builder, 2) : 0; count > 0; count--) {
        builder->budget = 1;
        function_write(builder);
    }
    kernel_open(builder);
    company_open(builder);
    for (unsigned i = 0; i < COUNT_OF(builder->sums); i++)
        builder->sums[i] = region_of_output(builder, SHARING_OWNED, builder->grid_threads, 4U << i);
    Scope scope = scope_open(builder);
    piece_open(builder, NULL);
    emit(builder, "ld.param.u32 %s, [word]", value_new(builder, (Value){.class = CLASS_32, .is_uniform = true}));
    piece_close(builder);
    unsigned variable_count = chance(builder, 5) ? 70 + below(builder, 60) : builder->reuse_percent ? 6 : 0;
    values_seed(builder, variable_count + 3, variable_count);
    regions_add(builder);
    builder->budget = 1 + (int)below(builder, 5);
    statements_write(builder, 4 + below(builder, 10));
    if (builder_has(builder, TOPIC_EXITS))
        tail_write(builder);
    for (size_t i = 0; i < builder->frame.regions.count; i++)
        if (builder->frame.regions.items[i]->variable)
            region_load(builder, builder->frame.regions.items[i]);
    scope_close(builder, scope);
    kernel_leave(builder);
    kernel_close(builder);
}

const Outline *program_generate(Task *task, const Recipe *recipe, uint64_t number, Rng *rng) {
    enum { LATER_SWEEP_PERIOD = 8 };
    Builder builder = {task,
                       rng,
                       recipe,
                       task_alloc(task, 1, sizeof(Outline)),
                       task_format(task, "k%" PRIu64, number),
                       .topics = recipe->topics};
    piece_open(&builder, NULL);
    bool is_first_sweep = number / 2 * SPELLINGS_PER_PROGRAM < recipe->catalog.spelling_count;
    unsigned period = is_first_sweep ? 2 : LATER_SWEEP_PERIOD;
    if (number % period == 0)
        sweep_write(&builder, number / period);
    else
        large_write(&builder);
    return builder.outline;
}
