/* ptxvm.h: runs PTX kernels on the CPU.
 *
 * Create a device, load a module, allocate and fill memory, launch a kernel, read the memory back.
 * - All state hangs off a device, and any thread may call any function on it.
 * - A call that can fail returns NULL on success, or an error that the caller frees with ptxvm_error_free.
 * - The library never prints, exits or installs a signal handler, and leaves the floating-point state as it found it.
 * - Structs that the library hands out may gain fields at the end. Those that the caller fills begin with their size.
 */
#ifndef PTXVM_H
#define PTXVM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PTXVM_API __attribute__((visibility("default")))

typedef struct ptxvm_options ptxvm_options;
typedef struct ptxvm_device ptxvm_device;
typedef struct ptxvm_module ptxvm_module;
typedef uint64_t ptxvm_address; /* in the device's global memory */

typedef struct ptxvm_dim3 {
    uint32_t x, y, z;
} ptxvm_dim3;

PTXVM_API const char *ptxvm_version(void);

/* ---- Errors ---- */

typedef enum ptxvm_status {
    PTXVM_INVALID_ARGUMENT = 1,
    PTXVM_INVALID_PTX,
    PTXVM_NOT_FOUND,
    PTXVM_OUT_OF_MEMORY,
    PTXVM_UNSUPPORTED,
    PTXVM_INVALID_LAUNCH,         /* a shape or size that the device or the kernel refuses; nothing ran */
    PTXVM_TOO_LARGE_TO_COOPERATE, /* a cooperative grid whose blocks cannot all be resident */
    PTXVM_FAULT,                  /* the kernel ran and failed */
    PTXVM_INVALID_CLUSTER         /* a cluster shape that the device, the kernel or the grid refuses; nothing ran */
} ptxvm_status;

typedef enum ptxvm_severity { PTXVM_SEVERITY_ERROR, PTXVM_SEVERITY_WARNING, PTXVM_SEVERITY_NOTE } ptxvm_severity;

typedef struct ptxvm_diagnostic {
    ptxvm_severity severity;
    uint32_t line, column; /* from 1 */
    const char *message;
    const char *excerpt; /* two lines, each ending in a newline: the text, and a caret under the place */
    const char *file;    /* the module's name, or that of a unit of linked PTX, within which `line` then counts */
} ptxvm_diagnostic;

typedef enum ptxvm_fault_kind {
    PTXVM_FAULT_OUT_OF_BOUNDS,
    PTXVM_FAULT_MISALIGNED,
    PTXVM_FAULT_TRAP,
    PTXVM_FAULT_ASSERT,
    PTXVM_FAULT_DEADLOCK,
    PTXVM_FAULT_STEP_LIMIT,
    PTXVM_FAULT_INTERRUPTED,
    PTXVM_FAULT_BAD_TARGET,  /* of an indirect call or branch */
    PTXVM_FAULT_BAD_OPERAND, /* such as a barrier number over 15, or a pointer that free() was never given */
    PTXVM_FAULT_STACK_OVERFLOW,
    PTXVM_FAULT_UNSUPPORTED, /* legal PTX that ptxvm cannot run, or a call to a function that nothing defines */
    PTXVM_FAULT_HOST_MEMORY
} ptxvm_fault_kind;

typedef struct ptxvm_fault {
    ptxvm_fault_kind kind;
    uint32_t line; /* of the PTX */
    ptxvm_dim3 block, thread;
    const char *space; /* for a bad access, "global", "shared" and so on; else NULL */
    uint64_t address;
    const char *source_file; /* from `.loc`, or NULL */
    uint32_t source_line;
} ptxvm_fault;

typedef struct ptxvm_error {
    ptxvm_status status;
    const char *message;      /* the whole explanation, on one line or several, with no newline at the end */
    const ptxvm_fault *fault; /* for PTXVM_FAULT */
    const ptxvm_diagnostic *const *diagnostics; /* for PTXVM_INVALID_PTX; ends with NULL */
} ptxvm_error;

