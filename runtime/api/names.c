#include "runtime/include/ptxvm_names.h"
#include "vm/exec/title.h"

#include <string.h>

char *ptxvm_name_spell(const char *symbol, ptxvm_name_style style) {
    if (style != PTXVM_NAME_FULL)
        return strdup((style == PTXVM_NAME_SHORT ? symbol_title(symbol) : symbol_identifier(symbol)).text);
    FullName name;
    symbol_spell(symbol, true, &name);
    return strdup(name.text);
}

bool ptxvm_name_matches(const char *symbol, const char *wanted) {
    return symbol_matches(symbol, wanted);
}
