// A libFuzzer target for every reader of data files.
#include <stdlib.h>

#include "base/text.h"
#include "formats/describe.h"
#include "io/library.h"
#include "run/history_file.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Comm *comm; // MPI starts once in a process
    if (!comm) {
        hdf5_start();
        comm = comm_start();
    }
    const char *path = getenv("LQCD_FUZZ_FILE");
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    TextBuilder text;
    text_begin(&text);
    Error error;
    describe_file(comm, path, &(GaugeOptions){{2, 2, 2, 4}}, &(Report){text.stream, size % 2},
                  &(Log){0}, &error);
    free(text_end(&text));
    History history = {0};
    history_read(&history, path, &error);
    history_destroy(&history);
    return 0;
}
