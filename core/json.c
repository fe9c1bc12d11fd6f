#include <orrery/json.h>

static void append_quoted(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    g_string_append_c(out, '"');
    for (const char *c = valid ? valid : text; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == '<')
            g_string_append_printf(out, "\\u%04x", *c);
        else
            g_string_append_c(*c == '"' || *c == '\\' ? g_string_append_c(out, '\\') : out, *c);
    }
    g_string_append_c(out, '"');
}

static bool is_empty_so_far(const orr_json *json) {
    char last = json->text->str[json->text->len - 1];
    return last == '{' || last == '[';
}

static void break_line(orr_json *json) {
    g_string_append_c(json->text, '\n');
    for (unsigned i = 0; i < json->depth; i++)
        g_string_append_c(json->text, ' ');
}

static void begin_value(orr_json *json, const char *key) {
    if (!json->depth)
        return;
    if (!is_empty_so_far(json))
        g_string_append(json->text, key && json->one_line_from ? ", " : ",");
    if (!json->one_line_from)
        break_line(json);
    if (key) {
        append_quoted(json->text, key);
        g_string_append(json->text, ": ");
    }
}

void orr_json_open(orr_json *json, const char *key, char bracket) {
    begin_value(json, key);
    g_string_append_c(json->text, bracket);
    json->depth++;
}

void orr_json_open_row(orr_json *json, const char *key, char bracket) {
    orr_json_open(json, key, bracket);
    if (!json->one_line_from)
        json->one_line_from = json->depth;
}

void orr_json_close(orr_json *json, char bracket) {
    json->depth--;
    if (!json->one_line_from && !is_empty_so_far(json))
        break_line(json);
    if (json->depth < json->one_line_from)
        json->one_line_from = 0;
    g_string_append_c(json->text, bracket);
    if (!json->depth)
        g_string_append_c(json->text, '\n');
}

void orr_json_text(orr_json *json, const char *key, const char *text) {
    begin_value(json, key);
    if (text)
        append_quoted(json->text, text);
    else
        g_string_append(json->text, "null");
}

void orr_json_literal(orr_json *json, const char *key, const char *literal) {
    begin_value(json, key);
    g_string_append(json->text, literal);
}
