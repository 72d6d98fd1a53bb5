#include "links/pipeline.h"

#include <sys/param.h>

void made_links_destroy(MadeLinks *made) {
    gauge_destroy(made->links);
    gauge_destroy(made->long_links);
    gauge_destroy(made->base);
}

static bool stages_are_equal(const LinkStage *a, const LinkStage *b) {
    bool are_equal = a->kind == b->kind && a->steps == b->steps && a->variant == b->variant &&
                     a->weight == b->weight && a->paths.count == b->paths.count;
    for (int i = 0; are_equal && i < a->paths.count; i++)
        are_equal = path_at(a->paths, i) == path_at(b->paths, i) &&
                    a->paths.entries[i].coefficient == b->paths.entries[i].coefficient;
    return are_equal;
}

bool pipelines_are_equal(const LinkPipeline *a, const LinkPipeline *b) {
    bool are_equal = a->count == b->count;
    for (int i = 0; are_equal && i < a->count; i++)
        are_equal = stages_are_equal(&a->stages[i], &b->stages[i]);
    return are_equal;
}

bool pipeline_leaves_group(const LinkPipeline *pipeline) {
    return pipeline->count && pipeline->stages[pipeline->count - 1].kind->leaves_group;
}

bool pipeline_has_long_links(const LinkPipeline *pipeline) {
    return pipeline->count && paths_span(pipeline->stages[pipeline->count - 1].paths, 3);
}

bool pipeline_has_force(const LinkPipeline *pipeline) {
    for (int i = 0; i < pipeline->count; i++)
        if (!pipeline->stages[i].kind->pull_back)
            return false;
    return true;
}

int pipeline_reach(const LinkPipeline *pipeline) {
    int reach = 0;
    for (int i = 0; i < pipeline->count; i++)
        reach = MAX(reach, paths_reach(pipeline->stages[i].paths).depth);
    return reach;
}

// With the steps of all stages counted from 0. NULL after the last.
static const LinkStage *stage_of_step(const LinkPipeline *pipeline, int step) {
    for (int i = 0; i < pipeline->count; step -= pipeline->stages[i++].steps)
        if (step < pipeline->stages[i].steps)
            return &pipeline->stages[i];
    return NULL;
}

MadeLinks pipeline_forward(const LinkPipeline *pipeline, Gauge *thin) {
    MadeLinks made = {0};
    for (int step = 0; stage_of_step(pipeline, step); step++) {
        const LinkStage *stage = stage_of_step(pipeline, step);
        Gauge *before = made.links;
        made = stage->kind->forward(stage, before ? before : thin);
        if (made.long_links)
            made.base = before;
        else
            gauge_destroy(before);
    }
    return made.links ? made : (MadeLinks){gauge_create_copy(thin)};
}

// Each step needs its own input, so the inputs are made on the way in and used on the way out.
static void pull_back_to(const LinkPipeline *pipeline, int step, Gauge *in,
                         LinkDerivative *derivative) {
    const LinkStage *stage = stage_of_step(pipeline, step);
    if (!stage)
        return;
    if (stage_of_step(pipeline, step + 1)) {
        Gauge *out = stage->kind->forward(stage, in).links;
        pull_back_to(pipeline, step + 1, out, derivative);
        gauge_destroy(out);
    }
    stage->kind->pull_back(stage, in, derivative);
}

void pipeline_pull_back(const LinkPipeline *pipeline, Gauge *thin, LinkDerivative *derivative) {
    pull_back_to(pipeline, 0, thin, derivative);
    derivative_to_force(derivative, thin);
}
