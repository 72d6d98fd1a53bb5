"""The model of many GPUs that docs/performance.md describes."""
