/* Files that stand for PTX. Those that need a CUDA toolkit are in cuda_test.py. */
#include "tests/captures/subject.h"

HARNESS_SUITE(forms);

Test(forms, the_preprocessor_keeps_line_numbers) {
    shell("mkdir sub");
    write_text("sub/start.h",
               "#pragma once\n" PTX_HEADER "#define STORE(at, value) \\\n    st.global.u32 [at], value\n");
    write_text("sub/k.ptx", "// launch: --block 1 u32:1\n"
                            "#include \"start.h\"\n"
                            "#if 0\n\n\n\n\n\n\n\n\n\n#endif\n"
                            ".entry k(.param .u64 out) { /* it's\n"
                            "    a comment */ .reg .u64 %rd;\n"
                            "    ld.param.u64 %rd, [out];\n"
                            "    STORE(%rd,\n"
                            "          7);\n"
                            "    STORE(%rd+4, 8);\n"
                            "}\n");
    write_text("lost.ptx", "\n#include \"absent.h\"\n");
    EXPECT_EXCHANGES({"ptxvm run sub/k.ptx u32:2", 0, "7  8", NULL},
                     {"ptxvm run sub/k.ptx", 3, NULL, "sub/k.ptx:19: out-of-bounds"},
                     {"ptxvm check sub/k.ptx", 0, NULL, NULL}, {"ptxvm check lost.ptx", 1, NULL, "lost.ptx:2:"});
}

/* A compiler that gives a sample, or a program that stands for ours, whatever the file says. */
static void compiler_write(const char *product) {
    write_text("nvcc", task_format(&test_task, "#!/bin/sh\nfor out; do :; done\ncp %s \"$out\"\n", product));
    shell("chmod +x nvcc");
}

Test(forms, a_cuda_file_is_compiled_for_its_use) {
    compiler_write("\"$SAMPLES/vector_add.ptx\"");
    write_text("a b.cu", "// launch: f32=1 f32=2 f32:1 1\n/* int main() */ const char *text = \"int main(\";\n");
    write_text("sly.cu", "// launch: --compiler ./nvcc\n");
    EXPECT_EXCHANGES({"PATH=$PWD:$PATH ptxvm run 'a b.cu'", 0, "= 3", "-ptx -lineinfo 'a b.cu' -o"},
                     {"ptxvm trace --compiler './nvcc -DN=1' 'a b.cu'", 0, "vector_add", "$ ./nvcc -DN=1 -gencode"},
                     {"ptxvm debug --compiler ./nvcc 'a b.cu'", 0, "step 0", "-ptx -G 'a b.cu'"},
                     {"ptxvm check --compiler ./nvcc 'a b.cu'", 0, NULL, "-ptx"},
                     {"ptxvm run --compiler false 'a b.cu'", 1, NULL, "cannot compile a b.cu: false exited"},
                     {"p=$(command -v ptxvm); PATH=/absent $p run 'a b.cu'", 1, NULL, "needs nvcc or clang"},
                     {"ptxvm run sly.cu", 1, NULL, "sly.cu:1: a launch line holds only"});
}

Test(forms, a_cuda_file_with_a_main_is_a_program) {
    write_text("program", "#!/bin/sh\nexec capture_client \"$@\"\n");
    shell("chmod +x program");
    compiler_write("program");
    write_text("app.cu", "int\nmain (int count, char **words) {}\n");
    EXPECT_EXCHANGES({"ptxvm run --compiler ./nvcc app.cu walk -k scale -- scale", 0, "2  4  6  9", "-cudart shared"});
}
