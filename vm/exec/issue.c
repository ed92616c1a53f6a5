#include "vm/exec/issue.h"

const Insn *issue_each(Cursor *cursor, const Insn *insn, bool (*act)(Issue issue)) {
    EACH_WARP (warp, cursor->rows)
        EACH_BIT (lane, cursor->active[warp])
            if (!act((Issue){cursor_exec(cursor), insn, warp * WARP_SIZE + lane}))
                return cursor->stop;
    return insn + 1;
}
