#include "tools/values/notation.h"

#include "tools/support/text.h"

enum { GROUP_DIGITS = 3 };

static size_t group_mark_length(const char *text, char decimal_mark) {
    if (text_after(text, "\xc2\xa0"))
        return 2;
    return *text && *text != decimal_mark && strchr(".,' ", *text) ? 1 : 0;
}

static const char *sign_skip(const char *text) {
    return text + (*text == '-' || *text == '+');
}

bool notation_allows(const char *text, char decimal_mark) {
    text = sign_skip(text);
    size_t digits = strspn(text, DIGITS);
    bool may_group = digits >= 1 && digits <= GROUP_DIGITS && *text != '0';
    text += digits;
    while (may_group && group_mark_length(text, decimal_mark) > 0) {
        text += group_mark_length(text, decimal_mark);
        if (strspn(text, DIGITS) != GROUP_DIGITS)
            return false;
        text += GROUP_DIGITS;
    }
    if (*text == decimal_mark) {
        size_t decimals = strspn(text + 1, DIGITS);
        digits += decimals;
        text += 1 + decimals;
    }
    if ((*text == 'e' || *text == 'E') && strspn(sign_skip(text + 1), DIGITS) > 0) {
        text = sign_skip(text + 1);
        text += strspn(text, DIGITS);
    }
    return digits > 0 && *text == '\0';
}

void notation_normalise(char *text, char decimal_mark) {
    char *out = text;
    for (; *text; text++) {
        text += group_mark_length(text, decimal_mark);
        *out++ = (char)(*text == decimal_mark ? '.' : *text);
    }
    *out = '\0';
}
