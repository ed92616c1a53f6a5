/* kernels.h: each takes two pointers. `copy` does *to = *from + 1, `wait` spins until *from is not 0 and then copies
 * it, and `pair` stores 7 and 8. */
#pragma once

static const char KERNELS[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".global .attribute(.managed) .u32 shared_word = 41;\n"
    ".entry copy(.param .u64 to, .param .u64 from) { .reg .u64 t, f; .reg .u32 v;\n"
    "  ld.param.u64 t, [to]; ld.param.u64 f, [from]; ld.u32 v, [f]; add.u32 v, v, 1; st.u32 [t], v; }\n"
    ".entry wait(.param .u64 to, .param .u64 from) { .reg .u64 t, f; .reg .u32 v; .reg .pred p;\n"
    "  ld.param.u64 t, [to]; ld.param.u64 f, [from];\n"
    "again: ld.acquire.sys.u32 v, [f]; setp.eq.u32 p, v, 0; @p bra again; st.u32 [t], v; }\n"
    ".entry pair(.param .u64 to, .param .u64 from) { .reg .u64 t, f;\n"
    "  ld.param.u64 t, [to]; ld.param.u64 f, [from]; st.u32 [t], 7; st.u32 [f], 8; }\n";
