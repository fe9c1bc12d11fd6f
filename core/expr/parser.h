/* What the files that read text into a tree share. */
#pragma once

#include "core/expr/tree.h"

/* How the word that starts at some byte is read, once hyphens are sorted from minus signs. */
typedef struct {
    const char *end;   /* NULL if no reading of it is known */
    const char *rival; /* the end of a second reading that is as good */
    bool scanned, number;
    bool complete; /* what follows it, up to the next space or operator, can be read too */
} orr_name_scan;

typedef struct {
    const orr_expr_scope *scope;
    orr_expr *expr;
    const char *at;          /* NULL after a slip in the grammar, which ends the parse */
    orr_name_scan *readings; /* one for each byte */
    unsigned depth;
} orr_parser;

/* Adds a problem at a byte of the text; parsing goes on. Returns a broken term. */
orr_term *orr_parser_complain(orr_parser *parser, const char *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
orr_term *orr_parser_term(orr_parser *parser, orr_term_kind kind, const char *at);
/* A term for the name from `parser->at` to `end`, and its subscripts. */
orr_term *orr_parser_name(orr_parser *parser, const char *end);

/* words.c */

/* Parses the number, duration or name at `parser->at`. A call is left at its opening bracket. */
orr_term *orr_parser_word(orr_parser *parser);
