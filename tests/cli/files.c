/* Buffers in files: text as people save it, NumPy's format, and raw bytes. */
#include "tests/cli/harness.h"
#include "tools/support/file.h"
#include "tools/values/store.h"

HARNESS_SUITE(files);

/* The file's values with spaces between them, or else the problem. */
static const char *loaded(const char *path, const char *type) {
    Array array;
    if (!store_load(&test_task, path, type ? value_type_named(type) : NULL, &array))
        return test_task.problem;
    const char *text = "";
    for (size_t i = 0; i < array.count; i++)
        text = task_format(&test_task, "%s%s%s", text, i ? " " : "", array_format(&array, i).text);
    return text;
}

Test(files, text_reads_alike_however_it_is_saved) {
    static const char *const texts[] = {
        "1.5,-2\n1000,0.25\n",
        "1.5\r\n-2\r\n1000\r\n0.25",
        "1.5\r-2\r1e3\r.25\r",
        "\ufeff1.5, -2,\n1000, 0.25,\n",
        "1.5;-2\n\n;\n1000;0.25\n  \n",
        "1.5\t-2\n1000\t0.25\n",
        "  1.5   -2\n 1000 0.25  \n",
        "1.5 -2 1000\n0.25\n",
        "x,y\n1.5,-2\n1000,0.25\n",
        "Run of 3 May\nRows,2\n\n\"x, in m\",\"y\nin s\"\n1.5,-2\n1000,0.25\n",
        "# made by savetxt\n1.5 -2\n# again\n1000 0.25\n",
        "x;y\n1,5;-2\n1.000;0,25\n",
        "1,5\t-2\n1 000\t0,25\n",
        "\"1,5\",\"-2\"\n\"1000\",\"0,25\"\n",
        "1.5,\u22122\n\"1,000\",0.25\n",
        "x\n1,5\n-2\n1000\n0,25\n",
        "sep=;\n1,5\n-2\n1000\n0,25\n",
        ",1.5,,-2\n,1000,,0.25\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        write_text("a.CSV", texts[i]);
        cr_expect_str_eq(loaded("a.CSV", "f32"), "1.5 -2 1000 0.25", "%s\ngave %s", texts[i], loaded("a.CSV", "f32"));
    }
    write_bytes("a.txt", "\377\3761\0\t\0002\0\r\0\n\0", 12);
    cr_expect(strstr(loaded("a.txt", "u8"), "not as UTF-16"));
    write_bytes("a.ptx", "\377\376.\0v\0", 6);
    EXPECT_EXCHANGES({"ptxvm check a.ptx", 1, NULL, "not as UTF-16"});
}

