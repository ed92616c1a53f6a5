#include "vm/texture/texture.h"
const Insn *op_texture_fetch(Cursor *cursor, const Insn *insn) { (void)insn; return cursor->stop; }
const Insn *op_surface_access(Cursor *cursor, const Insn *insn) { (void)insn; return cursor->stop; }
