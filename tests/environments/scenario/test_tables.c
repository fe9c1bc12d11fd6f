#include "helpers.h"

#include <math.h>
#include <orrery/table.h>

typedef struct {
    const char *csv, *options;
} sample;

static void assert_column(const orr_spec *plain, const char *path, const double *wanted, size_t count) {
    size_t found = 0;
    const double *values = orr_spec_numbers(node_at(plain, path), &found);
    ck_assert_uint_eq(found, count);
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq(values[i], wanted[i]);
}

static char *scenario_for(const sample *file) {
    write_file("data.csv", file->csv);
    return g_strdup_printf("tables:\n  t: {file: data.csv, %s}", file->options ? file->options : "");
}

static const sample spellings[] = {
    {"time,flow\n0,1.5\n3600,-2\n86400,1250.25\n"},
    {"0,1.5\n3600,-2\n86400,1250.25"},
    {"\xef\xbb\xbftime;flow\r\n0;1,5\r\n3600;-2\r\n86400;1.250,25\r\n", "x: time, y: flow"},
    {"time\tflow\r0\t1.5\r3600\t\u22122\r86400\t1 250.25\r"},
    {"Plant 7\nExported,2024-01-01\n\n,,\nTIME, Flow (m3/h) "
     "\ns,m3/h\n0,1.5\n\n3600,-2\n86400,1250.25\nTotal,1249.75\n",
     "x: time, y: flow"},
    {"sep=;\n2024\ntime;flow;\n0;1.5;\n3600;-2;\n7200;;\n86400;1250.25;\nEnd of report\n"},
    {"\"time\",\"flow\"\n\"0\",\"1.5\"\n\"3,600\",\"-2\"\n\"86,400\",\"1,250.25\"\n"},
    {"note,flow,t\n\"a;\nb\",1.5,0\nok,-2,1\nok,N/A,2\nok,1.25025E3,24\n", "x: t, y: 2, x_unit: 1h"},
    {"Date;flow\n45352;1,5\n45352,0416666667;-2\n45353;1250,25\n", "dates: serial"},
    {"time,flow,remarks\n1700000000,1.5,\n1700003600,-2,low\n1700086400,1250.25,\n", "dates: unix"},
    {"time,flow,note\n0,1.5,5\" pipe\n3600,-2,\n86400,1250.25,\"last\""},
    {"time,flow\n86400,1250.25\n3600,-2\n0,1.5\n"},
    {"time,flow\n0:00,1.5\n1:00:00,-2\n24:00,1250.25\n"},
    {"time,flow\n2024-01-31,1.5\n2024-01-31T01:00,-2\n2024/02/01 00:00:00.000,1250.25\n"},
    {"time,flow\n2024-03-31T01:30+01:00,1.5\n2024-03-31T03:30+02:00,-2\n20240401T003000Z,1250.25\n"},
    {"time;flow\n01.02.2024 00:00;1,5\n01.02.2024 01:00;-2\n02.02.2024 00:00;1250,25\n"},
    {"time,flow\n1/31/24 12:00 AM,1.5\n1/31/24 1:00 AM,-2\n2/1/24 12:00 AM,1250.25\n"},
    {"time,flow\n01/02/2024 00:00,1.5\n01/02/2024 01:00,-2\n02/02/2024 00:00,1250.25\n", "dates: dmy"},
    {"time,flow\n31-Jan-24 00:00,1.5\n\"Wed, January 31st, 2024 1 am\",-2\n1 Feb 2024,1250.25\n"},
    {"date,time,flow\n2024-01-31,00:00,1.5\n2024-01-31,01:00,-2\n2024-02-01,00:00,1250.25\n",
     "x: [date, time], y: flow"},
    {"Time (h),flow\n0,1.5\n1,-2\n24,1250.25\n", "x_unit: 1h"},
    {"Flow (m3/h),head\n0,1.5\n3600,-2\n86400,1250.25\n"},
    {"pH,strokes per min\n0,1.5\n3600,-2\n86400,1250.25\n"},
    {"t,flow\n1700000000000,1.5\n1700003600000,-2\n1700086400000,1250.25\n", "dates: unix_ms"},
    {"t,flow\n1700000000000000000,1.5\n1700003600000000000,-2\n1700086400000000000,1250.25\n",
     "dates: unix_ns"},
    {"date,flow\n202401310000,1.5\n202401310100,-2\n202402010000,1250.25\n", "dates: ymd"},
    {"t,tag,flow\n0,A,1.5\n3600,A,-2\n86400,A,1250.25\n"},
    {"t,T12,T 1.2\n0,7,1.5\n3600,7,-2\n86400,7,1250.25\n", "x: t, y: t1-2"},
    {"t,1,2\n0,7,1.5\n3600,7,-2\n86400,7,1250.25\n", "x: t, y: (2)"},
    {"t,y\n0,3\n3600,-4\n86400,2500.5\n", "per: 2s"},
};

