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

/* The files of a version of control groups. The count is of what the group's processes hold, and unlike its
 * usage leaves out the cache of files, which gives way. */
typedef struct {
    const char *folder, *limit, *count;
} cgroup_version;

/* A container may see its own group as the root, and none of those that `path` names. */
static double room_in_groups(const cgroup_version *version, const char *mount, char *path, double resident) {
    double least = INFINITY;
    for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
        *end = '\0';
        g_autofree char *limit = g_build_filename(mount, version->folder, path, version->limit, NULL);
        g_autofree char *counts = g_build_filename(mount, version->folder, path, "memory.stat", NULL);
        double most = number_in(limit, ""), held = isfinite(most) ? number_in(counts, version->count) : 0;
        least = fmin(least, most - (isfinite(held) ? fmax(held, resident) : resident));
    }
    return least;
}

double orr_cgroup_room(const char *membership, const char *mount, double resident) {
    static const cgroup_version first = {"memory", "memory.limit_in_bytes", "total_rss "},
                                second = {"", "memory.max", "anon "};
    g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
    double least = INFINITY;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* a number, controllers and a path */
        if (g_strv_length(fields) == 3 && (!*fields[1] || strstr(fields[1], "memory")))
            least = fmin(least, room_in_groups(*fields[1] ? &first : &second, mount, fields[2], resident));
    }
    return least;
}

/* What is left of the machine's memory, of its control groups', and of the program's own. */
static double room(double resident) {
    g_autofree char *membership = NULL;
    g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL);
    double machine = kilobytes_in("/proc/meminfo", "MemAvailable:");
    return fmin(fmin(machine, orr_cgroup_room(membership ?: "0::/", "/sys/fs/cgroup", resident)),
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
