/* Finds the fat binaries in objects, archives, executables and shared libraries. */
#include "runtime/image/image.h"

#include <gelf.h>

static ptxvm_error *read_section(Harvest *harvest, Texts *into, Elf_Scn *section) {
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data)
        return harvest_damaged(harvest, elf_errmsg(-1));
    Bytes rest = {data->d_buf, data->d_buf ? data->d_size : 0};
    ptxvm_error *error = NULL;
    while (rest.size && !error) {
        if (*rest.at)
            error = fat_binary_read(harvest, into, &rest);
        else
            rest = (Bytes){rest.at + 1, rest.size - 1};
    }
    return error;
}

static ptxvm_error *read_object(Harvest *harvest, Elf *object) {
    GElf_Ehdr header;
    size_t names = 0;
    if (!gelf_getehdr(object, &header) || elf_getshdrstrndx(object, &names) != 0)
        return harvest_damaged(harvest, elf_errmsg(-1));
    harvest->has_machine_code |= header.e_machine == EM_CUDA;
    ptxvm_error *error = NULL;
    for (Elf_Scn *section = NULL; !error && (section = elf_nextscn(object, section));) {
        GElf_Shdr about;
        const char *name = gelf_getshdr(section, &about) ? elf_strptr(object, names, about.sh_name) : NULL;
        if (name && strcmp(name, ".nv_fatbin") == 0)
            error = read_section(harvest, harvest->whole, section);
        else if (name && strcmp(name, "__nv_relfatbin") == 0)
            error = read_section(harvest, &harvest->parts, section);
    }
    return error;
}

static ptxvm_error *read_archive(Harvest *harvest, Elf *archive) {
    ptxvm_error *error = NULL;
    Elf *member = NULL;
    for (Elf_Cmd next = ELF_C_READ_MMAP; !error && (member = elf_begin(-1, next, archive)); elf_end(member)) {
        if (elf_kind(member) == ELF_K_ELF)
            error = read_object(harvest, member);
        next = elf_next(member);
    }
    return error;
}

ptxvm_error *host_file_read(Harvest *harvest, Bytes bytes) {
    elf_version(EV_CURRENT);
    Elf *file = elf_memory((char *)bytes.at, bytes.size);
    if (!file)
        return harvest_damaged(harvest, elf_errmsg(-1));
    ptxvm_error *error = elf_kind(file) == ELF_K_AR ? read_archive(harvest, file) : read_object(harvest, file);
    elf_end(file);
    return error;
}
