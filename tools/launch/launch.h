/* launch.h: sets up the LAUNCH of a command line, for any command that takes one.
 * The result is a device of its own with the module loaded and the buffers filled, and a request ready for ptxvm_run.
 * Preparing the same line again gives the same memory. */
#pragma once

#include "ptxvm_capture.h"
#include "tools/launch/buffers.h"
#include "tools/launch/use.h"
#include "tools/support/file.h"
#include "tools/support/options.h"

/* A command that takes a LAUNCH lists this group and device_options. */
extern const OptionGroup launch_options;

/* For its help. */
#define LAUNCH_FORMS                                                                               \
    "LAUNCH is one of:\n"                                                                          \
    "  FILE.ptx [ARG...]     a kernel; a fat binary or an executable that holds PTX will do too\n" \
    "  FILE.cu [ARG...]      compiled by nvcc or clang; with a main(), it is a PROGRAM\n"          \
    "  FILE.ptxcap           a capture, from 'ptxvm exec --capture'\n"                             \
    "  -- PROGRAM [ARG...]   its first launch that faults or hangs, or else its first; -k and --launch choose\n"

typedef struct Launch {
    CommandLine line; /* with the file's defaults; the operands are the ARGs */
    File source;      /* as loaded, so with the kernel that calls a `.func` */
    ptxvm_device *device;
    ptxvm_module *module;
    const ptxvm_function *function; /* the kernel or `.func` that the user chose */
    ptxvm_launch request;
    Buffers buffers;
    ptxvm_capture *capture; /* NULL unless the launch came from one, or from a program */
    File given;             /* `source` before it was loaded */
    bool is_from_program;
    bool is_again;   /* the capture is another launch's */
    bool is_on_disk; /* `source.path` is a file with the lines of `source` */
} Launch;

/* `line` has a program, or a file as its first operand. Call launch_close whether or not this succeeds. */
bool launch_prepare_for(Task *task, const CommandLine *line, LaunchUse use, ptxvm_output_fn *output, void *context,
                        Launch *launch);
/* For USE_RUN. */
bool launch_prepare(Task *task, const CommandLine *line, ptxvm_output_fn *output, void *context, Launch *launch);
/* The two halves of that, for PTX that has been read. The operands of `line` are the ARGs. */
bool launch_apply_defaults(Task *task, const File *source, CommandLine *line);
bool launch_prepare_source(Task *task, const CommandLine *line, const File *source, ptxvm_output_fn *output,
                           void *context, Launch *launch);
/* The same launch with a seed, on a new device, with nothing compiled or captured anew. `first` must outlive it. */
bool launch_prepare_again(Task *task, const Launch *first, const char *seed, ptxvm_output_fn *output, void *context,
                          Launch *launch);
void launch_close(Launch *launch);

/* Changes the request's shape where an option gives another. */
bool launch_read_shape(Task *task, Launch *launch);
/* Reads an option's X[,Y[,Z]], if it was given. An axis that is left out is `least`. */
bool dimensions_read(Task *task, const CommandLine *line, const char *option, uint32_t least, ptxvm_dim3 *dimensions);
