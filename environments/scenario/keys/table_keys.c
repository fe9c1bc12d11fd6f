/* The keys of tables of data. */
#include "keys.h"

static const orr_key table_keys[] = {
    {"file", TEXT, "a CSV file"},
    {"x", ANY, "the name or number of its column of times or arguments; without a file, the values"},
    {"y", ANY, "the same for the results"},
    {"columns", TEXT | LIST, "the titles of the values in each of its rows"},
    {"rows", ANY, "lists of values, in place of a file; without columns, pairs [x, y]"},
    {"key", TEXT | OR_LIST, "the columns by which the others are looked up exactly"},
    {"grid", TEXT | OR_LIST, "the columns over which the others are interpolated"},
    {"interpolation", TEXT, "between rows", "linear", CHOICES("linear", "step")},
    {"repeat", EXPRESSION, "the period after which it starts again"},
    {"decimal", TEXT, "the file's decimal mark, where that is in doubt", CHOICES(".", ",")},
    {"dates", TEXT, "how the file writes dates, where that is in doubt",
     CHOICES("dmy", "mdy", "ymd", "serial", "unix", "unix_ms", "unix_us", "unix_ns")},
    {"x_unit", EXPRESSION, "what one unit of x is, such as 1h", "1"},
    {"per", EXPRESSION, "for a rate, the time that y counts in, such as 1h", "1"},
    {"start", TEXT, "the date and time at which x is 0"},
    {"data", MAP | LIST, "its columns, as they have been read from a file or from rows"},
    {"lines", ANY, "the line from which each row of its data was read"},
    NOTE,
    {NULL},
};

static const orr_key plain[] = {
    {"tables", TEXT | MAP | NAMED, "data, from CSV files or written out", .keys = table_keys},
    {NULL},
};

const orr_key_family orr_table_key_family = {plain};
