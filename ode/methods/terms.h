/* The sizes and the order of what a step works on, whether that is one run or a vector of them. */
#pragma once

enum { ORR_CURVE_TERMS = 8, ORR_CUBIC_TERMS = 4, ORR_MOST_STAGES = 16 };

/* The statistics of a path. SQUARES is the integral of the squared deviation from the mean. */
enum {
    ORR_PATH_TIME,
    ORR_PATH_MEAN,
    ORR_PATH_SQUARES,
    ORR_PATH_MIN,
    ORR_PATH_MAX,
    ORR_PATH_PIECES,
    ORR_PATH_FIGURES
};

/* Estrin's scheme. The constant comes last, so that rounding does not make a slow drift waver. The cubic has
 * the bits of the whole curve whose other terms are 0. */
#define ORR_CUBIC_AT(c, s) ((c)[0] + ((c)[1] + (c)[2] * (s) + (c)[3] * ((s) * (s))) * (s))
#define ORR_CURVE_AT(c, s)                                                                                   \
    ((c)[0] + ((c)[1] + (c)[2] * (s) + ((c)[3] + (c)[4] * (s)) * ((s) * (s)) +                               \
               ((c)[5] + (c)[6] * (s) + (c)[7] * ((s) * (s))) * ((s) * (s) * ((s) * (s)))) *                 \
                  (s))

/* Nothing is integrated past this time. */
#define ORR_END_OF_TIME 1e30
/* Of a value or a rate. They leave room for a step's arithmetic. */
#define ORR_LARGEST 1e280
#define ORR_SMALLEST 1e-280
/* What is left of a decay when its tolerance is soon to be no longer relative. */
#define ORR_DUST 1e-260
/* Of the greatest size that a variable has had, and in relative tolerances: what counts as nothing beside it.
 */
#define ORR_SHARE_OF_PEAK 0.01

/* The most pieces in which an equation that stays rough is traced over one step of a variable. */
enum { ORR_GRAINS = 256 };
/* How far a phase may move in one step. */
enum { ORR_WIDEST_SWEEP = 8 };
