import * as fc from "fast-check";

// A fixed seed generates the same cases on every run. The `SEED` and `RUNS` environment variables override the seed and
// the run count.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102), numRuns: Number(process.env.RUNS ?? 200) });