START_TEST(every_spelling_gives_the_clean_result) {
    g_autofree char *text = scenario_for(&spellings[_i]);
    g_autoptr(orr_spec) plain = expanded(text);
    assert_column(plain, "tables/t/x", (double[]){0, 3600, 86400}, 3);
    assert_column(plain, "tables/t/y", (double[]){1.5, -2, 1250.25}, 3);
}

static const struct {
    sample file;
    const char *message;
} mistakes[] = {
    {{"t,y\n01/02/2024,1\n01/03/2024,2\n"}, "data.csv:2:1: '01/02/2024' is ambiguous"},
    {{"t;y\n0;5\n1;1.234\n"}, "data.csv:3:1: '1.234' is ambiguous"},
    {{"t,y\n0,\"1,234\"\n"}, "decimal: \",\""},
    {{"t;y\n0;1.5\n1;2,5\n"}, "cannot read '2,5'"},
    {{"t,y\n0,1,5\n1,2,5\n", "x: t, y: y"}, "more cells than the header"},
    {{"t,y\n0,1\n1,Bad\n"}, "data.csv:3:1: cannot read 'Bad'"},
    {{"t,y\n0,1\nsoon,2\n2,3\n"}, "data.csv:3:1: cannot read 'soon'"},
    {{"t,y\n,1\n2,3\n"}, "data.csv:2:1: cannot read ''"},
    {{"t,y\n#DIV/0!,1\n2,3\n"}, "data.csv:2:1: cannot read '#DIV/0!'"},
    {{"t,y\n0,1\n####,2\n2,3\n"}, "data.csv:3:1: cannot read '####'"},
    {{"t,y\n0,1\n#REF!,2\n"}, "data.csv:3:1: cannot read '#REF!'"},
    {{"t\n#DIV/0!\n2\n"}, "data.csv:2:1: cannot read '#DIV/0!'"},
    {{"t\nabout 1.5\n2\n"}, "data.csv:2:1: cannot read 'about 1.5'"},
    {{"t\n1 kg\n2\n"}, "data.csv:2:1: cannot read '1 kg'"},
    {{"t\n\uff11\uff12\n2\n"}, "data.csv:2:1: cannot read"},
    {{"t\n1\n(2)\n"}, "data.csv:3:1: cannot read '(2)'"},
    {{"t\n1\ninf\n"}, "data.csv:3:1: cannot read 'inf'"},
    {{"t,y\nO.5,1\n2,3\n"}, "data.csv:2:1: cannot read 'O.5'"},
    {{"t,y\n2024-02-28,1\n2024-02-30,2\n"}, "cannot read '2024-02-30'"},
    {{"t,y\n0,1\n2,2\n1,3\n"}, "data.csv:4:1: '1' is out of order"},
    {{"t,a,b\n0,1,2\n"}, "which of 3 columns to read: 't', 'a', 'b'"},
    {{"t,a\n0,1\n", "y: flow"}, "no column 'flow'"},
    {{"t,y\n0,1\n1e300,2\n", "x_unit: 1e300"}, "too large"},
    {{"t,y,note\n0,1,\n1,2,\"5 inch\n2,3,\n", "x: t, y: y"}, "data.csv:3:1: a quote in this row"},
    {{"t,a\n"}, "no rows"},
    {{"t,a\n0,\n1,\n"}, "which of 2 columns"},
    {{"t,a\n0,\n1,\n", "x: t, y: a"}, "has no values"},
    {{"Date,a\n45352.5,1\n"}, "dates: serial"},
    {{"Date,a\n20240131,1\n"}, "dates: ymd"},
    {{"Timestamp,a\n1700000000000,1\n"}, "dates: unix_ms"},
    {{"1700000000,1\n1700003600,2\n"}, "dates: unix"},
    {{"ts,a\n1700000000000000000,1\n"}, "dates: unix_ns"},
    {{"t,a\n2024-01-31 08:00+25:00,1\n2024-01-31 09:00+25:00,1\n"}, "cannot read '2024-01-31 08:00+25:00'"},
    {{"Time (h),a\n0,1\n"}, "'Time (h)' names a unit of time"},
    {{"time_min,a\n0,1\n"}, "x_unit"},
    {{"t/h,a\n0,1\n"}, "x_unit"},
    {{"ElapsedDays,a\n0,1\n"}, "x_unit"},
    {{"Hour of day,a\n0,1\n"}, "x_unit"},
    {{"time,a\nms,bar\n0,1\n"}, "x_unit"},
    {{"time,a\nmin,bar\n0,1\n", "x: time, y: a"}, "'time min' names a unit"},
    {{"t,tag,y\n0,A,1\n5,B,100\n10,A,2\n"}, "data.csv:3:1: the column 'tag' has both 'A' and 'B'"},
    {{"t,meter,y\n0,7,1\n0,8,100\n", "x: t, y: y"}, "data.csv:3:1: '0' is repeated from line 2"},
    {{"job,op,minutes\ngear,1,10\ngear,2,5\naxle,1,7\n", "x: op, y: minutes"}, "'1' is repeated from line 2"},
    {{"t,y\n0,1\n0,2\n0,3\n"}, "data.csv:4:1: '0' is repeated"},
    {{"t,y\n2024-10-27 02:00,1\n2024-10-27 02:00,2\n"}, "offset from UTC"},
    {{"t,T12\n0,1\n", "x: t, y: T1.2"}, "no column 'T1.2'"},
    {{"t,Na\n0,1\n", "x: t, y: Na+"}, "no column 'Na+'"},
    {{"t,1,2\n0,7,8\n", "x: t, y: 2"}, "both a position and a title"},
    {{"t,y,note\n0,1,\"big\" one\n1,50,x\n2,70,\"ok\"\n", "x: t, y: y"}, "data.csv:2:1: a quote in this row"},
    {{"t,a,b,y,z\n0,\"big\" one,\"x\",1,2\n", "x: t, y: y"}, "data.csv:2:1: a quote in this row"},
    {{"t,y,note\n0,1,ok\n1,2,\"\n2,3,\"\n3,4,\n", "x: t, y: y"}, "data.csv:3:1: a quote in this row"},
    {{"t\ty\n0\t1.200\n1\t1.125\n"}, "'1.200' is ambiguous"},
    {{"y\n1.200\n950\n"}, "'1.200' is ambiguous"},
    {{"t;y\n0;1,200\n1;950\n"}, "'1,200' is ambiguous"},
    {{"t,y\n0,1\n", "per: 0"}, "'per' must be above 0"},
    {{""}, "no rows"},
    {{"t,y\n0,1\n", "decimal: comma"}, "'decimal' cannot be"},
};

