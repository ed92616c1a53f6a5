/* Reads fat binaries and their hosts, captures, and buffers. */
#include <string.h>

#include "ptxvm_image.h"
#include "tests/robust/targets.h"
#include "tools/launch/replay.h"
#include "tools/report/listing.h"
#include "tools/values/npy.h"
#include "tools/values/sheet.h"

void try_image(Task *task, File *input) {
    ptxvm_image *image = ptxvm_image_create();
    char *exact = malloc(input->size ? input->size : 1); /* with no NUL to hide a read past the end */
    REQUIRE(image && exact);
    memcpy(exact, input->bytes, input->size);
    const ptxvm_text *linked = NULL, *replaced = NULL;
    if (task_check(task, ptxvm_image_add(image, input->size % 2 ? input->path : NULL, exact, input->size)) &&
        task_check(task, ptxvm_image_link(image, "linked", &linked)) &&
        task_check(task, ptxvm_image_replace(image, linked, ptxvm_image_text(image, 0), &replaced)))
        task_check(task, ptxvm_text_check(input->size % 3 ? linked : replaced, true));
    free(exact);
    ptxvm_image_destroy(image);
}

/* The environment's limits win over the capture's own. */
void try_capture(Task *task, File *input) {
    Launch launch = {.request.size = sizeof launch.request};
    if (capture_open(task, input, &launch.capture) && replay_prepare(task, USE_RUN, NULL, NULL, &launch) &&
        task_check(task, ptxvm_launch_check(&launch.request))) {
        ptxvm_error *error = ptxvm_run(&launch.request);
        if (!error || error->fault)
            replay_compare(task, &launch, error);
        if (task_check(task, error) && buffers_fetch(task, &launch.buffers))
            listing_print(task, stdout, &launch.buffers);
    }
    launch_close(&launch);
}

static const ValueType *type_for(const File *input) {
    static const char *const names[] = {"f32", "f64", "s32", "u8", "f16", "u64", "bf16"};
    return value_type_named(names[input->size % COUNT_OF(names)]);
}

/* What was read can be saved, and then reads the same. */
static void npy_round_trip(Task *task, const Array *array) {
    File saved = {"saved.npy"};
    FILE *stream = open_memstream(&saved.bytes, &saved.size);
    REQUIRE(stream);
    npy_write(stream, array);
    fclose(stream);
    Array again;
    REQUIRE(npy_read(task, &saved, &again) && again.count == array->count);
    REQUIRE(array_compare(&again, array, (Tolerance){0}).count == 0);
    free(saved.bytes);
}

void try_npy(Task *task, File *input) {
    Array array;
    if (!npy_read(task, input, &array))
        return;
    npy_round_trip(task, &array);
    if (array_convert(task, &array, type_for(input)))
        sheet_write(stdout, &array, ',');
}

void try_sheet(Task *task, File *input) {
    Array array;
    if (sheet_read(task, input, type_for(input), &array))
        npy_round_trip(task, &array);
}
