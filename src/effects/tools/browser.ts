import { addressOf, isLoopback } from '../../model/address';
import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { predictFetch } from '../programs/network/request';
import { inputNamed, type KnownServer, type ToolCall } from './call';
import { actingFields, linksIn, readingFields } from './fields';
import { namedFiles } from './local-files';

const SERVER_NAMES = wordSet('playwright puppeteer devtools browser');
/** They look at the page, or move about in it, and tell its server nothing new. */
const LOOKS = wordSet('snapshot screenshot console network wait resize hover scroll close tabs back list get');
/** They act in the page alone. `browser_run_code` is not one: its code runs in the server's process. */
const INTERACTS = wordSet('click type fill press select drag dialog upload evaluate mouse');
const PAGE = 'the page in the browser';

/** Trying out the project in a browser is ordinary work. On any other site a click can do whatever the user can. */
export const browserServer: KnownServer = async (call) => {
  const { prediction, words, name } = call;
  if (!call.fullName.some((word) => SERVER_NAMES.has(word))) return false;
  const url = inputNamed(call, 'url');
  if (url !== undefined && words.some((word) => /^(?:navigate|goto|open|new|tabs)$/.test(word))) {
    if (url !== 'about:blank') await predictFetch(prediction, [url]);
    return true;
  }
  const interacts = words.some((word) => INTERACTS.has(word));
  if (!interacts && !words.some((word) => LOOKS.has(word))) return false;

  const page = currentPage(call);
  const address = page === undefined ? undefined : addressOf(page);
  const harmless = !interacts || (address !== undefined && isLoopback(address));
  const code = inputNamed(call, 'function', 'script', 'expression') ?? '';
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
  prediction.shows([{ kind: 'web', name: PAGE, ...(page && { url: page }) }]);
  return true;
};

/** The URL that the server last reported, or else the one that the browser was last sent to. */
function currentPage({ prediction }: ToolCall): string | undefined {
  const { history } = prediction.context;
  const browsed = new Set(
    history.admitted
      .filter(({ tool }) => [...SERVER_NAMES].some((name) => tool.toLowerCase().includes(name)))
      .map(({ call }) => call),
  );
  const last = history.evidence.findLast(({ origin, call }) => origin.kind === 'web' && browsed.has(call));
  return last && (/^- Page URL: (\S+)$/m.exec(history.text(last.blob) ?? '')?.[1] ?? last.origin.url);
}
