/* Sorts instructions into the classes of a launch's mix. */
#include "vm/profile/profiler.h"

static const char *class_by_type(Mods mods) {
    Type type = mods.types[0];
    return type == TYPE_F64 ? "f64" : type == TYPE_F32 ? "f32" : type_is_float(type) ? "small float" : "integer";
}

const char *mix_class_of(const Op *op) {
    Mods mods = op->mnemonic->mods;
    switch (op->mnemonic->form->opcode) {
    case OPCODE_LD: return mods.space == SPACE_PARAM ? "move" : "load";
    case OPCODE_ST: return mods.space == SPACE_PARAM ? "move" : "store";
    case OPCODE_LDU:
    case OPCODE_LDMATRIX:
    case OPCODE_PREFETCH:
    case OPCODE_PREFETCHU: return "load";
    case OPCODE_STMATRIX: return "store";
    case OPCODE_ATOM:
    case OPCODE_RED:
    case OPCODE_MULTIMEM: return "atomic";
    case OPCODE_CP:
    case OPCODE_TENSORMAP: return "copy";
    case OPCODE_MOV:
    case OPCODE_CVTA:
    case OPCODE_SELP:
    case OPCODE_SLCT:
    case OPCODE_MAPA: return "move";
    case OPCODE_CVT: return "convert";
    case OPCODE_SETP:
    case OPCODE_SET:
    case OPCODE_TESTP: return "compare";
    case OPCODE_BRA:
    case OPCODE_BRX:
    case OPCODE_CALL:
    case OPCODE_RET:
    case OPCODE_EXIT:
    case OPCODE_TRAP:
    case OPCODE_NANOSLEEP:
    case OPCODE_GRIDDEPCONTROL:
    case OPCODE_SETMAXNREG: return "control";
    case OPCODE_BAR:
    case OPCODE_BARRIER:
    case OPCODE_MBARRIER:
    case OPCODE_MEMBAR:
    case OPCODE_FENCE: return "synchronise";
    case OPCODE_SHFL:
    case OPCODE_VOTE:
    case OPCODE_MATCH:
    case OPCODE_REDUX:
    case OPCODE_ELECT:
    case OPCODE_ACTIVEMASK: return "warp";
    case OPCODE_MMA:
    case OPCODE_WMMA:
    case OPCODE_WGMMA:
    case OPCODE_MOVMATRIX: return "tensor";
    case OPCODE_TEX:
    case OPCODE_TLD4:
    case OPCODE_TXQ:
    case OPCODE_SULD:
    case OPCODE_SUST:
    case OPCODE_SURED:
    case OPCODE_SUQ: return "texture";
    case OPCODE_SIN:
    case OPCODE_COS:
    case OPCODE_EX2:
    case OPCODE_LG2:
    case OPCODE_TANH:
    case OPCODE_RCP:
    case OPCODE_SQRT:
    case OPCODE_RSQRT: return "special function";
    default: return class_by_type(mods);
    }
}
