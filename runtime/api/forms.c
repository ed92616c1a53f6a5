/* The table of forms, as ptxvm.h shows it. It is filled in on first use, so that loading the library stays cheap. */
#include "runtime/api/api.h"

static ptxvm_form shown_forms[FORM_COUNT];

static void describe_forms(void) {
    for (const Form *form = FORMS; form < FORMS + FORM_COUNT; form++)
        shown_forms[form - FORMS] =
            (ptxvm_form){opcode_name(form->opcode), opcode_summary(form->opcode), form_syntax(form),
                         form->least.version,       form->least.target,           form->is_implemented};
}

const ptxvm_form *ptxvm_form_at(size_t index) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_forms);
    return index < FORM_COUNT ? &shown_forms[index] : NULL;
}