Test(files, commas_are_read_by_the_evidence) {
    static const char *const rows[][3] = {
        {"f32", "1,2,3\n4,5,6\n", "1 2 3 4 5 6"}, {"u32", "1,2\n3,4\n", "1 2 3 4"},
        {"f32", "x,y\n1,2\n3,4\n", "1 2 3 4"},    {"f32", "sep=,\n1,2\n3,4\n", "1 2 3 4"},
        {"f32", "1,5\n2,05\n", "1.5 2.05"},       {"u32", "1,000\n2,500\n", "1000 2500"},
        {"u8", "100,200,255\n", "100 200 255"},   {"u64", "18446744073709551615,0x10,3.0", "18446744073709551615 16 3"},
        {"f32", "nan,inf,-inf", "nan inf -inf"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_text("a.csv", rows[i][1]);
        cr_expect_str_eq(loaded("a.csv", rows[i][0]), rows[i][2], "%s\ngave %s", rows[i][1],
                         loaded("a.csv", rows[i][0]));
    }
}

Test(files, doubtful_text_is_refused_with_the_cause) {
    static const char *const rows[][2] = {
        {"1,5\n2,5\n", "a.csv:1: '1,5' may be one number or 2"},
        {"\"1,234\",5\n", "a.csv:1: the mark in '1,234' may be for decimals or thousands"},
        {"1;2\n4.000;5\n", "a.csv:2: the mark in '4.000'"},
        {"about 1.5\n2\n", "a.csv:1: 'about 1.5' is not a number"},
        {"1,5;2.5\n", "a.csv:1: '2.5' does not use ','"},
        {"1,2,3\n4,,6\n", "a.csv:2: column 2 has no value"},
        {"a,b,c\n1,2,3\n4,5\n", "a.csv:3: column 3 has no value"},
        {"1\n2\nTotal\n", "a.csv:3: 'Total' is not a number"},
        {"1.5x\n2\n", "a.csv:1: '1.5x' is not a number"},
        {"N/A\n2\n", "a.csv:1: 'N/A' is not a number"},
        {"l,2,3\n4,5,6\n", "a.csv:1: 'l' is not a number"},
        {",x\n0,1.5\n1,2.5\n", "a.csv:1: the first column has no heading"},
        {"1\n\"2\n3\n", "never closed"},
        {"x,y\n", "no line starts with a number"},
        {"", "no line starts with a number"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_text("a.csv", rows[i][0]);
        cr_expect(strstr(loaded("a.csv", "f32"), rows[i][1]), "%s\ngave %s", rows[i][0], loaded("a.csv", "f32"));
    }
}

static void npy_make(unsigned version, const char *descr, const char *order, const char *shape, const char *data,
                     size_t size) {
    const char *header =
        task_format(&test_task, "{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", descr, order, shape);
    uint32_t length = (uint32_t)strlen(header);
    FILE *file = fopen("a.npy", "wb");
    cr_assert(file);
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    fwrite(&length, version == 1 ? 2 : 4, 1, file);
    fputs(header, file);
    fwrite(data, 1, size, file);
    fclose(file);
}

Test(files, npy_in_each_version_and_order) {
    for (unsigned version = 1; version <= 3; version++) {
        npy_make(version, "'<i2'", "False", "(2,)", "\1\0\xfe\xff", 4);
        cr_expect_str_eq(loaded("a.npy", NULL), "1 -2");
    }
    cr_expect_str_eq(loaded("a.npy", "f64"), "1 -2");
    npy_make(1, "'>f4'", "False", "()", "\x3f\xc0\0\0", 4);
    cr_expect_str_eq(loaded("a.npy", NULL), "1.5");
    cr_expect(strstr(loaded("a.npy", "u32"), "element 0: 1.5 is not a whole number"));
    npy_make(1, "'|u1'", "True", "(2, 3, 2)", "\0\6\2\10\4\12\1\7\3\11\5\13", 12);
    cr_expect_str_eq(loaded("a.npy", NULL), "0 1 2 3 4 5 6 7 8 9 10 11");
    npy_make(1, "'|b1'", "False", "(2L,)", "\1\0", 2);
    cr_expect_str_eq(loaded("a.npy", NULL), "1 0");
}

Test(files, bad_npy_is_refused) {
    static const char *const rows[][3] = {
        {"'<f4'", "(3,)", "ends after 1 of its 3"},
        {"'<c8'", "(1,)", "'<c8'"},
        {"'|O'", "(1,)", "'|O'"},
        {"[('x', '<f4')]", "(1,)", "records"},
        {"'<f4'", "(-1,)", "no valid shape"},
        {"'<f4'", "(4294967296, 4294967296)", "no valid shape"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        npy_make(1, rows[i][0], "False", rows[i][1], "abcd", 4);
        cr_expect(strstr(loaded("a.npy", NULL), rows[i][2]), "%s", loaded("a.npy", NULL));
    }
    write_bytes("a.npy", "\x93NUMPY\1\0\xff\xff{}", 12);
    cr_expect(strstr(loaded("a.npy", NULL), "ends inside its header"));
    write_text("a.npy", "1, 2, 3, 4, 5, 6");
    cr_expect(strstr(loaded("a.npy", NULL), "not a NumPy"));
}

Test(files, raw_bytes) {
    write_bytes("a.bin", "\1\0\2\1\0\0", 6);
    cr_expect_str_eq(loaded("a.bin", "u16"), "1 258 0");
    cr_expect(strstr(loaded("a.bin", "u32"), "6 bytes"));
    cr_expect(strstr(loaded("a.bin", NULL), "f32@a.bin"));
}

Test(files, saving_keeps_values_and_shape) {
    Array array = {value_type_named("bf16"), 4, (unsigned char *)"\x80\x3f\0\x40\x40\x40\x80\x40", {2, {2, 2}}};
    static const char *const paths[] = {"a.npy", "a.csv", "a.tsv", "a.bin"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        cr_assert(store_save(&test_task, paths[i], &array));
        cr_expect_str_eq(loaded(paths[i], "bf16"), "1 2 3 4", "%s", paths[i]);
    }
    File file;
    cr_assert(file_read(&test_task, "a.npy", &file));
    cr_expect_eq(file.size, 128 + 16);
    cr_expect_arr_eq(file.bytes, "\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (2,2,)} ", 68);
    cr_expect_eq(file.bytes[127], '\n');
    cr_expect_str_eq(shell("cat a.csv").out, "1.0,2.0\n3.0,4.0\n");
}
