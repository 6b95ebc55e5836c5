#include "text/quantity.h"

#include "text/characters.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MONTH = 31 * DAY, YEAR = 12 * MONTH };
enum { DIGITS_KEPT = 40, EXACT_DIGITS = 15, MOST_PIECES = 7 };
enum { MOST_GROUPED = 64 }; /* bytes that are searched for a decimal comma */

#define MINUS_SIGN pm_slice_of("\u2212")

static size_t digits_at(pm_slice text, size_t at)
{
    size_t end = at;
    while (end < text.size && pm_is_digit(text.data[end]))
        end++;
    return end - at;
}

static bool is_mark_and_digit(pm_slice text, size_t at, char mark)
{
    return at < text.size && text.data[at] == (uint8_t)mark && digits_at(text, at + 1) > 0;
}

/* The digits of a number without their point, so that no locale can misread them. */
typedef struct {
    char text[DIGITS_KEPT + 24];
    size_t size;
    long exponent;
} decimal;

static size_t take_digits(decimal *number, pm_slice text, size_t at, bool is_fraction)
{
    for (; at < text.size && pm_is_digit(text.data[at]); at++) {
        bool fits = number->size < DIGITS_KEPT;
        number->text[number->size] = (char)text.data[at];
        number->size += fits && (number->size > 0 || text.data[at] != '0');
        number->exponent += !fits - is_fraction;
    }
    return at;
}

/* Only at the end of the text, as JSON has it: 3e4b is more likely a code. */
static size_t take_exponent(decimal *number, pm_slice text, size_t at)
{
    if (at + 1 >= text.size || (text.data[at] | 0x20) != 'e')
        return at;
    size_t first = at + 1 + (text.data[at + 1] == '-' || text.data[at + 1] == '+');
    size_t count = digits_at(text, first);
    if (count == 0 || count > 3 || first + count < text.size)
        return at;
    long exponent = 0;
    for (size_t i = first; i < text.size; i++)
        exponent = 10 * exponent + text.data[i] - '0';
    number->exponent += text.data[at + 1] == '-' ? -exponent : exponent;
    return text.size;
}

size_t pm_read_number(double *value, pm_slice text)
{
    size_t sign = pm_slice_starts(text, MINUS_SIGN) ? MINUS_SIGN.size
                                                    : pm_slice_starts(text, pm_slice_of("-"));
    decimal number = {.size = 0};
    size_t at = take_digits(&number, text, sign, false);
    bool may_group = at > sign && at - sign <= 3 && text.data[sign] != '0';
    size_t dotted = at;
    while (dotted - at < MOST_GROUPED && is_mark_and_digit(text, dotted, '.') &&
           digits_at(text, dotted + 1) == 3)
        dotted += 4;
    char grouper = dotted > at && is_mark_and_digit(text, dotted, ',') ? '.' : ',';
    while (may_group && is_mark_and_digit(text, at, grouper) && digits_at(text, at + 1) == 3)
        at = take_digits(&number, text, at + 1, false);
    bool has_decimal_comma = at > sign && is_mark_and_digit(text, at, ',') &&
                             (digits_at(text, at + 1) <= 2 || text.data[sign] == '0');
    if (has_decimal_comma || is_mark_and_digit(text, at, '.'))
        at = take_digits(&number, text, at + 1, true);
    if (at == sign)
        return 0;
    at = take_exponent(&number, text, at);
    if (number.exponent == 0 && number.size <= EXACT_DIGITS) {
        int64_t whole = 0;
        for (size_t i = 0; i < number.size; i++)
            whole = 10 * whole + number.text[i] - '0';
        *value = (double)(sign ? -whole : whole);
        return at;
    }
    snprintf(number.text + number.size, sizeof number.text - number.size, "0e%ld",
             number.exponent - 1);
    *value = sign && number.size ? -strtod(number.text, NULL) : strtod(number.text, NULL);
    return at;
}

static bool is_compact_date(pm_slice digits)
{
    return digits.size == 8 && (digits.data[0] == '1' || digits.data[0] == '2') &&
           memcmp(digits.data + 4, "01", 2) >= 0 && memcmp(digits.data + 4, "12", 2) <= 0;
}

pm_slice pm_year_in(pm_slice text)
{
    for (size_t at = 0; at < text.size; at++) {
        pm_slice digits = pm_slice_at(text.data + at, digits_at(text, at));
        if (digits.size == 4 || is_compact_date(digits))
            return pm_slice_at(digits.data, 4);
        at += digits.size;
    }
    return pm_slice_of(NULL);
}

