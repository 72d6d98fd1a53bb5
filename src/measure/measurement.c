#include "measure/measurement.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "base/text.h"

const ResultKind GAUGE_RESULT = {"gauge", "lqcd gauge observables"},
                 CORRELATOR_RESULT = {"corr", "lqcd correlators"};

int quark_named(const Quarks *quarks, const char *name) {
    for (int i = 0; i < quarks->count; i++)
        if (strcasecmp(quarks->items[i].name, name) == 0)
            return i;
    return -1;
}

int most_spins(const Quarks *quarks) {
    int spins = 1;
    for (int i = 0; i < quarks->count; i++)
        spins = MAX(spins, quark_spins(&quarks->items[i]));
    return spins;
}

Writer *task_file(Task *task) {
    if (!task->file && task->begin_file)
        task->file = task->begin_file(task->context);
    return task->file;
}

void task_log(const Task *task, const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    log_line(task->log, "%s%s%s%s", task->indent, label, task->occasion, text);
    free(text);
}
