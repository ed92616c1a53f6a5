/* hot.h: what the files of this folder give to their level's table. Each name gets the level as a suffix. */
#pragma once

#include "vm/exec/level.h"
#include "vm/exec/rows.h"

#define PASTE_LEVEL(name, level) name##_##level
#define WITH_LEVEL(name, level) PASTE_LEVEL(name, level)
#define LEVELED(name) WITH_LEVEL(name, CPU_LEVEL)

void LEVELED(run)(Exec *exec), LEVELED(run_counted)(Exec *exec);
const Insn *LEVELED(map_with_care)(Cursor *cursor, const Insn *insn, Handler *handler);
void LEVELED(copy_lanes)(Slot *to, Slot *from, Class class, const Lanes *lanes, uint32_t rows_to_keep);
Handler LEVELED(op_guarded), LEVELED(op_guarded_waiting);
Handler LEVELED(op_jump), LEVELED(op_branch), LEVELED(op_exit), LEVELED(op_block_barrier);
Handler LEVELED(op_move_32), LEVELED(op_move_64), LEVELED(op_logic), LEVELED(op_select), LEVELED(op_compact);
Handler LEVELED(op_load_bundle), LEVELED(op_count_in_shared), LEVELED(op_permute);
Handler LEVELED(op_load_local), LEVELED(op_store_local);
const struct Mover *LEVELED(load_mover)(Type type, unsigned count), *LEVELED(store_mover)(Type type, unsigned count);
Handler *LEVELED(transfer_handler)(Addressing addressing, Space space, bool is_store);
Slot *LEVELED(spell_out)(Cursor *cursor, const Insn *insn);
Handler *LEVELED(loose_handler)(LooseOp op);
Handler *LEVELED(compare_handler)(Type type);
Handler *LEVELED(integer_handler)(IntegerOp op);
Handler *LEVELED(collective_handler)(Action action, Mods mods);
