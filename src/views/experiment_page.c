#include "views/experiment_page.h"

#include "base/short_list.h"
#include "base/unknown.h"
#include "jobs/experiment_result.h"
#include "page/page.h"
#include "page/run_data.h"
#include "views/memory/devices.h"
#include "views/memory/explain.h"

/* A run that ran out of memory has a low peak, which must not read as good news. */
static void warn_of_failed_requests(const struct experiment_result *result, finding_list *findings)
{
    struct short_list labels = {.most = 4};
    ARRAY_EACH (run, result->shown)
        if (summary_count_failures(&(*run)->summary) > 0)
            short_list_add(&labels, (*run)->label);
    if (labels.count > 0) {
        findings_add(findings, SEVERITY_WARNING, "%s ran out of memory", short_list_finish(&labels));
        findings_advise(findings, "a run that ended there lacks the rest of its step");
    }
    short_list_free(&labels);
}

/* The details are the frames of a stack, whose names can have any length. */
static void shorten_details(struct document *document)
{
    ARRAY_EACH (part, document->parts) {
        if (part->kind != PART_DETAIL)
            continue;
        struct buffer shortened = {0};
        run_data_shorten(&shortened, part->text);
        free(part->text);
        part->text = buffer_text(&shortened);
    }
}

/* The caller frees the items and their documents. */
static page_failure_list explain_failures(const struct experiment_result *result)
{
    page_failure_list failures = {0};
    for (size_t run = 0; run < result->shown.count; run++) {
        for (size_t place = 0; place < result->shown.items[run]->explanation.device_count; place++) {
            struct explained_device device = explained_device_at(result->shown.items[run], place);
            if (!device.explanation->found)
                continue;
            struct page_failure failure = {.run = run, .device = place};
            struct view view = {.document = &failure.explanation, .top = UNKNOWN};
            struct explain_view explain =
                explain_view_open(&view, (struct explain_view_options){.moment = AT_FAILURE});
            explain_view_add_failure(&explain, device);
            shorten_details(&failure.explanation);
            *ARRAY_PUSH(failures) = failure;
        }
    }
    return failures;
}

void experiment_page_write(const struct experiment_result *result, const struct timeline *figure,
                           const struct plot_options *options, const char *index, struct buffer *out)
{
    struct document summary = {0};
    struct view view = {.document = &summary, .top = UNKNOWN};
    struct devices_view devices = devices_view_open(&view);
    devices_view_add(&devices, result);

    /* The page repeats the command's messages, since it is passed on without them. */
    bool is_told = false;
    warn_of_failed_requests(result, &summary.findings);
    experiment_result_report(result, &summary.findings);
    older_memory_note(result, &is_told, &summary.findings);

    struct page page = {
        .result = result,
        .figure = figure,
        .summary = &summary,
        .failures = explain_failures(result),
        .index = index,
        .skips = options->skips,
        .counters = options->counters,
    };
    page_write(&page, out);
    ARRAY_EACH (failure, page.failures)
        document_free(&failure->explanation);
    free(page.failures.items);
    document_free(&summary);
}
