// C has no fast way to print the shortest digits of a double, so this one file calls {fmt}.
#include "number.h"

#include <fmt/compile.h>

char *cli_number_write(char *to, double value) {
    // Counts and times are mostly whole, and whole numbers are several times cheaper to print.
    if (std::abs(value) < 1e15 && value == double(int64_t(value)) && (value != 0 || !std::signbit(value)))
        return fmt::format_to(to, FMT_COMPILE("{}"), int64_t(value));
    return fmt::format_to(to, FMT_COMPILE("{}"), value);
}