START_TEST(doubts_and_mistakes_are_named) {
    g_autofree char *text = scenario_for(&mistakes[_i].file);
    assert_refused(&(refusal){text, mistakes[_i].message});
}

START_TEST(a_nul_does_not_end_the_file_early) {
    static const char text[] = "t,y\n0,1\n\0\n2,3\n";
    ck_assert(g_file_set_contents("data.csv", text, sizeof text - 1, NULL));
    assert_refused(&(refusal){"tables: {t: data.csv}", "data.csv:3:1: cannot read"});
}

START_TEST(one_column_may_end_in_delimiters) {
    g_autofree char *text = scenario_for(&(sample){"Line 7,\narrived,\n2.5,\n1,\nTotal 3.5,\n"});
    g_autoptr(orr_spec) plain = expanded(text);
    assert_column(plain, "tables/t/x", (double[]){1, 2.5}, 2);
}

START_TEST(an_option_settles_the_decimal_mark) {
    g_autofree char *text = scenario_for(&(sample){"t;y\n0;1.234\n", "decimal: ','"});
    g_autoptr(orr_spec) plain = expanded(text);
    assert_column(plain, "tables/t/y", (double[]){1234}, 1);
}

START_TEST(two_rows_with_one_x_are_a_jump) {
    g_autofree char *text = scenario_for(&(sample){"t,y\n0,1.125\n5,1.125\n5,3\n"});
    g_autoptr(orr_spec) plain = expanded(text);
    assert_column(plain, "tables/t/y", (double[]){1.125, 1.125, 3}, 3);
}