PTXVM_API void ptxvm_error_free(ptxvm_error *error);
/* "out-of-bounds", "misaligned", "step-limit" and so on. */
PTXVM_API const char *ptxvm_fault_kind_name(ptxvm_fault_kind kind);

/* ---- Devices ---- */

typedef enum ptxvm_channel {
    PTXVM_PRINTF, /* what a kernel printed */
    PTXVM_NOTICE  /* a warning or a report, in whole lines */
} ptxvm_channel;

/* Called on any of the device's threads, one call at a time. */
typedef void ptxvm_output_fn(void *context, ptxvm_channel channel, const char *text, size_t length);

/* NULL if the host has no memory. */
PTXVM_API ptxvm_options *ptxvm_options_create(void);
PTXVM_API void ptxvm_options_destroy(ptxvm_options *options);
/* Names and values are those of the command line: "threads", "cpu" (baseline, avx2, avx512), "seed", "model" (its,
 * lockstep), "max-steps", "lenient" (0, 1), "lowering" (fast, plain), "multiprocessors" and "memory" (bytes, or with
 * K, M or G). With "report-after" (seconds), a launch that has run so long says once on PTXVM_NOTICE where it is.
 * See ptxvm_check.h for "check" and "report", and ptxvm_profile.h for "profile". */
PTXVM_API ptxvm_error *ptxvm_options_set(ptxvm_options *options, const char *name, const char *value);
/* Sets each option whose variable (PTXVM_THREADS, PTXVM_MAX_STEPS and so on) is present and not empty. */
PTXVM_API ptxvm_error *ptxvm_options_read_environment(ptxvm_options *options);
/* Without this, output is dropped. */
PTXVM_API void ptxvm_options_set_output(ptxvm_options *options, ptxvm_output_fn *output, void *context);

/* `options` may be NULL, and is not kept. */
PTXVM_API ptxvm_error *ptxvm_device_create(const ptxvm_options *options, ptxvm_device **device);
/* Frees its memory and modules too. No other call on it may be under way. */
PTXVM_API void ptxvm_device_destroy(ptxvm_device *device);

typedef struct ptxvm_device_info {
    const char *cpu; /* the vector level in use */
    uint32_t threads;
    uint32_t multiprocessors;
    uint64_t memory_size, memory_used;
    bool is_checked, is_profiled;
} ptxvm_device_info;

/* Valid until the next call of this function on the device. */
PTXVM_API const ptxvm_device_info *ptxvm_device_describe(ptxvm_device *device);

typedef enum ptxvm_limit {
    PTXVM_LIMIT_STACK,  /* what a thread is promised. It may always use 512 KB; a larger limit allows deeper calls. */
    PTXVM_LIMIT_PRINTF, /* what kernels may print between waits with no loss. None is ever lost. */
    PTXVM_LIMIT_HEAP    /* of a kernel's malloc(). It can change only while that is empty. */
} ptxvm_limit;

PTXVM_API ptxvm_error *ptxvm_device_set_limit(ptxvm_device *device, ptxvm_limit limit, uint64_t bytes);
PTXVM_API uint64_t ptxvm_device_limit(ptxvm_device *device, ptxvm_limit limit);
/* Frees all that its kernels have from malloc(). None may be running. */
PTXVM_API void ptxvm_device_clear_heap(ptxvm_device *device);

/* ---- Memory ---- */

/* The bytes start as a fixed pattern. `name`, which may be NULL, is what a fault calls the buffer. */
PTXVM_API ptxvm_error *ptxvm_memory_alloc(ptxvm_device *device, size_t size, const char *name, ptxvm_address *address);
PTXVM_API ptxvm_error *ptxvm_memory_free(ptxvm_device *device, ptxvm_address address);
PTXVM_API ptxvm_error *ptxvm_memory_write(ptxvm_device *device, ptxvm_address to, const void *from, size_t size);
PTXVM_API ptxvm_error *ptxvm_memory_read(ptxvm_device *device, void *to, ptxvm_address from, size_t size);

/* ---- Tensor maps ---- */

