#include "ode/methods/gsl_errors.h"

#include <gsl/gsl_errno.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned catchers;
static gsl_error_handler_t *hosts_handler;
static _Thread_local bool is_claimed, has_failed;

static void handle(const char *reason, const char *file, int line, int number) {
    if (is_claimed) {
        has_failed = true;
        return;
    }
    pthread_mutex_lock(&lock);
    gsl_error_handler_t *handler = hosts_handler;
    if (!handler)
        gsl_set_error_handler(NULL);
    pthread_mutex_unlock(&lock);
    (handler ?: gsl_error)(reason, file, line, number);
}

bool orr_gsl_errors_claim(bool claimed) {
    bool before = is_claimed;
    is_claimed = claimed;
    return before;
}

void orr_gsl_errors_catch(void) {
    pthread_mutex_lock(&lock);
    gsl_error_handler_t *found = gsl_set_error_handler(handle);
    hosts_handler = found == handle ? hosts_handler : found;
    catchers++;
    pthread_mutex_unlock(&lock);
    is_claimed = true;
    has_failed = false;
}

bool orr_gsl_errors_release(void) {
    is_claimed = false;
    pthread_mutex_lock(&lock);
    if (!--catchers) {
        gsl_error_handler_t *found = gsl_set_error_handler(hosts_handler);
        if (found != handle) /* the host has chosen another meanwhile */
            gsl_set_error_handler(found);
    }
    pthread_mutex_unlock(&lock);
    return has_failed;
}
