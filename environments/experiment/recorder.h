/* A worker's output: each lane's rows, records, traces and outcome, formatted and packed into messages in run
 * order.
 */
#pragma once

#include "environments/experiment/outcome.h"
#include "environments/experiment/thread_pool.h"

typedef struct orr_recorder orr_recorder;

typedef struct {
    orr_recorder *recorder;
    orr_outcome outcome;
    orr_numbers *rows; /* The rows that wait to be packed are kept by table, as in orr_entry_head. */
    orr_array entries;
    bool sent;  /* some of its entries have gone ahead */
    bool muted; /* its traces are dropped */
} orr_recorded_run;

struct orr_recorder {
    orr_thread_pool *pool;
    orr_worker *worker;
    ORR_ARRAY(orr_recorded_run) tracks; /* one for each lane */
    orr_message_header batch; /* This is the header for the runs that are complete and not yet sent. */
    orr_array entries;
    GString *text;
    bool speaks;     /* The output goes to the sink, as that of pilot runs does not. */
    bool continues;  /* The sink has the earlier traces of the job's runs. */
    double progress; /* not yet reported */
};

/* Prepares for the runs of a job. */
void orr_recorder_begin(orr_recorder *recorder, const orr_message_header *job);
/* These two are callbacks for orr_team_options, with the recorder as their data. */
void orr_recorder_row(void *data, uint32_t lane, double time, const double *values);
void orr_recorder_starting(void *data, uint32_t lane, orr_env *root);
/* Stops the rows and the traces of a team at rest, where the sink has had enough of them. */
void orr_recorder_relieve(const orr_recorder *recorder, orr_team *team);
/* Completes the job's next run with its lane's outcome. */
void orr_recorder_complete(orr_recorder *recorder, uint32_t lane);
/* Sends a message with the progress so far, taking `body` unless it is NULL. */
void orr_recorder_send(orr_recorder *recorder, orr_message_header header, orr_array *body);
/* Sends what is complete, and passes over `skipped` more runs. */
void orr_recorder_flush(orr_recorder *recorder, uint64_t skipped);
void orr_recorder_clear(orr_recorder *recorder);
