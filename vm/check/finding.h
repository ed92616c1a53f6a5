/* finding.h: puts a finding into words, and hands it on.
 * A finding has a cause, which is its kind and the source lines that it names. Only the first of each is written. */
#pragma once

#include "vm/check/state.h"
#include "vm/exec/fault.h"

typedef struct Notice {
    Finding finding;
    Text text;
    uint64_t cause;
} Notice;

/* False if that kind is not wanted, or the cause is known. Otherwise it writes the start of the first line, up to the
 * kind, and finding_close must follow. `other_site` is the second that makes up the cause, or 0. */
bool finding_open(Inspector *inspector, Notice *notice, CheckKind kind, Party party, uint32_t other_site);
/* The same for a cause of the caller's own, with nothing written. */
bool finding_open_as(Inspector *inspector, Notice *notice, CheckKind kind, Party party, uint64_t cause);
uint64_t cause_of(const Inspector *inspector, uint32_t site, uint32_t other_site);
void finding_close(Inspector *inspector, Notice *notice);

Scene scene_of(const Inspector *inspector, Party party);
/* Some lines on who did something, and where: "  read by block (0,0,0), thread (1,0,0) of scale", and so on. */
void write_party(const Inspector *inspector, FILE *out, const char *deed, Party party);

enum { OBJECT_NAME_SIZE = 256 };

/* A variable or an allocation. */
typedef struct Object {
    Region region;
    char title[OBJECT_NAME_SIZE]; /* for a message */
    char name[OBJECT_NAME_SIZE];  /* its own, or empty */
} Object;

/* objects.c: that which holds an address, for the running thread if there is one. A shared address has no rank. */
void object_at(const Inspector *inspector, Space space, uint64_t address, Object *object);
/* Fills in the finding's space, address and variable. */
void finding_locate(Inspector *inspector, Finding *finding, Space space, uint64_t address, const Object *object);

/* faults.c: make findings of the running instruction's fault, and of a launch's deadlock. */
void fault_report(Inspector *inspector);
void deadlock_report(Inspector *inspector, const Fault *fault);
