/* ptxvm_names.h: the names that people know C++ symbols by. A symbol that is not a C++ one is its own name. */
#ifndef PTXVM_NAMES_H
#define PTXVM_NAMES_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The examples are for `_ZN2nn5scaleIfEEvPT_`. */
typedef enum ptxvm_name_style {
    PTXVM_NAME_IDENTIFIER, /* scale */
    PTXVM_NAME_SHORT,      /* nn::scale<float>, as faults give it: long template arguments are left out */
    PTXVM_NAME_FULL        /* nn::scale<float>(float*) */
} ptxvm_name_style;

/* The caller frees it with free(). NULL if the host has no memory. */
PTXVM_API char *ptxvm_name_spell(const char *symbol, ptxvm_name_style style);
/* Whether `wanted` is the symbol or one of its names, with or without outer namespaces and template arguments. */
PTXVM_API bool ptxvm_name_matches(const char *symbol, const char *wanted);

#ifdef __cplusplus
}
#endif
#endif