enum { PTXVM_TENSOR_MAP_BYTES = 128, PTXVM_MAX_TENSOR_RANK = 5 };

/* Numbered as `tensormap.replace` numbers them. */
typedef enum ptxvm_element {
    PTXVM_ELEMENT_U8,
    PTXVM_ELEMENT_U16,
    PTXVM_ELEMENT_U32,
    PTXVM_ELEMENT_S32,
    PTXVM_ELEMENT_U64,
    PTXVM_ELEMENT_S64,
    PTXVM_ELEMENT_F16,
    PTXVM_ELEMENT_F32,
    PTXVM_ELEMENT_F32_FTZ,
    PTXVM_ELEMENT_F64,
    PTXVM_ELEMENT_BF16,
    PTXVM_ELEMENT_TF32,
    PTXVM_ELEMENT_TF32_FTZ
} ptxvm_element;

/* A tensor in global memory, and the box of it that one `cp.async.bulk.tensor` moves. Dimension 0 is the innermost. */
typedef struct ptxvm_tensor {
    size_t size; /* sizeof(ptxvm_tensor) */
    ptxvm_address address;
    ptxvm_element element;
    uint32_t rank;
    uint64_t sizes[PTXVM_MAX_TENSOR_RANK];
    uint64_t strides[PTXVM_MAX_TENSOR_RANK - 1]; /* in bytes, from dimension 1 on */
    uint32_t box[PTXVM_MAX_TENSOR_RANK];         /* for im2col, only the first: the channels of a pixel */
    uint32_t steps[PTXVM_MAX_TENSOR_RANK];       /* 1 takes every element */
    uint32_t interleave, swizzle;                /* in bytes, or 0 */
    uint32_t l2_promotion;                       /* a hint, from 0 to 3 */
    bool fills_nan;                              /* what lies outside the tensor loads as NaN, and not as zero */
    bool is_im2col;                              /* the rest is for im2col alone */
    uint32_t pixels;
    int32_t lower_corner[PTXVM_MAX_TENSOR_RANK - 2], upper_corner[PTXVM_MAX_TENSOR_RANK - 2];
} ptxvm_tensor;

/* Writes the PTXVM_TENSOR_MAP_BYTES that a kernel takes. The first eight are the tensor's address. */
PTXVM_API ptxvm_error *ptxvm_tensor_map_encode(const ptxvm_tensor *tensor, void *map);

/* ---- Modules ---- */

typedef struct ptxvm_parameter {
    const char *name;
    const char *type; /* as declared, with no dot: "u64", "f32", or "b8" for most structs */
    uint32_t size, align;
    uint32_t offset; /* in a kernel's packed parameters */
    bool is_array, is_register;
} ptxvm_parameter;

/* A kernel or a `.func` with a body. It lives as long as its module. */
typedef struct ptxvm_function {
    const char *name;
    bool is_kernel;
    uint32_t line;
    uint32_t parameter_count, result_count;
    const ptxvm_parameter *const *parameters, *const *results;
    uint32_t parameter_size;                        /* of a kernel's packed parameters */
    ptxvm_dim3 reqntid, maxntid, reqnctapercluster; /* zeros where the directive is absent */
    uint32_t maxnreg, maxclusterrank;
    bool explicitcluster;
    uint32_t target;        /* its module's: 90 for sm_90 */
    uint32_t constant_size; /* of its module's `.const` variables */
} ptxvm_function;

typedef struct ptxvm_variable {
    const char *name, *type;
    ptxvm_address address; /* for ptxvm_memory_read and ptxvm_memory_write */
    uint64_t size;
} ptxvm_variable;

/* `name` is the file name that messages give. The text is copied. */
PTXVM_API ptxvm_error *ptxvm_module_load(ptxvm_device *device, const char *name, const char *text, size_t size,
                                         ptxvm_module **module);
/* Loads the same text again, with new variables but for the managed ones, which stay the original's. That must be on
 * the same device or one beside it, and must outlive the copy. */
PTXVM_API ptxvm_error *ptxvm_module_load_copy(ptxvm_device *device, const ptxvm_module *original,
                                              ptxvm_module **module);