static const struct {
    const char *table, *csv;
    bool is_clear;
} rates[] = {
    {"rows: [[0, 12], [4, 20]]", .is_clear = true},
    {"rows: [[0, 12], [4, 20]], x_unit: 1h, per: 1h", .is_clear = true},
    {"rows: [[0, 0], [4h, 20 / 1h], [5h, 2 * hourly]]", .is_clear = true},
    {"file: data.csv", "t,y\n0,1\n", true},
    {"file: data.csv, per: 1h", "t,y\n08:00,1\n", true},
    {"rows: [[0, 12], [4, 20]], x_unit: 1h"},
    {"rows: [[0, 12 / 1h], [4h, 20]]"},
    {"x: [0, 4h], y: [bare, 2 * bare]"},
    {"file: data.csv, x_unit: 1h", "t,y\n0,1\n"},
    {"file: data.csv", "t,y\n08:00,1\n"},
    {"file: data.csv", "t,y\n2024-01-31,1\n"},
    {"file: data.csv", "t,calls/h\n0,1\n"},
};

START_TEST(an_arrival_rate_needs_a_clear_unit) {
    write_file("data.csv", rates[_i].csv ?: "");
    g_autofree char *text = g_strdup_printf("parameters: {hourly: 3 / 1h, bare: 1e1}\ntables: {t: {%s}}\n"
                                            "processes: {p: {steps: [wait: arrivals(t)]}}",
                                            rates[_i].table);
    g_autoptr(GError) error = NULL;
    orr_model_unref(orr_model_parse(text, &error));
    if (rates[_i].is_clear)
        assert_no_error(error);
    else
        assert_error_says(error, "give the table per: 1h");
}

START_TEST(one_column_is_a_list_of_arrivals) {
    write_file("data.csv", "arrived\n2,5\n-1\n0,5\n");
    g_autoptr(orr_spec) plain = expanded("tables: {t: data.csv}");
    assert_column(plain, "tables/t/x", (double[]){-1, 0.5, 2.5}, 3);
}

START_TEST(dated_tables_share_one_clock) {
    write_file("a.csv", "t,y\n2024-01-02,1\n");
    write_file("b.csv", "t,y\n2024-01-01 12:00,\n2024-01-01 13:00,1\n");
    g_autoptr(orr_spec) plain = expanded("tables: {a: a.csv, b: b.csv}");
    assert_column(plain, "tables/a/x", (double[]){43200}, 1);
    assert_column(plain, "tables/b/x", (double[]){3600}, 1);
    g_autoptr(orr_spec) dated = expanded("tables: {a: a.csv}\noutput: {start: 1 Jan 2024}");
    assert_column(dated, "tables/a/x", (double[]){86400}, 1);
    assert_text_at(dated, "output/start", "2024-01-01T00:00:00");
}

