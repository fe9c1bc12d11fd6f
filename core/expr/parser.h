/* What the files of the parser share. */
#pragma once

#include "core/expr/parse.h"

/* How the word that starts at some byte is read, once hyphens are sorted from minus signs. */
typedef struct {
    const char *end;   /* NULL if no reading of it is known */
    const char *rival; /* the end of a second reading that is as good */
    bool scanned, number;
    bool complete; /* what follows it, up to the next space or operator, can be read too */
} orr_name_scan;

typedef struct {
    const orr_expr_scope *scope;
    orr_ir *ir;
    const char *text;
    const char *at; /* NULL after a slip in the grammar, which ends the parse */
    orr_place place;
    GError **error;
    orr_name_scan *readings; /* one for each byte */
    orr_ref guard;         /* where the part being parsed is evaluated */
    unsigned depth;
    bool failed;
} orr_parser;

/* Adds a problem at a byte of the text; parsing goes on. Returns ORR_NO_REF. */
orr_ref orr_parser_complain(orr_parser *parser, const char *at, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Parses a whole expression and the character that closes it. */
orr_ref orr_parser_enclosed(orr_parser *parser, char closer);

/* words.c */

bool orr_is_name_byte(char byte);
/* Parses the number, duration or name at `parser->at`. For a call it only gives the name, in `callee`. */
orr_ref orr_parser_word(orr_parser *parser, char **callee);
/* Parses the name from `parser->at` to `end`, and its indices. `names` resolves it. */
orr_ref orr_parser_name(orr_parser *parser, const char *end, const orr_expr_scope *names, const char *noun);

/* functions.c */

bool orr_parser_can_call(const orr_parser *parser, const char *name);
/* The condition under which a call evaluates its argument at `position`, given its first. */
orr_ref orr_parser_argument_guard(orr_parser *parser, const char *name, orr_ref first, unsigned position);
/* Each of these takes the call that starts at `at`. */
orr_ref orr_parser_call(orr_parser *parser, const char *at, const char *name, const orr_ref *args,
                        unsigned count);
/* Whether the function's argument is the name of a table. */
bool orr_takes_table(const char *name);
orr_ref orr_parser_table_call(orr_parser *parser, const char *at, const char *name, const char *table_name);