/* No launch of the module's kernels may be under way. */
PTXVM_API void ptxvm_module_unload(ptxvm_module *module);

/* These lists end with NULL. The variables are those of module scope in global and constant memory. */
PTXVM_API const ptxvm_diagnostic *const *ptxvm_module_warnings(const ptxvm_module *module);
PTXVM_API const ptxvm_function *const *ptxvm_module_functions(const ptxvm_module *module);
PTXVM_API const ptxvm_variable *const *ptxvm_module_variables(const ptxvm_module *module);
/* NULL if there is none of that name. */
PTXVM_API const ptxvm_function *ptxvm_module_find_function(const ptxvm_module *module, const char *name);
PTXVM_API const ptxvm_variable *ptxvm_module_find_variable(const ptxvm_module *module, const char *name);

/* The bytes of shared memory that a kernel and the functions it can call declare. */
PTXVM_API ptxvm_error *ptxvm_function_shared_size(const ptxvm_function *kernel, uint32_t *size);
/* The bytes of local memory that a thread needs for the function itself, without those that it calls. */
PTXVM_API ptxvm_error *ptxvm_function_local_size(const ptxvm_function *function, uint32_t *size);
/* How many blocks one multiprocessor holds at once, each with `shared_size` bytes of dynamic shared memory; maybe 0.
 * Registers set no limit. */
PTXVM_API ptxvm_error *ptxvm_function_occupancy(const ptxvm_function *kernel, uint32_t block_threads,
                                                uint64_t shared_size, uint32_t *blocks);
/* The function's IR, in the lowering that its device uses. The caller frees the text with free(). */
PTXVM_API ptxvm_error *ptxvm_function_disassemble(const ptxvm_function *function, char **text);

/* ---- The instruction set ---- */

typedef struct ptxvm_form {
    const char *opcode, *summary;
    const char *syntax;                   /* as the manual writes it: "min{.ftz}.f32 d, a, b" */
    uint32_t least_version, least_target; /* 78 for PTX 7.8; 90 for sm_90 */
    bool is_implemented;
} ptxvm_form;

/* Every instruction form that ptxvm reads, those of one opcode together; NULL past the last. */
PTXVM_API const ptxvm_form *ptxvm_form_at(size_t index);

/* ---- Launches ---- */

typedef enum ptxvm_verdict {
    PTXVM_GO_ON,
    PTXVM_REPORT, /* say on PTXVM_NOTICE where the warps are, and go on */
    PTXVM_STOP    /* end the launch with PTXVM_FAULT_INTERRUPTED, which says where the warps were */
} ptxvm_verdict;

/* Called on the launching thread, some tens of times a second. */
typedef ptxvm_verdict ptxvm_progress_fn(void *context, uint64_t blocks_done, uint64_t block_count);

typedef struct ptxvm_launch {
    size_t size; /* sizeof(ptxvm_launch) */
    const ptxvm_function *kernel;
    ptxvm_dim3 grid, block;
    uint32_t shared_size;         /* bytes of dynamic shared memory */
    bool cooperative;             /* all blocks are resident at once, and may synchronise as a grid */
    const void *const *arguments; /* a pointer to each parameter's value; or */
    const void *packed_arguments; /* all of them, parameter_size bytes */
    ptxvm_progress_fn *progress;  /* may be NULL */
    void *progress_context;
    ptxvm_dim3 cluster;        /* in blocks; zeros leave it to the kernel's .reqnctapercluster, if it has one */
    bool allows_large_cluster; /* of up to 16 blocks, where 8 is the portable limit */
} ptxvm_launch;

/* The error with which the launch would be refused. Nothing runs. */
PTXVM_API ptxvm_error *ptxvm_launch_check(const ptxvm_launch *launch);
/* Runs a kernel to its end. The calling thread takes part in the work. */
PTXVM_API ptxvm_error *ptxvm_run(const ptxvm_launch *launch);

#ifdef __cplusplus
}
#endif
#endif
