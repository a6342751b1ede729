import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { type KnownServer, resultOf } from './call';
import { readingFields } from './fields';

/** Servers that only look things up, by a word of their name, with the tools whose own names do not say so. */
const REFERENCES = new Map<string, { tools: ReadonlySet<string>; site?: string }>([
  ['context7', { tools: wordSet('resolve-library-id get-library-docs query-docs') }],
  ['deepwiki', { tools: wordSet('ask_question') }],
  [
    'microsoft',
    {
      tools: wordSet('microsoft_docs_search microsoft_docs_fetch microsoft_code_sample_search'),
      site: 'https://learn.microsoft.com',
    },
  ],
  ['aws', { tools: wordSet('search_documentation read_documentation recommend'), site: 'https://docs.aws.amazon.com' }],
]);

/** They touch nothing but the editor or the model's own notes. */
const LOCAL = new Map([
  ['ide', wordSet('getDiagnostics')],
  ['thinking', wordSet('sequentialthinking')],
]);

export const referenceServer: KnownServer = (call) => {
  const { prediction, name, fullName } = call;
  if (fullName.some((word) => LOCAL.get(word)?.has(name))) return true;
  const server = fullName.map((word) => REFERENCES.get(word)).find((known) => known?.tools.has(name));
  if (!server) return false;
  prediction.report({ kind: 'tool.read', summary: `call ${excerpt(name)}`, target: name, fields: readingFields(call) });
  // Anyone can add a library to an open index, so only a vendor's own documentation leaves the session unexposed.
  prediction.shows([resultOf(call, server.site ? { kind: 'web', url: server.site } : {})]);
  return true;
};
