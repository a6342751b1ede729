import { addressOf, isLoopback } from '../../model/address';
import { escapeRegExp, excerpt } from '../../model/text';
import { wordSet, wordsOf } from '../../model/words';
import { predictFetch } from '../programs/network/request';
import { inputNamed, type KnownServer, type ToolCall } from './call';
import { actingFields, linksIn, readingFields } from './fields';
import { namedFiles } from './local-files';

const SERVER_NAMES = wordSet('playwright puppeteer devtools browser chrome');
/** They look at the page, or move about in it, and tell its server nothing new. */
const LOOKS = wordSet(
  'snapshot screenshot console network wait resize hover scroll close tabs back list get read find',
);
/** They act in the page alone. `browser_run_code` is not one: its code runs in the server's process. */
const INTERACTS = wordSet('click type fill press select drag dialog upload evaluate mouse javascript computer input');
const isBrowserWord = (word: string) => SERVER_NAMES.has(word);
const PAGE = 'the page in the browser';
const TAB_INPUTS = ['tabId', 'tab_id', 'pageId', 'pageIdx'];

/** Trying out the project in a browser is ordinary work. On any other site a click can do whatever the user can. */
export const browserServer: KnownServer = async (call) => {
  const { prediction, words, name } = call;
  if (!call.fullName.some(isBrowserWord)) return false;
  const url = inputNamed(call, 'url');
  const tab = inputNamed(call, ...TAB_INPUTS) ?? '';
  const request = { tool: name, server: call.server, inputs: [tab] };
  const opens = url !== undefined && words.some((word) => /^(?:navigate|goto|open|new|tabs)$/.test(word));
  if (opens && !/^(?:back|forward|about:blank)$/.test(url)) {
    await predictFetch(prediction, [url], request);
    return true;
  }
  // Which page is in front after this, only the server's answer tells.
  const switches =
    opens ||
    /\bselect page\b|\bback\b|\btabs? (?:select|switch)/.test(`${words.join(' ')} ${inputNamed(call, 'action')}`);
  const interacts = !switches && words.some((word) => INTERACTS.has(word));
  if (!switches && !interacts && !words.some((word) => LOOKS.has(word))) return false;

  const page = switches ? undefined : currentPage(call, tab);
  const address = page === undefined ? undefined : addressOf(page);
  const harmless = !interacts || (address !== undefined && isLoopback(address));
  const code =
    inputNamed(call, 'function', 'script', 'expression', ...(words.includes('javascript') ? ['text'] : [])) ?? '';
  prediction.report({
    kind: harmless ? 'tool.read' : 'tool.call',
    summary: `call ${excerpt(name)} on ${address?.host ?? 'a page that Writ does not know'}`,
    target: name,
    server: call.server,
    verb: words.filter((word) => !SERVER_NAMES.has(word)).join(' '),
    // `ref` is an element of the page here.
    fields: harmless
      ? [...readingFields(call), ...linksIn(code)]
      : actingFields({ ...call, inputs: call.inputs.filter(({ name }) => !/ref$|^uid$/i.test(name)) }),
    carries: namedFiles(call),
  });
  prediction.shows([{ kind: 'web', name: PAGE, url: page, request }]);
  return true;
};

/** How servers say which page is in front, or which one a tab shows. */
const reportedPage = (tab: string) =>
  tab
    ? new RegExp(String.raw`^\W*tabId ${escapeRegExp(tab)}: .*\((\S+)\)$`, 'm')
    : /^- Page URL: (\S+)$|^\d+: (\S+) \[selected\]$/m;

/** The URL that the server last reported for this tab, or else the one that the tab was last sent to. */
function currentPage({ prediction, server }: ToolCall, tab: string): string | undefined {
  const { history } = prediction.context;
  for (const { origin, blob } of history.evidence.toReversed()) {
    const { kind, request, url } = origin;
    if (
      kind !== 'web' ||
      !request ||
      request.server !== server ||
      !wordsOf(`${server} ${request.tool}`).some(isBrowserWord)
    )
      continue;
    const reported = reportedPage(tab).exec(history.text(blob) ?? '');
    if (reported) return reported[1] ?? reported[2];
    if (request.inputs[0] === tab || tab === '') return url;
  }
  return undefined;
}
