#include "vm/exec/level.h"

extern const LevelCode LEVEL_CODE_baseline, LEVEL_CODE_avx2, LEVEL_CODE_avx512;

const LevelCode *level_code(CpuLevel level) {
    switch (level) {
#ifdef __x86_64__
    case CPU_AVX2: return &LEVEL_CODE_avx2;
    case CPU_AVX512: return &LEVEL_CODE_avx512;
#endif
    default: return &LEVEL_CODE_baseline;
    }
}

const Insn *map_with_care(Cursor *cursor, const Insn *insn, Handler *handler) {
    return cursor_exec(cursor)->level->map_with_care(cursor, insn, handler);
}
