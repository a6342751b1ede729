// One thread answers all sessions, so work that grows with the number of files takes turns with theirs.

const TURN_MS = 1;

let turnStart = 0;

/** Await it in each round of a long loop. Once the turn is used up, it lets all that is waiting go first. */
export function giveWay(): Promise<void> | undefined {
  if (performance.now() - turnStart < TURN_MS) return undefined;
  return new Promise((resolve) =>
    setImmediate(() => {
      turnStart = performance.now();
      resolve();
    }),
  );
}

/** `Array.map` for a list that may be long, one item after the other. */
export async function mapInTurns<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    const result = work(item);
    results.push(result instanceof Promise ? await result : result);
    const turn = giveWay();
    if (turn) await turn;
  }
  return results;
}

export async function filterInTurns<Item>(items: readonly Item[], keeps: (item: Item) => unknown): Promise<Item[]> {
  const kept = await mapInTurns(items, keeps);
  return items.filter((_, index) => kept[index]);
}
