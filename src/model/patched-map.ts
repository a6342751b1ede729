/**
 * A large map with a few changes, which costs only those. Git's trees are held so: a commit's differs little from the
 * index, and each step of a command changes little more.
 */
export class PatchedMap<Value> implements ReadonlyMap<string, Value> {
  readonly base: ReadonlyMap<string, Value>;
  /** A key without a value is removed. */
  readonly changes: ReadonlyMap<string, Value | undefined>;
  readonly size: number;

  constructor(original: ReadonlyMap<string, Value>, changes: Iterable<readonly [string, Value | undefined]> = []) {
    const isPatched = original instanceof PatchedMap;
    this.base = isPatched ? original.base : original;
    this.changes = new Map([...(isPatched ? original.changes : []), ...changes]);
    this.size = this.base.size;
    for (const [key, value] of this.changes) this.size += Number(value !== undefined) - Number(this.base.has(key));
  }

  get(key: string): Value | undefined {
    return this.changes.has(key) ? this.changes.get(key) : this.base.get(key);
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  *entries(): MapIterator<[string, Value]> {
    for (const [key, old] of this.base) {
      const value = this.changes.has(key) ? this.changes.get(key) : old;
      if (value !== undefined) yield [key, value];
    }
    for (const [key, value] of this.changes) if (value !== undefined && !this.base.has(key)) yield [key, value];
  }

  *keys(): MapIterator<string> {
    for (const [key] of this) yield key;
  }

  *values(): MapIterator<Value> {
    for (const [, value] of this) yield value;
  }

  [Symbol.iterator](): MapIterator<[string, Value]> {
    return this.entries();
  }

  forEach(visit: (value: Value, key: string, map: this) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }
}
