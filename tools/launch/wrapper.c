#include "tools/launch/wrapper.h"

#include <stdlib.h>

#include "tools/support/text.h"

/* Every name starts with __ptxvm, so that it hides none of the module's. The kernel's parameter N is __ptxvm_pN, and
 * its twin in the call is __ptxvm_vN. */

static bool parameter_is_predicate(const ptxvm_parameter *parameter) {
    return text_equals(parameter->type, "pred");
}

/* The bytes that one load or store moves. */
static unsigned parameter_step(const ptxvm_parameter *parameter) {
    return parameter->is_array || parameter->size > sizeof(uint64_t) ? 1 : parameter->size;
}

/* A register of that many bytes. PTX moves single bytes through 16-bit registers. */
static const char *scratch_register(unsigned size) {
    return size <= 2 ? "__ptxvm_b16" : size == 4 ? "__ptxvm_b32" : "__ptxvm_b64";
}

static void twin_declare(FILE *out, const ptxvm_parameter *parameter, unsigned n) {
    if (parameter->is_register)
        fprintf(out, "    .reg .%s __ptxvm_v%u;\n", parameter->type, n);
    else if (parameter_step(parameter) < parameter->size || parameter->is_array)
        fprintf(out, "    .param .align %u .b8 __ptxvm_v%u[%u];\n", parameter->align, n, parameter->size);
    else
        fprintf(out, "    .param .b%u __ptxvm_v%u;\n", 8 * parameter->size, n);
}

static void argument_pass(FILE *out, const ptxvm_parameter *parameter, unsigned n) {
    if (parameter_is_predicate(parameter)) {
        fprintf(out, "    ld.param.u8 __ptxvm_b16, [__ptxvm_p%u];\n", n);
        fprintf(out, "    setp.ne.b16 __ptxvm_v%u, __ptxvm_b16, 0;\n", n);
    } else if (parameter->is_register) {
        fprintf(out, "    ld.param.b%u __ptxvm_v%u, [__ptxvm_p%u];\n", 8 * parameter->size, n, n);
    } else {
        unsigned step = parameter_step(parameter);
        for (unsigned at = 0; at < parameter->size; at += step) {
            fprintf(out, "    ld.param.b%u %s, [__ptxvm_p%u+%u];\n", 8 * step, scratch_register(step), n, at);
            fprintf(out, "    st.param.b%u [__ptxvm_v%u+%u], %s;\n", 8 * step, n, at, scratch_register(step));
        }
    }
}

static void result_store(FILE *out, const ptxvm_parameter *result, unsigned n) {
    fprintf(out, "    ld.param.u64 __ptxvm_to, [__ptxvm_p%u];\n", n);
    fprintf(out, "    mad.lo.u64 __ptxvm_to, __ptxvm_thread, %u, __ptxvm_to;\n", result->size);
    if (parameter_is_predicate(result)) {
        fprintf(out, "    selp.b16 __ptxvm_b16, 1, 0, __ptxvm_v%u;\n", n);
        fprintf(out, "    st.global.b8 [__ptxvm_to], __ptxvm_b16;\n");
    } else if (result->is_register) {
        fprintf(out, "    st.global.b%u [__ptxvm_to], __ptxvm_v%u;\n", 8 * result->size, n);
    } else {
        unsigned step = parameter_step(result);
        for (unsigned at = 0; at < result->size; at += step) {
            fprintf(out, "    ld.param.b%u %s, [__ptxvm_v%u+%u];\n", 8 * step, scratch_register(step), n, at);
            fprintf(out, "    st.global.b%u [__ptxvm_to+%u], %s;\n", 8 * step, at, scratch_register(step));
        }
    }
}

static void thread_number(FILE *out) {
    static const char *const axes[] = {"ctaid.z", "ctaid.y", "ctaid.x", "tid.z", "tid.y", "tid.x"};
    fputs("    mov.u64 __ptxvm_thread, 0;\n", out);
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        fprintf(out, "    mov.u32 __ptxvm_b32, %%n%s;\n    cvt.u64.u32 __ptxvm_b64, __ptxvm_b32;\n", axes[i]);
        fprintf(out, "    mov.u32 __ptxvm_b32, %%%s;\n    cvt.u64.u32 __ptxvm_to, __ptxvm_b32;\n", axes[i]);
        fputs("    mad.lo.u64 __ptxvm_thread, __ptxvm_thread, __ptxvm_b64, __ptxvm_to;\n", out);
    }
}

static void twins_list(FILE *out, unsigned first, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "%s__ptxvm_v%u", i ? ", " : "", first + i);
}

static void call_write(FILE *out, const ptxvm_function *function) {
    fputs("    call ", out);
    if (function->result_count > 0) {
        fputc('(', out);
        twins_list(out, function->parameter_count, function->result_count);
        fputs("), ", out);
    }
    fprintf(out, "%s, (", function->name);
    twins_list(out, 0, function->parameter_count);
    fputs(");\n", out);
}

static void wrapper_write(FILE *out, const ptxvm_function *function) {
    unsigned inputs = function->parameter_count, total = inputs + function->result_count;
    fputs("\n.entry " WRAPPER_NAME "(", out);
    for (unsigned n = 0; n < total; n++)
        fprintf(out, "%s.param .align 8 .b8 __ptxvm_p%u[%u]", n ? ", " : "", n,
                n < inputs ? function->parameters[n]->size : (unsigned)sizeof(ptxvm_address));
    fputs(")\n{\n    .reg .b16 __ptxvm_b16;\n    .reg .b32 __ptxvm_b32;\n"
          "    .reg .b64 __ptxvm_b64, __ptxvm_to, __ptxvm_thread;\n",
          out);
    thread_number(out);
    for (unsigned n = 0; n < total; n++)
        twin_declare(out, n < inputs ? function->parameters[n] : function->results[n - inputs], n);
    for (unsigned n = 0; n < inputs; n++)
        argument_pass(out, function->parameters[n], n);
    call_write(out, function);
    for (unsigned n = inputs; n < total; n++)
        result_store(out, function->results[n - inputs], n);
    fputs("    ret;\n}\n", out);
}

bool wrapper_append(Task *task, const ptxvm_function *function, File *source) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return task_fail(task, STATUS_REJECTED, "out of memory");
    fwrite(source->bytes, 1, source->size, out);
    wrapper_write(out, function);
    bool is_whole = fclose(out) == 0;
    if (is_whole)
        *source = (File){source->path, task_copy(task, text, size), size};
    free(text);
    return is_whole || task_fail(task, STATUS_REJECTED, "out of memory");
}
