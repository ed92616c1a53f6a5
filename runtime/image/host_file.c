/* Finds the fat binaries in objects, archives, executables and shared libraries, and the PTX in cubins. */
#include "runtime/image/image.h"

#include <gelf.h>

#define PTX_SECTION ".nv_debug_ptx_txt"

static ptxvm_error *read_fat_binaries(Harvest *harvest, Texts *into, Bytes rest) {
    ptxvm_error *error = NULL;
    while (rest.size && !error) {
        if (*rest.at)
            error = fat_binary_read(harvest, into, &rest);
        else
            rest = (Bytes){rest.at + 1, rest.size - 1};
    }
    return error;
}

/* With line information a cubin keeps the PTX of each of its units for debuggers, with a NUL after each line. */
static ptxvm_error *read_kept_ptx(Harvest *harvest, Bytes lines) {
    char *text = NULL;
    ptxvm_error *error = harvest_reserve(harvest, lines.size, &text);
    if (!text)
        return error;
    for (size_t i = 0; i < lines.size; i++)
        text[i] = (char)(lines.at[i] ? lines.at[i] : '\n');
    return texts_adopt_unnamed(&harvest->parts, (Bytes){0}, text, lines.size);
}

static ptxvm_error *read_section(Harvest *harvest, Elf_Scn *section, const char *name) {
    bool is_whole = strcmp(name, ".nv_fatbin") == 0, is_ptx = strncmp(name, PTX_SECTION, strlen(PTX_SECTION)) == 0;
    if (!is_whole && !is_ptx && strcmp(name, "__nv_relfatbin") != 0)
        return NULL;
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data)
        return harvest_damaged(harvest, elf_errmsg(-1));
    Bytes bytes = {data->d_buf, data->d_buf ? data->d_size : 0};
    return is_ptx ? read_kept_ptx(harvest, bytes)
                  : read_fat_binaries(harvest, is_whole ? harvest->whole : &harvest->parts, bytes);
}

static ptxvm_error *read_object(Harvest *harvest, Elf *object) {
    GElf_Ehdr header;
    size_t names = 0;
    if (!gelf_getehdr(object, &header) || elf_getshdrstrndx(object, &names) != 0)
        return harvest_damaged(harvest, elf_errmsg(-1));
    harvest->has_cubin |= header.e_machine == EM_CUDA;
    ptxvm_error *error = NULL;
    for (Elf_Scn *section = NULL; !error && (section = elf_nextscn(object, section));) {
        GElf_Shdr about;
        const char *name = gelf_getshdr(section, &about) ? elf_strptr(object, names, about.sh_name) : NULL;
        error = name ? read_section(harvest, section, name) : NULL;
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

/* A cubin ends with its tables. */
ptxvm_error *cubin_read_unsized(Harvest *harvest, const char *bytes) {
    Elf64_Ehdr header;
    memcpy(&header, bytes, sizeof header);
    if (header.e_machine != EM_CUDA || header.e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    size_t sections_end = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments_end = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return host_file_read(harvest, (Bytes){bytes, sections_end > segments_end ? sections_end : segments_end});
}
