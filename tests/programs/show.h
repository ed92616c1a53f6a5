// show.h: how these programs print what a call answered.
#pragma once

#include <cstdio>
#include <cstdlib>

#define SHOW(call) printf("%s = %d\n", #call, (int)(call))
// The value is read after the call.
#define SHOW_WITH(call, value)                                             \
    do {                                                                   \
        int code_ = (int)(call);                                           \
        if (code_)                                                         \
            printf("%s = %d\n", #call, code_);                             \
        else                                                               \
            printf("%s: %s is %lld\n", #call, #value, (long long)(value)); \
    } while (0)
#define MUST(call)                                       \
    do {                                                 \
        if (int code_ = (int)(call)) {                   \
            printf("%s failed with %d\n", #call, code_); \
            exit(1);                                     \
        }                                                \
    } while (0)
// For a program whose expectations are its own: these print only what does not hold.
#define EXPECT(condition) ((condition) ? 0 : printf("line %d: %s does not hold\n", __LINE__, #condition))
#define GIVES(call, condition)                                                    \
    do {                                                                          \
        int code_ = (int)(call);                                                  \
        if (code_ || !(condition))                                                \
            printf("line %d: %s = %d; %s\n", __LINE__, #call, code_, #condition); \
    } while (0)
#define REFUSED(call, code)                                       \
    do {                                                          \
        int code_ = (int)(call);                                  \
        if (code_ != (int)(code))                                 \
            printf("line %d: %s = %d\n", __LINE__, #call, code_); \
    } while (0)
