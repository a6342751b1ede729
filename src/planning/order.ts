interface Node {
  id: string;
  after: readonly string[];
}

/** Each node after those that it needs, and otherwise as given. Undefined if they form a cycle or need a missing one. */
export function inOrder<Step extends Node>(steps: readonly Step[]): Step[] | undefined {
  const placed = new Map<string, Step>();
  while (placed.size < steps.length) {
    const next = steps.find(({ id, after }) => !placed.has(id) && after.every((needed) => placed.has(needed)));
    if (!next) return undefined;
    placed.set(next.id, next);
  }
  return [...placed.values()];
}
