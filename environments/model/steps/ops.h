/* The instruction set of compiled steps. OP(NAME, name) gives the opcode ORR_DO_NAME, which the function
 * orr_do_name() in runtime/steps/ carries out. */
#pragma once

// clang-format off
#define ORR_STEP_OPS(OP) \
    OP(SET_LOCALS, set_locals) OP(SET_ANY, set_any) OP(SET_REMAINING, set_remaining) \
    OP(TALLY, tally) OP(RAMP, ramp) OP(LOG, log) OP(RECORD, record) \
    OP(READ_GOAL, read_goal) OP(READ_ARRIVAL, read_arrival) \
    OP(SPAWN, spawn) OP(READ_SPAWNED, read_spawned) OP(INTERRUPT, interrupt) \
    OP(SUSPEND, suspend) OP(RESUME, resume) OP(KILL, kill) \
    OP(JOIN, join) \
    OP(IF, if) OP(LOOP, loop) OP(WHILE, while) \
    OP(START_COUNT, start_count) OP(REPEAT, repeat) OP(EXIT, exit) \
    OP(STOP, stop) \
    OP(REQUEST_ONE, request_one) OP(REQUEST_UNITS, request_units) \
    OP(REQUEST_ALL, request_all) OP(REQUEST_ANY, request_any) \
    OP(READ_POSITION, read_position) OP(READ_UNIT, read_unit) OP(RELEASE_ONE, release_one) \
    OP(RELEASE_HELD, release_held) OP(SET_CAPACITY, set_capacity) OP(PASS, pass) \
    OP(ANSWER_RANK, answer_rank) \
    OP(PUT_VALUE, put_value) OP(PUT_ITEM, put_item) OP(GET_VALUE, get_value) \
    OP(GET_ITEM, get_item) OP(ANSWER_FILTER, answer_filter) OP(FILL, fill) \
    OP(DRAIN, drain) \
    OP(WAIT_DELAY, wait_delay) OP(WAIT_EXPONENTIAL, wait_exponential) OP(WAIT_TILL, wait_till) \
    OP(WAIT_EVENT, wait_event) OP(READ_VALUE, read_value) OP(WAIT_UNTIL, wait_until) \
    OP(WAIT_WORK, wait_work) OP(SIGNAL, signal) OP(HOST, host) \
    OP(VISIT, visit) OP(READ_PARTNER, read_partner) OP(TEST_OUTCOME, test_outcome) \
    OP(ENTER_HANDLER, enter_handler)
// clang-format on

#define ORR_STEP_OPCODE(NAME, name) ORR_DO_##NAME,
typedef enum { ORR_STEP_OPS(ORR_STEP_OPCODE) } orr_step_op;