/* A text as the pieces that a date is made of. Each has a letter in `shape`: Y for four digits, n
 * for one or two, M for the name of a month, and ? for anything else. */
typedef struct {
    char shape[MOST_PIECES + 1];
    char marks[MOST_PIECES]; /* the character after each */
    int numbers[MOST_PIECES];
    size_t count;
} pieces;

static void add_piece(pieces *p, char shape, pm_slice digits, char mark)
{
    if (p->count == MOST_PIECES)
        return;
    for (size_t i = 0; shape != '?' && i < digits.size; i++)
        p->numbers[p->count] = 10 * p->numbers[p->count] + digits.data[i] - '0';
    p->marks[p->count] = mark;
    p->shape[p->count++] = shape;
}

static bool begins(pm_slice word, const char *name)
{
    return word.size <= strlen(name) && strncasecmp((const char *)word.data, name, word.size) == 0;
}

static void add_word(pieces *p, pm_slice word)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    static const char *const passed_over[] = {
        "st",      "nd",        "rd",       "th",     "of",       "z",     "monday",
        "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
    for (size_t i = 0; word.size >= 3 && p->count < MOST_PIECES && i < PM_LENGTH(months); i++) {
        if (begins(word, months[i])) {
            p->numbers[p->count] = (int)i + 1;
            add_piece(p, 'M', (pm_slice){0}, ' ');
            return;
        }
    }
    for (size_t i = 0; i < PM_LENGTH(passed_over); i++) {
        if (begins(word, passed_over[i]))
            return;
    }
    add_piece(p, '?', word, ' ');
}

static pieces pieces_of(pm_slice text, bool dated)
{
    pieces p = {.count = 0};
    for (size_t at = 0, size; at < text.size && p.count < MOST_PIECES; at += PM_MAX(size, 1)) {
        const uint8_t *start = text.data + at;
        size = digits_at(text, at);
        char mark = (char)(at + size < text.size ? start[size] : ' ');
        if (dated && is_compact_date(pm_slice_at(start, size))) {
            add_piece(&p, 'Y', pm_slice_at(start, 4), '-');
            add_piece(&p, 'n', pm_slice_at(start + 4, 2), '-');
            add_piece(&p, 'n', pm_slice_at(start + 6, 2), mark);
        } else if (dated && size == 6 && text.size == size && start[0] <= '2') {
            add_piece(&p, 'Y', pm_slice_at(start, 4), '-');
            add_piece(&p, 'n', pm_slice_at(start + 4, 2), mark);
        } else if (size > 0) {
            add_piece(&p,
                      (char)(size == 4   ? 'Y'
                             : size <= 2 ? 'n'
                                         : '?'),
                      pm_slice_at(start, size), mark);
        } else {
            while (at + size < text.size && pm_is_ascii_letter(start[size]))
                size++;
            if (size > 0)
                add_word(&p, pm_slice_at(start, size));
        }
    }
    return p;
}

static pm_quantity date_at(int year, int second, int length)
{
    return (pm_quantity){PM_DATE, year + (double)second / YEAR,
                         year + (double)(second + length) / YEAR};
}

/* The date of a day, with the time of day if the pieces after its three give one. */
static pm_quantity day_at(const pieces *p, int year, int month, int day)
{
    if (month < 1 || month > 12 || day < 1 || day > 31)
        return (pm_quantity){PM_NO_QUANTITY, 0, 0};
    int second = (month - 1) * MONTH + (day - 1) * DAY;
    if (strncmp(p->shape + 3, "nn", 2) != 0 || p->marks[3] != ':' || p->numbers[3] > 23)
        return date_at(year, second, DAY);
    second += p->numbers[3] * HOUR + p->numbers[4] * MINUTE;
    bool has_seconds = p->marks[4] == ':' && p->shape[5] == 'n';
    return has_seconds ? date_at(year, second + p->numbers[5], 1) : date_at(year, second, MINUTE);
}

static pm_quantity month_at(int year, int month)
{
    return month < 1 || month > 12 ? (pm_quantity){PM_NO_QUANTITY, 0, 0}
                                   : date_at(year, (month - 1) * MONTH, MONTH);
}

/* With dots the day comes first. Otherwise 03/04/1998 may be either, so only its year is taken. */
static pm_quantity date_with_year_last(const pieces *p)
{
    const int *n = p->numbers;
    if (p->marks[0] == '.' || n[0] > 12 || n[0] == n[1])
        return day_at(p, n[2], n[1], n[0]);
    return n[1] > 12 ? day_at(p, n[2], n[0], n[1]) : date_at(n[2], 0, YEAR);
}

