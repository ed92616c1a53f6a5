/* specials.h: the special registers. */
#pragma once

/* X(constant, spelling, type, elements, least PTX version times ten, least target)
 * With 4 elements it is a vector, read as `.x` to `.w`; with more, a numbered family such as `%envreg3`. */
#define SPECIALS(X)                                                              \
    X(TID, "%tid", U32, 4, 10, 10)                                               \
    X(NTID, "%ntid", U32, 4, 10, 10)                                             \
    X(CTAID, "%ctaid", U32, 4, 10, 10)                                           \
    X(NCTAID, "%nctaid", U32, 4, 10, 10)                                         \
    X(LANEID, "%laneid", U32, 1, 13, 10)                                         \
    X(WARPID, "%warpid", U32, 1, 13, 10)                                         \
    X(NWARPID, "%nwarpid", U32, 1, 20, 20)                                       \
    X(SMID, "%smid", U32, 1, 13, 10)                                             \
    X(NSMID, "%nsmid", U32, 1, 20, 20)                                           \
    X(GRIDID, "%gridid", U64, 1, 10, 10)                                         \
    X(IS_EXPLICIT_CLUSTER, "%is_explicit_cluster", PRED, 1, 78, 90)              \
    X(CLUSTERID, "%clusterid", U32, 4, 78, 90)                                   \
    X(NCLUSTERID, "%nclusterid", U32, 4, 78, 90)                                 \
    X(CLUSTER_CTAID, "%cluster_ctaid", U32, 4, 78, 90)                           \
    X(CLUSTER_NCTAID, "%cluster_nctaid", U32, 4, 78, 90)                         \
    X(CLUSTER_CTARANK, "%cluster_ctarank", U32, 1, 78, 90)                       \
    X(CLUSTER_NCTARANK, "%cluster_nctarank", U32, 1, 78, 90)                     \
    X(LANEMASK_EQ, "%lanemask_eq", U32, 1, 20, 20)                               \
    X(LANEMASK_LE, "%lanemask_le", U32, 1, 20, 20)                               \
    X(LANEMASK_LT, "%lanemask_lt", U32, 1, 20, 20)                               \
    X(LANEMASK_GE, "%lanemask_ge", U32, 1, 20, 20)                               \
    X(LANEMASK_GT, "%lanemask_gt", U32, 1, 20, 20)                               \
    X(CLOCK, "%clock", U32, 1, 10, 10)                                           \
    X(CLOCK_HI, "%clock_hi", U32, 1, 50, 20)                                     \
    X(CLOCK64, "%clock64", U64, 1, 20, 20)                                       \
    X(PM, "%pm", U32, 8, 13, 10)                                                 \
    X(PM_64, "%pm_64", U64, 8, 40, 50)                                           \
    X(ENVREG, "%envreg", B32, 32, 21, 10)                                        \
    X(GLOBALTIMER, "%globaltimer", U64, 1, 31, 30)                               \
    X(GLOBALTIMER_LO, "%globaltimer_lo", U32, 1, 31, 30)                         \
    X(GLOBALTIMER_HI, "%globaltimer_hi", U32, 1, 31, 30)                         \
    X(RESERVED_SMEM_OFFSET_BEGIN, "%reserved_smem_offset_begin", B32, 1, 76, 80) \
    X(RESERVED_SMEM_OFFSET_END, "%reserved_smem_offset_end", B32, 1, 76, 80)     \
    X(RESERVED_SMEM_OFFSET_CAP, "%reserved_smem_offset_cap", B32, 1, 76, 80)     \
    X(RESERVED_SMEM_OFFSET_0, "%reserved_smem_offset_0", B32, 1, 76, 80)         \
    X(RESERVED_SMEM_OFFSET_1, "%reserved_smem_offset_1", B32, 1, 76, 80)         \
    X(TOTAL_SMEM_SIZE, "%total_smem_size", U32, 1, 41, 20)                       \
    X(AGGR_SMEM_SIZE, "%aggr_smem_size", U32, 1, 81, 90)                         \
    X(DYNAMIC_SMEM_SIZE, "%dynamic_smem_size", U32, 1, 41, 20)                   \
    X(CURRENT_GRAPH_EXEC, "%current_graph_exec", U64, 1, 80, 50)                 \
    X(PERCTAMEMORYOFFSET, "%perctamemoryoffset", U64, 1, 94, 80)                 \
    X(PERCTAMEMORYSIZE, "%perctamemorysize", U32, 1, 94, 80)

typedef enum __attribute__((packed)) Special {
#define X(constant, spelling, type, elements, version, target) SPECIAL_##constant,
    SPECIALS(X)
#undef X
        SPECIAL_COUNT
} Special;
