#include "tools/fuzz/cuda/prelude.h"

#include <ctype.h>
#include <string.h>

#include "tools/fuzz/kit/words.h"
#include "tools/support/draft.h"

/* Each follows "#define ". No argument of a kernel's expression has a side effect, so a macro may repeat one. */
static const char *const macros[] = {
    "__global__ __attribute__((global))",
    "__device__ __attribute__((device))",
    "__shared__ __attribute__((shared))",
    "__constant__ __attribute__((constant))",
    "__popc __builtin_popcount",
    "__popcll __builtin_popcountll",
    "__clz(a) ((a) ? __builtin_clz(a) : 32)",
    "__clzll(a) ((a) ? __builtin_clzll(a) : 64)",
    "__ffs __builtin_ffs",
    "__ffsll __builtin_ffsll",
    "__brev __builtin_bitreverse32",
    "__brevll(a) (unsigned long long)__builtin_bitreverse64(a)",
    "__byte_perm (unsigned)__nvvm_prmt",
    "__mulhi __nvvm_mulhi_i",
    "__umulhi __nvvm_mulhi_ui",
    "__mul64hi __nvvm_mulhi_ll",
    "__umul64hi __nvvm_mulhi_ull",
    "__mul24 __nvvm_mul24_i",
    "__umul24 __nvvm_mul24_ui",
    "__sad (unsigned)__nvvm_sad_i",
    "__usad __nvvm_sad_ui",
    "__float_as_uint(a) __builtin_bit_cast(unsigned, +(a))",
    "__uint_as_float(a) __builtin_bit_cast(float, +(a))",
    "__double_as_longlong(a) __builtin_bit_cast(long long, +(a))",
    "__longlong_as_double(a) __builtin_bit_cast(double, +(a))",
    "atomicAdd(p, a) __atomic_fetch_add(p, a, __ATOMIC_RELAXED)",
    "atomicSub(p, a) __atomic_fetch_sub(p, a, __ATOMIC_RELAXED)",
    "atomicMin(p, a) __atomic_fetch_min(p, a, __ATOMIC_RELAXED)",
    "atomicMax(p, a) __atomic_fetch_max(p, a, __ATOMIC_RELAXED)",
    "atomicAnd(p, a) __atomic_fetch_and(p, a, __ATOMIC_RELAXED)",
    "atomicOr(p, a) __atomic_fetch_or(p, a, __ATOMIC_RELAXED)",
    "atomicXor(p, a) __atomic_fetch_xor(p, a, __ATOMIC_RELAXED)",
    "atomicExch(p, a) __atomic_exchange_n(p, a, __ATOMIC_RELAXED)",
    "atomicCAS __sync_val_compare_and_swap",
    "atomicInc __nvvm_atom_inc_gen_ui",
    "atomicDec __nvvm_atom_dec_gen_ui",
    "__syncthreads_count __nvvm_bar0_popc",
    "__syncthreads_and __nvvm_bar0_and",
    "__syncthreads_or __nvvm_bar0_or",
    "__shfl_sync(m, a, b, w) __nvvm_shfl_sync_idx_i32(m, a, b, (32 - w) << 8 | 31)",
    "__shfl_up_sync(m, a, b, w) __nvvm_shfl_sync_up_i32(m, a, b, (32 - w) << 8)",
    "__shfl_down_sync(m, a, b, w) __nvvm_shfl_sync_down_i32(m, a, b, (32 - w) << 8 | 31)",
    "__shfl_xor_sync(m, a, b, w) __nvvm_shfl_sync_bfly_i32(m, a, b, (32 - w) << 8 | 31)",
    "__ballot_sync __nvvm_vote_ballot_sync",
    "__all_sync __nvvm_vote_all_sync",
    "__any_sync __nvvm_vote_any_sync",
    "__match_any_sync __nvvm_match_any_sync_i32",
    "__reduce_add_sync(m, a) (unsigned)__nvvm_redux_sync_add(a, m)",
    "__reduce_min_sync(m, a) __nvvm_redux_sync_min(a, m)",
    "__reduce_max_sync(m, a) __nvvm_redux_sync_max(a, m)",
    "__reduce_and_sync(m, a) (unsigned)__nvvm_redux_sync_and(a, m)",
    "__reduce_or_sync(m, a) (unsigned)__nvvm_redux_sync_or(a, m)",
    "__reduce_xor_sync(m, a) (unsigned)__nvvm_redux_sync_xor(a, m)",
};

/* Each is the builtin of the same name. */
static const char MATHS[] =
    "fabs fabsf sqrt sqrtf floor floorf ceil ceilf trunc truncf rint rintf fmin fminf fmax fmaxf "
    "fma fmaf copysign copysignf";

static bool is_name_part(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool source_names(const char *source, const char *name) {
    for (const char *at = source; (at = strstr(at, name)); at++)
        if ((at == source || !is_name_part(at[-1])) && !is_name_part(at[strlen(name)]))
            return true;
    return false;
}

const char *prelude_add(Task *task, const char *source) {
    Draft draft;
    FILE *out = draft_open(&draft);
    fputs("#ifndef __CUDA_RUNTIME_H__\n#include <__clang_cuda_builtin_vars.h>\n", out);
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (source_names(source, task_copy(task, macros[i], strcspn(macros[i], " ("))))
            fprintf(out, "#define %s\n", macros[i]);
    for (char **name = words_list(task, MATHS, " "); *name; name++)
        if (source_names(source, *name))
            fprintf(out, "#define %s __builtin_%s\n", *name, *name);
    fprintf(out, "#endif\n%s", source);
    return draft_close(task, &draft);
}
