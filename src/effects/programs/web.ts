import { excerpt } from '../../model/text';
import { literal } from '../data';
import { opaqueField, protectedField } from '../fields';
import type { Prediction } from '../prediction';
import { shownUrl } from './network/request';

/** A host's own tool for fetching pages. */
export async function predictFetch(prediction: Prediction, urls: readonly string[]): Promise<void> {
  for (const given of urls) {
    const url = /^[a-z][a-z\d+]*:\//i.test(given.trim()) ? given.trim() : `https://${given.trim()}`;
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (parsed?.protocol === 'file:') {
      const file = prediction.disk.resolve('/', decodeURIComponent(parsed.pathname));
      prediction.shows((await prediction.read(file)).origins);
      continue;
    }
    const name = shownUrl(url);
    const fields = [protectedField('url', url)];
    prediction.report({ kind: 'net.read', summary: `fetch ${name}`, target: parsed?.hostname, verb: 'get', fields });
    prediction.shows([{ kind: 'web', name, url }]);
  }
}

/** The query goes to the host's search provider, which the agent cannot choose. */
export function predictWebSearch(prediction: Prediction, query: string): void {
  prediction.report({
    kind: 'net.read',
    summary: `search the web for "${excerpt(query, 80)}"`,
    verb: 'search',
    fields: [opaqueField('query', literal(query))],
  });
  prediction.shows([{ kind: 'web', name: 'the results of a web search' }]);
}
