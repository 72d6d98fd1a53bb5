// Smeared and improved links, as a sequence of stages that begins with the thin links of the gauge
// field. All calls that take a gauge field are collective.
#pragma once

#include "gauge/path_sums.h"
#include "links/derivative.h"

// What a stage makes, for the caller to destroy. Only a last stage can have long links, which span
// three steps; without them that member is NULL.
typedef struct {
    Gauge *links, *long_links;
    Gauge
        *base; // from pipeline_forward, with long links: the last stage's input, unless it is thin
} MadeLinks;

void made_links_destroy(MadeLinks *made);

typedef struct LinkStage LinkStage;

typedef struct {
    MadeLinks (*forward)(const LinkStage *stage, Gauge *in);
    // The chain rule: replaces an action's derivative by the stage's output with its derivative by
    // the links `in`. NULL for a stage without a force, which can serve only measurements.
    void (*pull_back)(const LinkStage *stage, Gauge *in, LinkDerivative *derivative);
    bool leaves_group;
} StageKind;

// Its kind gives the parameters their meaning.
struct LinkStage {
    const StageKind *kind;
    int steps; // how often it is applied
    int variant;
    double weight;
    PathList paths;
};

enum { MAX_STAGES = 3 };

// A zeroed one leaves the links thin.
typedef struct {
    LinkStage stages[MAX_STAGES];
    int count;
} LinkPipeline;

// Whether they make the same links. With the gauge field's version, that is the key of a cache.
bool pipelines_are_equal(const LinkPipeline *a, const LinkPipeline *b);

bool pipeline_leaves_group(const LinkPipeline *pipeline);
bool pipeline_has_long_links(const LinkPipeline *pipeline);
bool pipeline_has_force(const LinkPipeline *pipeline);

// The depth of the halo that its paths take, both to make the links and to hop on them.
int pipeline_reach(const LinkPipeline *pipeline);

// Without any steps, this gives a copy.
MadeLinks pipeline_forward(const LinkPipeline *pipeline, Gauge *thin);

// For a pipeline that has a force. Takes a derivative by its output back to a force on the thin
// links.
void pipeline_pull_back(const LinkPipeline *pipeline, Gauge *thin, LinkDerivative *derivative);
