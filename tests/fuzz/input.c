// A libFuzzer target for input files. Text after a NUL is a --set.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "campaign/campaign.h"
#include "config/format.h"
#include "run/settings.h"
#include "target.h"

// What a run stores must let it continue.
static void check_run(Input *input, Algorithm algorithm) {
    RunSettings settings;
    Lattice lattice;
    Error error;
    if (!run_settings_read(&settings, algorithm, input, &error))
        return;
    lattice_plan(&lattice, &settings.lattice, 12, 5, &error);
    char *stored = settings_format(settings.online.keys, &settings);
    if (!run_settings_match(&settings, stored, &error)) {
        fprintf(stderr, "%s\n%s\n", stored, error.text);
        abort();
    }
    free(stored);
}

static void check_campaign(Input *input, const CampaignKind *kind) {
    const CampaignSettings *settings = campaign_settings_read(kind, input, &(Error){0});
    if (settings)
        free(settings_format(settings->measurements.keys, settings));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memcpy(allocate(size + 1, 1), data, size);
    const size_t length = strlen(text);
    Error error;
    Input *input = input_parse("fuzz", text, length, &error);
    if (input && (length == size || input_override(input, text + length + 1, &error))) {
        check_run(input, ALGORITHM_HMC);
        check_run(input, ALGORITHM_HEATBATH);
        check_campaign(input, &INVERT_CAMPAIGN);
        check_campaign(input, &MEASURE_CAMPAIGN);
    }
    input_destroy(input);
    free(text);
    return 0;
}
