// One thread answers all sessions, so work that grows with the number of files takes turns with theirs.

/** An ordinary call is answered within this time. */
const HEAD_START_MS = 10;

/** A turn lasts until the clock's next millisecond. The finer clock takes longer to read than many a round. */
let turn = 0;
const waiting = new Set<{ behind: Promise<unknown>[] }>();

/** Await it in each round of a long loop. Once the turn is used up, it lets all that is waiting go first. */
export function giveWay(): Promise<void> | undefined {
  return Date.now() === turn ? undefined : nextTurn();
}

/** Long work that is between two turns stays there until this step has ended, or has had its head start. */
export function letGoFirst(step: Promise<unknown>): void {
  if (waiting.size === 0) return;
  const ended = new Promise((resolve) => {
    setTimeout(resolve, HEAD_START_MS);
    step.then(resolve, resolve);
  });
  for (const { behind } of waiting) behind.push(ended);
}

async function nextTurn(): Promise<void> {
  const place = { behind: [] as Promise<unknown>[] };
  waiting.add(place);
  await new Promise((resolve) => setImmediate(resolve));
  // It waits for those that came meanwhile, and for no later ones, so that it always gets on.
  waiting.delete(place);
  if (place.behind.length > 0)
    await Promise.all(place.behind).then(() => new Promise((resolve) => setImmediate(resolve)));
  turn = Date.now();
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
    const pause = giveWay();
    if (pause) await pause;
  }
  return results;
}

export async function filterInTurns<Item>(items: readonly Item[], keeps: (item: Item) => unknown): Promise<Item[]> {
  const kept = await mapInTurns(items, keeps);
  return items.filter((_, index) => kept[index]);
}
