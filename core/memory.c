#include "core/memory.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

enum {
    SMALL = 256 << 10, /* bytes that are not worth the asking */
    STRETCH = 4 << 20,
    RUNS_IN_FLIGHT = 1000,
};

/* The number after `label` in one of the kernel's files, or infinity if there is none. */
static double number_in(const char *path, const char *label) {
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    double number = found ? g_ascii_strtod(found + strlen(label), NULL) : 0;
    return number > 0 ? number : INFINITY;
}

static double kilobytes_in(const char *path, const char *label) {
    return 1024 * number_in(path, label);
}

static double room_under(int resource, const char *used) {
    struct rlimit cap;
    return getrlimit(resource, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY
               ? (double)cap.rlim_cur - kilobytes_in("/proc/self/status", used)
               : INFINITY;
}

/* What is left of the machine's memory, of a container's, and of the program's own. */
static double room(double resident) {
    double machine = kilobytes_in("/proc/meminfo", "MemAvailable:");
    double container = fmin(number_in("/sys/fs/cgroup/memory.max", ""),
                            number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "")) -
                       resident;
    return fmin(fmin(machine, container),
                fmin(room_under(RLIMIT_AS, "VmSize:"), room_under(RLIMIT_DATA, "VmData:")));
}

static double resident_bytes(void) {
    return kilobytes_in("/proc/self/status", "VmRSS:");
}

/* Arrays grow by half between questions, so all of them together cannot outgrow this margin. */
bool orr_memory_allows_growth(size_t bytes) {
    if (bytes < SMALL)
        return true;
    double resident = resident_bytes();
    return room(resident) > 0.75 * fmin(resident, (double)bytes * RUNS_IN_FLIGHT);
}

bool orr_memory_has_room(size_t bytes) {
    return bytes < STRETCH || room(resident_bytes()) > (double)bytes;
}

bool orr_memory_require(size_t bytes, const char *purpose, GError **error) {
    return orr_memory_has_room(bytes) ||
           orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE,
                         "there is not enough memory %s: that takes %zu MB more", purpose, bytes / 1000000);
}

/* Blocks that lie within one stretch of addresses are let through, so that small ones are asked about in
 * proportion. Other threads may be about to fill as much. */
bool orr_memory_can_fill(const void *block, size_t bytes) {
    uintptr_t start = (uintptr_t)block;
    return block && (start / STRETCH == (start + bytes) / STRETCH ||
                     orr_memory_has_room(2 * bytes + 16 * (size_t)STRETCH));
}
