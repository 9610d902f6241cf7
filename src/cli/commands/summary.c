/* tracepeak summary, and its table. */
#include "cli/devices.h"

#include "base/text.h"
#include "base/units.h"

static const struct table_column device_columns[] = {
    RUN_COLUMNS,
    {"device", "device", COLUMN_TEXT},
    {"events", "events", COLUMN_COUNT},
    {"baseline_bytes", "baseline", COLUMN_BYTES},
    {"peak_bytes", "peak", COLUMN_BYTES},
    {"peak_time_ns", "at", COLUMN_TIME},
    {"rise_bytes", "rise", COLUMN_BYTES},
    {"end_bytes", "end", COLUMN_BYTES},
    {"peak_reserved_bytes", "reserved", COLUMN_BYTES},
    {"reserved_rise_bytes", "reserved rise", COLUMN_BYTES},
    {"capacity_bytes", "capacity", COLUMN_BYTES},
    {"headroom_bytes", "headroom", COLUMN_BYTES},
    {"oom_events", "OOM", COLUMN_COUNT},
    {"duration_ns", "duration", COLUMN_TIME},
    {"rank", "rank", COLUMN_PLAIN},
    {"absolute", "absolute", COLUMN_FLAG},
    COMPLETE_COLUMN,
    {"trace_events", "trace events", COLUMN_COUNT},
    {"_spark", "timeline", COLUMN_SPARK},
};

static const struct table_column spread_columns[] = {
    RUN_COLUMNS,
    {"device", "device", COLUMN_TEXT},
    {"place", "peak of all runs", COLUMN_TEXT},
    {"peak_bytes", "peak", COLUMN_BYTES},
    COMPLETE_COLUMN,
};

void devices_add_tables(struct session *session)
{
    session_add_table(session, (struct table)TABLE_OF("devices", device_columns));
    session_add_table(session, (struct table)TABLE_OF("spread", spread_columns));
}

static void add_device(struct table *table, const struct job *job, const struct device_summary *device)
{
    char spark[SPARK_LENGTH + 1] = {0};
    int64_t floor = 0;
    for (size_t i = 0; i < SPARK_LENGTH; i++)
        floor = MINIMUM(floor, device->spark[i]);
    for (size_t i = 0; i < SPARK_LENGTH; i++)
        spark[i] = (char)('0' + lround(7 * (double)(device->spark[i] - floor) /
                                       (double)MAXIMUM(device->peak - floor, 1)));
    TABLE_ADD(table, RUN_CELLS(job), TEXT(device->name), INTEGER(device->events), INTEGER(device->baseline),
              INTEGER(device->peak), INTEGER(device->peak_time), INTEGER(summary_rise(device)),
              INTEGER(device->end), INTEGER(device->peak_reserved),
              INTEGER(unknown_difference(device->peak_reserved, device->first_reserved)),
              INTEGER(device->capacity), INTEGER(unknown_difference(device->capacity, device->peak_reserved)),
              INTEGER(device->failures), INTEGER(job->summary.duration), INTEGER(job->facts.rank),
              INTEGER(device->absolute), COMPLETE_CELL(job), INTEGER(job->facts.events), TEXT(spark));
}

static int compare_peaks(const void *a, const void *b)
{
    const struct job *first = *(struct job *const *)a, *second = *(struct job *const *)b;
    int order = ORDER(summary_leader(&first->summary)->peak, summary_leader(&second->summary)->peak);
    return order ? order : text_compare_natural(second->label, first->label);
}

static void add_spread(struct session *session, const struct group *group)
{
    static const char *const places[] = {"lowest", "median", "highest"};
    struct table *table = &session->tables[1];
    size_t first_row = table->row_count;
    ARRAY(struct job *) runs = {0};
    ARRAY_EACH (job, group->runs)
        if ((*job)->summary.devices.count)
            *ARRAY_PUSH(runs) = *job;
    ARRAY_SORT(runs, compare_peaks);
    for (size_t i = 0; runs.count && i < COUNT_OF(places); i++) {
        const struct job *job = runs.items[i * (runs.count - 1) / 2];
        const struct device_summary *device = summary_leader(&job->summary);
        TABLE_ADD(table, RUN_CELLS(job), TEXT(device->name), TEXT(places[i]), INTEGER(device->peak),
                  COMPLETE_CELL(job));
    }
    page_table(&session->page, table, first_row, "place peak_bytes run device");
    free(runs.items);
}

void devices_present(struct session *session, struct group *group)
{
    struct table *table = &session->tables[0];
    size_t first_row = table->row_count;
    bool baselines = false, failures = false, summed = false, incomplete = false;
    ARRAY_EACH (job, group->runs) {
        incomplete |= !(*job)->facts.complete;
        ARRAY_EACH (device, (*job)->summary.devices) {
            if (group_hides(session, group, device))
                continue;
            add_device(table, *job, device);
            baselines |= device->baseline != 0;
            failures |= device->failures != 0;
            summed |= !device->absolute;
        }
    }
    char *keys = alloc_printf("run device peak_bytes %s %s %s %s peak_reserved_bytes? headroom_bytes? "
                              "peak_time_ns? end_bytes? events? _spark",
                              failures ? "oom_events" : "", summed ? "absolute" : "",
                              incomplete ? "complete" : "", baselines ? "baseline_bytes rise_bytes?" : "");
    page_heading(&session->page, "%s%s", group->experiment->name, incomplete ? " (incomplete trace)" : "");
    page_table(&session->page, table, first_row, keys);
    free(keys);
    if (group->runs.count > MANY_RUNS)
        add_spread(session, group);
    group_note_minor_cpu(session, group);
}

static bool analyse(const struct session *session, struct job *job, struct reading *reading,
                    struct error *error)
{
    return job_load(session, job, WANT_MEMORY, true, reading, error);
}

static bool run(struct session *session, struct error *error)
{
    (void)error;
    devices_add_tables(session);
    group_run_all(session,
                  &(struct method){.kinship = RUNS_BY_RANK, .analyse = analyse, .present = devices_present});
    return true;
}

const struct command command_summary = {
    "summary",
    FOR_SUMMARY,
    "print the peak, baseline and headroom of each device",
    "devices spread",
    "  tracepeak summary transformer baseline checkpointed\n"
    "  tracepeak summary transformer baseline --step 2\n"
    "  tracepeak summary transformer baseline --format json > reference.json\n",
    run,
};
