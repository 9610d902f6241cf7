#include "model/lacks.h"

#include "base/text_match.h"

#define NO_TOTALS "it has no totals, so levels are sums from 0 and leave out what was allocated before"
#define TOTALS_REMEDY "record with a current PyTorch, or limit the rise with --relative"
#define WEIGHTS_REMEDY "use `tracepeak record`, or limit the rise with --relative"

/* Each `word` is stored in exports and saved summaries, so it must not change. */
static const struct {
    enum lack lack;
    const char *word;
    const char *cause;
    const char *remedy;
} texts[] = {
    {.lack = LACK_HISTORY,
     .word = "history",
     .cause = "it has no history, only its level at the dump",
     .remedy = "call torch.cuda.memory._record_memory_history() before the work"},
    {.lack = LACK_START,
     .word = "start",
     .cause = "its history has lost its start, where the peak may have been: either max_entries was reached, "
              "or recording was restarted",
     .remedy =
         "record in one go with a higher max_entries, or if it has a whole step choose that with --step"},
    {.lack = LACK_END,
     .word = "end",
     .cause = "its array of events is not closed, as after a job that was killed",
     .remedy = "if the run is all there, end the file with ]"},
    {.lack = LACK_GPU_MEMORY,
     .word = "gpu memory",
     .cause = "it has GPU work but no GPU memory events, as with the cudaMallocAsync allocator",
     .remedy = "record with the native one, or give --device cpu"},
    {.lack = LACK_GPU_TOTALS, .word = "gpu totals", .cause = NO_TOTALS, .remedy = TOTALS_REMEDY},
    {.lack = LACK_CPU_TOTALS, .word = "cpu totals", .cause = NO_TOTALS, .remedy = TOTALS_REMEDY},
    {.lack = LACK_WEIGHTS,
     .word = "weights",
     .cause = "its CPU's levels lack the weights, which are older than the trace",
     .remedy = WEIGHTS_REMEDY},
    {.lack = LACK_SIGN_OF_WEIGHTS,
     .word = "sign of weights",
     .cause = "its CPU's levels may lack the weights",
     .remedy = WEIGHTS_REMEDY},
    {.lack = LACK_STEP_TIMES,
     .word = "step times",
     .cause = "it has no times to line up the histories of its devices, and its steps and phases may be "
              "misplaced",
     .remedy = "record with PyTorch 2.2 or later"},
    {.lack = LACK_UNIQUE_STEP,
     .word = "unique step",
     .cause = "several of its steps have that number, and --step takes only the first",
     .remedy = "choose one with --cycle, or give --from and --to in place of --step"},
    {.lack = LACK_REST,
     .word = "rest",
     .cause = "it is the export of a window, and lacks the rest of its run",
     .remedy = "export the whole run, or choose the window here too"},
    {.lack = LACK_FINISH,
     .word = "finish",
     .cause = "its recording is incomplete, for example after an exception or Ctrl-C",
     .remedy = "record it again, and check that `record` prints no warning"},
};

void lacks_describe(unsigned lacks, enum severity severity, const char *subject, finding_list *findings)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!(lacks & texts[i].lack))
            continue;
        if (subject)
            findings_add(findings, severity, "%s: %s", subject, texts[i].cause);
        else
            findings_add(findings, severity, "%s", texts[i].cause);
        findings_advise(findings, "%s", texts[i].remedy);
    }
}

void lacks_write(unsigned lacks, struct buffer *out)
{
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!(lacks & texts[i].lack))
            continue;
        buffer_printf(out, "%s%s", separator, texts[i].word);
        separator = ", ";
    }
}

unsigned lacks_parse(struct slice text)
{
    unsigned lacks = 0;
    while (text.length > 0) {
        const char *comma = slice_find_last(text, ',');
        struct slice word = text_trim(slice_between(comma ? comma + 1 : text.data, text.data + text.length));
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            if (slice_is(word, texts[i].word))
                lacks |= texts[i].lack;
        text.length = comma ? (size_t)(comma - text.data) : 0;
    }
    return lacks;
}