START_TEST(tables_can_be_written_out) {
    g_autoptr(orr_spec) plain = expanded(
        "parameters: {top: 4}\ntables: {a: {rows: [[0, 1], [1h, top]]}, b: {x: [1, 2], x_unit: 1min}}");
    assert_column(plain, "tables/a/x", (double[]){0, 3600}, 2);
    assert_column(plain, "tables/a/y", (double[]){1, 4}, 2);
    assert_column(plain, "tables/b/x", (double[]){60, 120}, 2);
    assert_refused(&(refusal){"tables: {a: {x: [1, 2], y: [1]}}", "as many values"});
}

static orr_model *model_for(const sample *file, GError **error) {
    g_autofree char *tables = scenario_for(file);
    g_autofree char *text =
        g_strconcat("sets: {job: [gear, shaft], station: [lathe, drill]}\n", tables, NULL);
    return orr_model_parse(text, error);
}

static double look_up(orr_model *model, const char *name, const double *inputs, size_t count,
                      GError **error) {
    g_autoptr(orr_lookup) lookup = orr_lookup_new(model, name, error);
    return lookup ? orr_lookup_value(lookup, inputs, count, error) : NAN;
}

static const char *const routings[] = {
    "job,op,station,minutes\ngear,1,lathe,10\ngear,2,drill,5.5\nshaft,1,drill,1250\nTotal,4,,1265.5\n",
    "\xef\xbb\xbfJob;OP;Station;Minutes "
    "(min)\r\nSHAFT;1;Drill;1.250\r\nGear;2;DRILL;5,5\r\nGear;1;Lathe;10\r\n",
    "Job\n\n,,,,\n,job,op,station,minutes,note\n,,,,min,\n,gear,1,lathe,10,${slow}\n\n# checked\n"
    ",job,op,station,minutes,note\n,gear,2,drill,5.5,\n,shaft,1,drill,\"1,250\",ok\n,Total,,,1265.5\nEnd\n",
    "minutes\tstation\top\tjob\r10s\tlathe\t1\tgear\r5.5 s\tdrill\t2.0\tgear\r20min 50s\tdrill\t1\tshaft",
};

START_TEST(every_spelling_of_a_routing_gives_the_clean_result) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = model_for(&(sample){routings[_i], "key: [job, op]"}, &error);
    assert_no_error(error);
    const double rows[][4] = {{0, 1, 0, 10}, {0, 2, 1, 5.5}, {1, 1, 1, 1250}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        ck_assert_double_eq(look_up(model, "t.has", rows[i], 2, &error), 1);
        ck_assert_double_eq(look_up(model, "t.station", rows[i], 2, &error), rows[i][2]);
        ck_assert_double_eq(look_up(model, "t.minutes", rows[i], 2, &error), rows[i][3]);
    }
    ck_assert_double_eq(look_up(model, "t.has", (double[]){1, 2}, 2, &error), 0);
    assert_no_error(error);
    ck_assert_double_nan(look_up(model, "t.minutes", (double[]){1, 2}, 2, &error));
    assert_error_says(error, "= shaft, ");
}

static const struct {
    sample file;
    const char *message;
} keyed_mistakes[] = {
    {{"k,v\n1,2\n2,3\n1,2\n", "key: k"}, "data.csv:4:1: k = 1 is repeated from line 2"},
    {{"job,op,v\ngear,1,2\n,2,3\n", "key: [job, op]"}, "data.csv:3:1: this row has no job"},
    {{"job,v\ngear,2\nshaftt,3\n", "key: job"},
     "data.csv:3:1: 'shaftt' is not a label of the set 'job'; did"},
    {{"part,v\nnut,2\n", "key: part"}, "declare it in a set called 'part'"},
    {{"k,v\n1,2\n", "key: job"}, "no column 'job', or more than one; it has the columns: 'k', 'v'"},
    {{"k,v\n1,2,5\n", "key: k"}, "more cells than the header"},
    {{"k,v\n1,2\nLine B\n2,3\n", "key: k"}, "data.csv:3:1: this is not a row"},
    {{"k\tv\n1\t1.200\n", "key: k"}, "data.csv:2: '1.200' is ambiguous"},
    {{"k,v\n1,2\n2,#REF!\n", "key: k"}, "data.csv:3: cannot read '#REF!'"},
    {{"k,v\n1,\n2,3\n", "key: k"}, "the table 't' has no v for k = 1"},
    {{"k,w\n1,2\n", "key: k"}, "no such column, or more than one; it has 'k', 'w'"},
    {{"k,v\n", "key: k"}, "no rows"},
    {{"k,v\n1,2\n", "key: [k, k]"}, "named twice"},
    {{"k,v\n1,2\n", "key: k, repeat: 1d"}, "takes no 'repeat'"},
    {{"a,b,v\n0,0,1\n0,1,1\n1,1,1\n", "grid: [a, b]"}, "has no row for a = 1, b = 0"},
    {{"a,v\n0,1\n1,\n", "grid: a"}, "line 3 has no v"},
};

