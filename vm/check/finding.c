#include "vm/check/finding.h"

#include "vm/exec/digest.h"
#include "vm/exec/quotation.h"

const char *check_kind_name(CheckKind kind) {
    static const char NAMES[CHECK_KIND_COUNT][16] = {
        "out-of-bounds", "misaligned", "use-after-free", "uninitialized", "race", "barrier", "leak"};
    return (size_t)kind < CHECK_KIND_COUNT ? NAMES[kind] : "unknown";
}

Scene scene_of(const Inspector *inspector, Party party) {
    const Site *site = &inspector->sites.items[party.site];
    Scene scene = {NULL,           site->function,    site->ptx_file,     site->source_file,
                   site->ptx_line, site->source_line, site->source_column};
    const Task *task = party.block ? task_of_block(inspector, party.block) : NULL;
    if (task && task->kernel) {
        scene.kernel = task->kernel;
        scene.block = dim3_place(task->size, party.block - task->first_block);
        scene.thread = dim3_place(task->block_size, party.thread);
    }
    scene.launch = task ? task->launch : 0;
    return scene;
}

void write_party(const Inspector *inspector, FILE *out, const char *deed, Party party) {
    Scene scene = scene_of(inspector, party);
    if (!scene.kernel) {
        if (party.block && task_of_block(inspector, party.block)->is_claim)
            fputs("  allocated or freed in a stream's order\n", out);
        else
            fprintf(out, "  %s by a copy or a fill that the host queued\n", deed);
        return;
    }
    fprintf(out, "  %s by block (%u,%u,%u), thread (%u,%u,%u) of %s", deed, scene.block.x, scene.block.y, scene.block.z,
            scene.thread.x, scene.thread.y, scene.thread.z, scene.kernel);
    if (scene.function && strcmp(scene.function, scene.kernel) != 0)
        fprintf(out, ", in %s", scene.function);
    if (scene.source_file) {
        fprintf(out, "\n    %s:%u", scene.source_file, scene.source_line);
        write_quotation(out, scene.source_file, scene.source_line);
    }
    if (scene.ptx_file)
        fprintf(out, "\n    %s:%u: %s", scene.ptx_file, scene.ptx_line, inspector->sites.items[party.site].text);
    fputc('\n', out);
}

/* The same whichever comes first. */
uint64_t cause_of(const Inspector *inspector, uint32_t site, uint32_t other_site) {
    return inspector->sites.items[site].cause + inspector->sites.items[other_site].cause;
}

static uint64_t running_position(const Inspector *inspector) {
    return inspector->exec && inspector->exec->observer ? inspector->exec->steps - 1 : NO_POSITION;
}

bool finding_open_as(Inspector *inspector, Notice *notice, CheckKind kind, Party party, uint64_t cause) {
    if (!(inspector->kinds >> kind & 1))
        return false;
    cause = digest_word(cause, kind) >> 1;
    uint64_t known = wordmap_get(&inspector->causes, cause);
    if (known) {
        Finding *finding = &inspector->findings.items[known - 1];
        finding->position = finding->position == NO_POSITION ? running_position(inspector) : finding->position;
        return false;
    }
    *notice =
        (Notice){{kind, .scene = scene_of(inspector, party), .position = running_position(inspector)}, .cause = cause};
    if (!text_open(&notice->text))
        longjmp(*inspector->arena.exhausted, 1);
    return true;
}

bool finding_open(Inspector *inspector, Notice *notice, CheckKind kind, Party party, uint32_t other_site) {
    if (!finding_open_as(inspector, notice, kind, party, cause_of(inspector, party.site, other_site)))
        return false;
    const Scene *scene = &notice->finding.scene;
    if (scene->source_file || scene->ptx_file)
        fprintf(notice->text.stream, "%s:%u: ", scene->source_file ? scene->source_file : scene->ptx_file,
                scene->source_file ? scene->source_line : scene->ptx_line);
    fprintf(notice->text.stream, "%s: ", check_kind_name(kind));
    return true;
}

void finding_close(Inspector *inspector, Notice *notice) {
    char *message = text_close(&notice->text);
    notice->finding.message = arena_format(&inspector->arena, "%s", message ? message : "");
    free(message);
    VEC_PUSH(&inspector->arena, inspector->findings, notice->finding);
    *table_at(inspector, &inspector->causes, notice->cause) = inspector->findings.count;
    inspector->report(inspector->report_context, &notice->finding);
}
