/** Makes the key the map's newest, and forgets the oldest beyond `most`. */
export function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, most: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > most) map.delete(map.keys().next().value as Key);
}

/** A pure function of a text that keeps its `most` latest answers, for texts up to a length. Callers must not change them. */
export function memoized<Value>(
  find: (text: string) => Value,
  { most, longest }: { most: number; longest: number },
): (text: string) => Value {
  const answers = new Map<string, Value>();
  return (text) => {
    if (text.length > longest) return find(text);
    if (!answers.has(text)) remember(answers, text, find(text), most);
    return answers.get(text) as Value;
  };
}