START_TEST(mistakes_in_keyed_tables_are_named) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = model_for(&keyed_mistakes[_i].file, &error);
    if (model)
        look_up(model, "t.v", (double[]){1}, 1, &error);
    assert_error_says(error, keyed_mistakes[_i].message);
}

static double bumpy(const double *at) {
    return sin(at[0]) * at[1] * at[1] + exp(at[2] / 4) * at[0];
}

/* The oracle weighs every point of the grid by a product of hat functions. */
START_TEST(a_grid_from_c_is_multilinear) {
    enum { LINES = 5, POINTS = LINES * LINES * LINES };
    const double lines[LINES + 2] = {-INFINITY, -1, 0, 0.5, 3, 4, INFINITY};
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec *table = orr_spec_add(orr_spec_map(spec, "tables"), "f", "y", "v", NULL);
    for (const char *title = "abcv"; *title; title++)
        for (int list = 0; list < 1 + (*title != 'v'); list++)
            orr_spec_set(orr_spec_list(table, list ? "grid" : "columns"), NULL, (char[]){*title, 0});
    for (int i = 0; i < POINTS; i++) {
        double row[4] = {lines[1 + i % LINES], lines[1 + i / LINES % LINES], lines[1 + i / LINES / LINES]};
        row[3] = bumpy(row);
        orr_spec_put(orr_spec_list(table, "rows"), NULL, orr_spec_new_numbers(row, 4));
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_new(spec, &error);
    assert_no_error(error);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 200; trial++) {
        double at[3], wanted = 0;
        for (int k = 0; k < 3; k++)
            at[k] = g_rand_int_range(random, -16, 40) / 8.0;
        for (int i = 0; i < POINTS; i++) {
            double weight = 1, point[3];
            for (int k = 0, rest = i; k < 3; k++, rest /= LINES) {
                const double *line = &lines[1 + rest % LINES];
                point[k] = *line;
                weight *= fmax(0, 1 - fabs(at[k] - *line) / fabs(line[at[k] < *line ? -1 : 1] - *line));
            }
            wanted += weight * bumpy(point);
        }
        ck_assert_double_eq_tol(look_up(model, "f", at, 3, &error), wanted, 1e-13);
    }
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("tables", &tests);
    add_each(tests, every_spelling_gives_the_clean_result, spellings);
    add_each(tests, doubts_and_mistakes_are_named, mistakes);
    tcase_add_test(tests, a_nul_does_not_end_the_file_early);
    tcase_add_test(tests, one_column_may_end_in_delimiters);
    tcase_add_test(tests, an_option_settles_the_decimal_mark);
    tcase_add_test(tests, two_rows_with_one_x_are_a_jump);
    add_each(tests, an_arrival_rate_needs_a_clear_unit, rates);
    tcase_add_test(tests, one_column_is_a_list_of_arrivals);
    tcase_add_test(tests, dated_tables_share_one_clock);
    tcase_add_test(tests, tables_can_be_written_out);
    add_each(tests, every_spelling_of_a_routing_gives_the_clean_result, routings);
    add_each(tests, mistakes_in_keyed_tables_are_named, keyed_mistakes);
    tcase_add_test(tests, a_grid_from_c_is_multilinear);
    return suite;
}
