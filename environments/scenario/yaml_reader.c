#include "yaml_reader.h"

#include "tree.h"
#include <string.h>
#include <yaml.h>

enum {
    LOOKAHEAD = 128, /* This many events are searched for the end of a split call. */
};

typedef struct {
    yaml_parser_t parser;
    const char *bytes, *file;
    GError **error;
    GQueue ahead;        /* These yaml_event_t are parsed but not yet used. */
    GHashTable *anchors; /* It maps names to orr_spec nodes. */
    size_t length, nodes, aliased_nodes;
    yaml_event_t last; /* Only its type, style and marks are valid. */
    bool failed;
} reader;

static void free_event(yaml_event_t *event) {
    yaml_event_delete(event);
    g_free(event);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(yaml_event_t, free_event)

static orr_place place_of(const reader *self, yaml_mark_t mark) {
    return (orr_place){self->file, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static void *fail(reader *self, orr_error_code code, orr_place place, const char *text) {
    if (!self->failed)
        orr_error_add(self->error, code, place, "%s", text);
    self->failed = true;
    return NULL;
}

/* libyaml's complaints in a user's words. Some show only after the place that is at fault. */
static const struct {
    const char *problem, *text;
    bool shows_later;
} slips[] = {
    {"UTF-8", "this is not UTF-8 text; save the file as UTF-8"},
    {"expected ','", "this bracket is not closed; close it, or quote text in it that has [ ] { } or ': '",
     true},
    {"end of stream", "this quote is not closed", true},
    {"expected ':'", "a colon is missing; write 'key: value', with a space after the colon", true},
    {"cannot start any token", "indent with spaces, not tabs, and quote text that starts with % @ or `"},
    {"tab character", "indent with spaces, not tabs"},
    {"mapping values",
     "a key cannot start here; give it a line of its own, or quote text that has ': ' in it"},
    {"expected key",
     "expected a key; check the indentation, the quotes, and that each item starts with '- '"},
    {"expected '-'", "expected another item of the list; check the indentation, and start it with '- '"},
};

/* Text that swallowed the start of the line where the parser gave up is the likelier culprit. */
static bool blame_run_on(const reader *self, yaml_mark_t *mark, GString *text) {
    const yaml_event_t *last = &self->last;
    if (last->type != YAML_SCALAR_EVENT || last->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE ||
        last->start_mark.line == mark->line || last->end_mark.line != mark->line)
        return false;
    g_string_printf(text, "this runs on into line %zu; %s", mark->line + 1,
                    last->data.scalar.style != YAML_PLAIN_SCALAR_STYLE
                        ? "close its quote"
                        : "check the indentation, and for a missing bracket, comma or ': ' after a key");
    *mark = last->start_mark;
    return true;
}

static void fail_syntax(reader *self) {
    const yaml_parser_t *parser = &self->parser;
    yaml_mark_t mark = parser->problem_mark;
    if (parser->error == YAML_READER_ERROR)
        for (size_t i = 0; i < parser->problem_offset; i++) {
            mark.line += self->bytes[i] == '\n';
            mark.column = self->bytes[i] == '\n' ? 0 : mark.column + ((self->bytes[i] & 0xC0) != 0x80);
        }
    const char *problem = parser->problem ? parser->problem : "out of memory";
    g_autoptr(GString) text = g_string_append(g_string_new("this is not valid YAML: "), problem);
    size_t i = 0;
    while (i < G_N_ELEMENTS(slips) && !strstr(problem, slips[i].problem))
        i++;
    if (i < G_N_ELEMENTS(slips) && (parser->error == YAML_READER_ERROR || !blame_run_on(self, &mark, text))) {
        g_string_assign(text, slips[i].text);
        if (slips[i].shows_later && parser->context_mark.line + 1 < mark.line)
            g_string_append_printf(text, " (noticed on line %zu)", mark.line + 1);
        mark = slips[i].shows_later ? parser->context_mark : mark;
    }
    if (memmem(self->bytes, self->length, "\u00a0", strlen("\u00a0")))
        g_string_append(text, "; the file has no-break spaces, which YAML does not take for spaces");
    fail(self, ORR_ERROR_SCENARIO, place_of(self, mark), text->str);
}

/* After a failure, every event is YAML_NO_EVENT. */
static yaml_event_t *peek(reader *self, unsigned distance) {
    while (self->ahead.length <= distance) {
        yaml_event_t *event = g_new0(yaml_event_t, 1);
        if (!self->failed && !yaml_parser_parse(&self->parser, event))
            fail_syntax(self);
        self->last = *event;
        g_queue_push_tail(&self->ahead, event);
    }
    return g_queue_peek_nth(&self->ahead, distance);
}

static bool skip(reader *self, yaml_event_type_t type) {
    if (peek(self, 0)->type != type)
        return false;
    free_event(g_queue_pop_head(&self->ahead));
    return true;
}

static const char *plain_text(const yaml_event_t *event) {
    bool plain = event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    return plain ? (const char *)event->data.scalar.value : NULL;
}

static int open_brackets(const char *text) {
    int open = 0;
    for (; *text; text++)
        open += (*text == '(') - (*text == ')');
    return open;
}

/* Inside braces, `f(a, b)` reads as "f(a" and then "b)". Joins such pieces to `text` and drops their events.
 */
static bool rejoin_call(reader *self, GString *text) {
    size_t length = text->len;
    int open = open_brackets(text->str);
    unsigned end = 0;
    for (; open > 0 && end < LOOKAHEAD; end++) {
        const char *piece = plain_text(peek(self, end));
        if (!piece && peek(self, end)->type != YAML_MAPPING_END_EVENT)
            break;
        if (piece && *piece) {
            g_string_append_printf(text, ", %s", piece);
            open += open_brackets(piece);
        }
    }
    if (open > 0 || !end) {
        g_string_truncate(text, length);
        return false;
    }
    /* A piece that was a key has an empty value, which is skipped. */
    end += g_strcmp0(plain_text(peek(self, end)), "") == 0;
    while (end--)
        if (plain_text(peek(self, end)))
            free_event(g_queue_pop_nth(&self->ahead, end));
    return true;
}

/* The core schema's spellings of nothing, truth and infinity, as ours. */
static const char *respell(const char *plain) {
    static const char *const spellings[][2] = {
        {"~", ""},       {"null", ""},     {"true", "true"},  {"false", "false"},
        {".inf", "inf"}, {"+.inf", "inf"}, {"-.inf", "-inf"}, {".nan", "nan"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_ascii_strcasecmp(plain, spellings[i][0]) == 0)
            return spellings[i][1];
    return plain;
}

static orr_spec *read_text(reader *self, const yaml_event_t *event, bool in_flow, orr_place *place) {
    g_autoptr(GString) text = g_string_new((const char *)event->data.scalar.value);
    if (text->len != event->data.scalar.length)
        return fail(self, ORR_ERROR_SCENARIO, *place, "text cannot hold a NUL character");
    /* YAML takes the ! of `! done` for a tag, and would leave just `done`. */
    if (event->data.scalar.tag && *event->data.scalar.tag == '!')
        return fail(self, ORR_ERROR_SCENARIO, *place,
                    "a value cannot start with '!'; write 'not', or quote it");
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && ((!text->len && plain_text(event) && g_strcmp0(tag, YAML_NULL_TAG) != 0) ||
                g_str_has_suffix(tag, ":binary")))
        return fail(self, ORR_ERROR_SCENARIO, *place,
                    "YAML takes this for a tag, not a value; remove it, or quote it");
    if (!plain_text(event)) {
        /* Past the quote, or the `>` or `>-` and its line end, so that columns in an expression line up. */
        bool is_block = event->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE;
        place->column += is_block ? 2 + !g_str_has_suffix(text->str, "\n") : 1;
        return orr_spec_new_text(text->str);
    }
    if (in_flow && rejoin_call(self, text))
        orr_error_add(self->error, ORR_ERROR_SCENARIO, *place,
                      "YAML split this at its comma; put quotes around it: \"%s\"", text->str);
    return orr_spec_new_text(respell(text->str));
}

static orr_spec *read_node(reader *self, unsigned depth, bool in_flow);

static orr_spec *read_list(reader *self, unsigned depth, bool in_flow) {
    orr_spec *list = orr_spec_new_list();
    while (!self->failed && !skip(self, YAML_SEQUENCE_END_EVENT))
        orr_spec_put(list, NULL, read_node(self, depth + 1, in_flow));
    return list;
}

/* `<<: *anchor`: the map's own keys win, and then earlier anchors. */
static void apply_merge_key(reader *self, orr_spec *map) {
    g_autoptr(orr_spec) sources = orr_spec_take(map, "<<");
    ORR_TREE_EACH(source, sources) {
        if (!orr_tree_is(source, ORR_SPEC_MAP)) {
            ORR_FAIL(self->error, source, "'<<' merges a map, or a list of maps");
            continue;
        }
        ORR_SPEC_EACH(entry, source)
            if (!orr_spec_get(map, orr_spec_key(entry)))
                orr_tree_put_copy(map, orr_spec_key(entry), entry);
    }
}

static void read_entry(reader *self, orr_spec *map, unsigned depth, bool in_flow) {
    /* As keys, `null` and `True` are names. */
    g_autofree char *word = g_strdup(plain_text(peek(self, 0)));
    g_autoptr(orr_spec) key = read_node(self, depth, false);
    g_autoptr(orr_spec) value = read_node(self, depth, in_flow);
    if (!value)
        return;
    const char *name = word ? word : orr_spec_text(key);
    const orr_spec *first = orr_spec_get(map, name);
    if (!name || !*name) {
        ORR_FAIL(self->error, key, "a key must be a name");
    } else if (first) {
        ORR_FAIL(self->error, key, "'%s' is given twice, first on line %u; merge the two, or remove one",
                 name, orr_spec_key_place(first).line);
    } else {
        orr_spec_locate(value, orr_spec_place(value), orr_spec_place(key));
        orr_spec_put(map, name, g_steal_pointer(&value));
    }
}

static orr_spec *read_map(reader *self, unsigned depth, bool in_flow) {
    orr_spec *map = orr_spec_new();
    while (!self->failed && !skip(self, YAML_MAPPING_END_EVENT))
        read_entry(self, map, depth + 1, in_flow);
    apply_merge_key(self, map);
    return map;
}

static unsigned height(const orr_spec *node) {
    unsigned below = 0;
    ORR_SPEC_EACH(child, node) {
        unsigned levels = height(child) + 1;
        below = MAX(below, levels);
    }
    return below;
}

static orr_spec *copy_anchored(reader *self, const orr_spec *node, unsigned depth, orr_place place) {
    if (!node)
        return fail(self, ORR_ERROR_SCENARIO, place,
                    "no anchor of this name comes before; quote a leading *");
    self->failed |=
        !orr_tree_grow(&self->aliased_nodes, orr_tree_weight(node), ORR_READ_COPIES, place, self->error);
    if (self->failed || self->aliased_nodes > ORR_MAX_ALIASED_NODES || depth + height(node) > ORR_MAX_NESTING)
        return fail(self, ORR_ERROR_LIMIT, place, "aliases expand past the limit; use templates and count");
    return orr_spec_copy(node);
}

static orr_spec *read_node(reader *self, unsigned depth, bool in_flow) {
    peek(self, 0);
    g_autoptr(yaml_event_t) event = g_queue_pop_head(&self->ahead);
    orr_place place = place_of(self, event->start_mark);
    self->failed |= !orr_tree_grow(&self->nodes, 1, ORR_READ_COPIES, place, self->error);
    if (self->failed || depth > ORR_MAX_NESTING || self->nodes > ORR_MAX_SPEC_NODES)
        return fail(self, ORR_ERROR_LIMIT, place, "the scenario is past the limit on nesting or size");
    g_autoptr(orr_spec) node = NULL;
    const yaml_char_t *anchor = NULL;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return copy_anchored(self, g_hash_table_lookup(self->anchors, event->data.alias.anchor), depth,
                             place);
    case YAML_SCALAR_EVENT:
        node = read_text(self, event, in_flow, &place);
        anchor = event->data.scalar.anchor;
        break;
    case YAML_SEQUENCE_START_EVENT:
        node = read_list(self, depth, event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
        anchor = event->data.sequence_start.anchor;
        break;
    case YAML_MAPPING_START_EVENT:
        node = read_map(self, depth, event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
        anchor = event->data.mapping_start.anchor;
        break;
    default:
        return fail(self, ORR_ERROR_SCENARIO, place, "a value is missing here");
    }
    orr_spec_locate(node, place, ORR_NOWHERE);
    if (anchor && !self->failed)
        g_hash_table_insert(self->anchors, g_strdup((const char *)anchor),
                            copy_anchored(self, node, depth, place));
    return self->failed ? NULL : g_steal_pointer(&node);
}

static orr_spec *read_document(reader *self) {
    skip(self, YAML_STREAM_START_EVENT);
    if (!skip(self, YAML_DOCUMENT_START_EVENT))
        return fail(self, ORR_ERROR_SCENARIO, (orr_place){self->file, 1, 1}, "the file is empty");
    g_autoptr(orr_spec) root = read_node(self, 0, false);
    skip(self, YAML_DOCUMENT_END_EVENT);
    while (skip(self, YAML_DOCUMENT_START_EVENT) && g_strcmp0(plain_text(peek(self, 0)), "") == 0) {
        skip(self, YAML_SCALAR_EVENT); /* A trailing --- starts an empty document. */
        skip(self, YAML_DOCUMENT_END_EVENT);
    }
    if (!skip(self, YAML_STREAM_END_EVENT))
        return fail(self, ORR_ERROR_SCENARIO, place_of(self, peek(self, 0)->start_mark),
                    "a file holds one scenario; remove the --- before this");
    return self->failed ? NULL : g_steal_pointer(&root);
}

/* Rewrites what libyaml refuses though it is valid: tabs on a line that is blank or a comment, or before
 * JSON, and JSON's escape of one character as a surrogate pair. */
static GString *adapt(const char *bytes, size_t length) {
    GString *text = g_string_sized_new(length);
    int done = length >= 3 && memcmp(bytes, "\ufeff", 3) == 0 ? 3 : 0;
    size_t first = (size_t)done;
    while (first < length && g_ascii_isspace(bytes[first]))
        first++;
    bool is_json = first < length && bytes[first] == '{';
    for (; is_json && (size_t)done < first; done++)
        g_string_append_c(text, bytes[done] == '\t' ? ' ' : bytes[done]);
    g_autoptr(GRegex) pattern = g_regex_new(
        is_json ? "\\\\\\\\(*SKIP)(*FAIL)|\\\\u(d[89ab][[:xdigit:]]{2})\\\\u(d[c-f][[:xdigit:]]{2})"
                : "^ *\\t[ \\t]*+(?=#|$)",
        G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gssize searched = memchr(bytes, 0, length) ? 0 : (gssize)length; /* UTF-16 is left alone */
    for (g_regex_match_full(pattern, bytes, searched, MIN(done, (int)searched), 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0, from = done;
        g_match_info_fetch_pos(match, 0, &start, &done);
        g_string_append_len(text, bytes + from, start - from);
        if (is_json) {
            g_autofree char *high = g_match_info_fetch(match, 1), *low = g_match_info_fetch(match, 2);
            g_string_append_printf(
                text, "\\U%08lx",
                0x10000 + ((strtoul(high, NULL, 16) & 0x3FF) << 10 | (strtoul(low, NULL, 16) & 0x3FF)));
        }
    }
    return g_string_append_len(text, bytes + done, (gssize)length - done);
}

orr_spec *orr_yaml_read(const char *bytes, size_t length, const char *name, GError **error) {
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)orr_spec_free);
    g_autoptr(GString) text = adapt(bytes, length);
    reader self = {.bytes = text->str,
                   .length = text->len,
                   .file = g_intern_string(name),
                   .error = error,
                   .anchors = anchors};
    if (!yaml_parser_initialize(&self.parser))
        return fail(&self, ORR_ERROR_LIMIT, ORR_NOWHERE, "out of memory");
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)text->str, text->len);
    orr_spec *root = read_document(&self);
    g_queue_clear_full(&self.ahead, (GDestroyNotify)free_event);
    yaml_parser_delete(&self.parser);
    return root;
}
