/** fast-check's settings for a quick run that is always the same, unless the environment asks for another. */
export const propertyRuns = (numRuns) => ({
  numRuns: Number(process.env.WRIT_PROPERTY_RUNS ?? numRuns),
  seed: Number(process.env.WRIT_PROPERTY_SEED ?? 1),
});
