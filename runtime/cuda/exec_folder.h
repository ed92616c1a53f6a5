/* exec_folder.h: what the drop-ins leave for `ptxvm exec`, in the folder that PTXVM_EXEC_FOLDER names. */
#pragma once

#define LAUNCHES_FILE "launches"  /* a byte for each launch that --launch counts */
#define FOUND_FILE "found"        /* a checker found something */
#define PROFILE_PREFIX "profile-" /* then a process's number, a hyphen and its name */
#define WHOLE_FILE "whole"        /* they remove it if they cannot write a file that was asked for */