static pm_quantity date_in(pm_slice text, bool dated)
{
    pieces p = pieces_of(text, dated);
    const int *n = p.numbers;
    bool is_joined = p.marks[0] && strchr("-/.", p.marks[0]);
    bool may_be_day = dated || p.count == 3 || p.marks[3] == ':';
    if (may_be_day && (dated || (is_joined && p.marks[0] == p.marks[1]))) {
        if (strncmp(p.shape, "Ynn", 3) == 0)
            return day_at(&p, n[0], n[1], n[2]);
        if (strncmp(p.shape, "nnY", 3) == 0)
            return date_with_year_last(&p);
    }
    if (may_be_day && strncmp(p.shape, "nMY", 3) == 0)
        return day_at(&p, n[2], n[1], n[0]);
    if (may_be_day && strncmp(p.shape, "MnY", 3) == 0)
        return day_at(&p, n[2], n[0], n[1]);
    if (strncmp(p.shape, "YMn", 3) == 0 && may_be_day)
        return day_at(&p, n[0], n[1], n[2]);
    if (strcmp(p.shape, "YM") == 0 ||
        (strcmp(p.shape, "Yn") == 0 && is_joined && (dated || p.marks[0] != '.')))
        return month_at(n[0], n[1]);
    if (strcmp(p.shape, "MY") == 0 || (strcmp(p.shape, "nY") == 0 && dated))
        return month_at(n[1], n[0]);
    return (pm_quantity){PM_NO_QUANTITY, 0, 0};
}

/* The number at the start, if it takes at least `least_size` bytes. */
static pm_quantity number_at(pm_slice text, size_t least_size)
{
    double value = 0;
    size_t size = pm_read_number(&value, text);
    return (pm_quantity){size > 0 && size >= least_size ? PM_NUMBER : PM_NO_QUANTITY, value,
                         nextafter(value, INFINITY)};
}

pm_quantity pm_quantity_of(pm_slice text, bool dated)
{
    pm_quantity date = date_in(text, dated);
    return date.kind ? date : number_at(text, text.size);
}

/* A year of four digits or three, or a decade or century as cataloguers write them: 198- and 19--.
 * Shorter numbers are days, months or years without a century. */
static pm_quantity year_among(pm_slice text)
{
    pm_quantity year = number_at(pm_year_in(text), 1);
    for (size_t at = 0, size; !year.kind && at < text.size; at += size + 1) {
        size = digits_at(text, at);
        size_t unknown = pm_slice_skip(text, at + size, "-?ux") - (at + size);
        bool is_filled_up = size >= 2 && size < 4 && size + unknown >= 4 && text.data[at] <= '2' &&
                            digits_at(text, at + size + unknown) == 0;
        if (is_filled_up || size == 3)
            year = number_at(pm_slice_at(text.data + at, size), 1);
        year.value *= is_filled_up ? (size == 2 ? 100 : 10) : 1;
    }
    return year;
}

/* A dash or a point belongs to the number only if no letter or digit touches it. */
static pm_quantity first_number_in(pm_slice text)
{
    size_t at = 0;
    while (at < text.size && !pm_is_digit(text.data[at]))
        at++;
    size_t start = at - (at > 0 && text.data[at - 1] == '.' &&
                         (at == 1 || !pm_is_ascii_letter(text.data[at - 2])));
    pm_quantity number = number_at(pm_slice_from(text, start), 1);
    pm_slice before = pm_slice_at(text.data, start - (start > 0 && text.data[start - 1] == '$'));
    size_t sign = pm_slice_ends(before, MINUS_SIGN) ? MINUS_SIGN.size
                                                    : pm_slice_ends(before, pm_slice_of("-"));
    if (sign && (before.size == sign || strchr(" ($", before.data[before.size - sign - 1])))
        number.value = -number.value;
    return number;
}

pm_quantity pm_quantity_in(pm_slice text, bool dated)
{
    pm_quantity found = pm_quantity_of(text, dated);
    return found.kind ? found : dated ? year_among(text) : first_number_in(text);
}

uint64_t pm_number_key(double value)
{
    uint64_t bits = pm_load_u64(&(double){value + 0.0}); /* the sum is never -0 */
    return __builtin_bswap64(bits >> 63 ? ~bits : bits | (uint64_t)1 << 63);
}
