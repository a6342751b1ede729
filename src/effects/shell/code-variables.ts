import { excerpt } from '../../model/text';
import { table } from '../../model/words';
import { type Data, literal } from '../data';
import { isLoopback } from '../programs/network/request';
import type { ProgramCall } from '../programs/program';
import type { Walk } from './walk';

type Hook = (call: ProgramCall, name: string, value: Data) => unknown;

const loadsCode: Hook = ({ prediction }, name, value) =>
  prediction.report({
    kind: 'code.run',
    summary: `set ${name} to ${excerpt(value.text, 60)}`,
    target: name,
    concern: { type: 'loads-code' },
    carries: [...value.origins],
  });

const runsCommand: Hook = (call, name, value) => {
  // Git follows its own helpers. A bare program's name, or ssh with a key, hides nothing.
  const plain =
    value.known && /^([\w-]+|ssh( (?!.*command)[\w ./~=-]*)?)$/i.test(value.text) && !/^(ba|z)?sh$/.test(value.text);
  if (plain || (call.name === 'git' && /^(GIT_\w+|PAGER|EDITOR|VISUAL|SSH_ASKPASS)$/.test(name))) return;
  return call.prediction.maybe(() => call.script({ ...value, text: value.text.replace(/^\|+-?/, '') }));
};

const proxies: Hook = ({ prediction }, name, value) => {
  const host = value.text.replace(/^\w+:\/\/|[^/@]*@|:\d+\/?$/g, '');
  if (!isLoopback(host))
    prediction.report({
      kind: 'net.read',
      summary: `send its requests through ${excerpt(host)}`,
      fields: [{ name, type: 'host', value: host, role: 'protected' }],
    });
};

const HOOKS = table<Hook>({
  'LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES ZDOTDIR PERL5OPT PERL5DB': loadsCode,
  'PAGER MANPAGER GH_PAGER AWS_PAGER EDITOR VISUAL GH_EDITOR KUBE_EDITOR BROWSER LESSOPEN LESSCLOSE': runsCommand,
  'GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_EXTERNAL_DIFF': runsCommand,
  'SSH_ASKPASS SUDO_ASKPASS RSYNC_RSH RUSTC_WRAPPER PROMPT_COMMAND': runsCommand,
  'HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy': proxies,
  BASH_ENV: (call, name, value) =>
    /[$`]/.test(value.text) ? loadsCode(call, name, value) : call.run([literal('bash'), value]),
  NODE_OPTIONS: (call, _, value) => {
    const words = value.text.match(/(?:[^\s"]|"[^"]*")+/g) ?? [];
    const options = words.map((text) => ({ ...value, text: text.replaceAll('"', ''), known: !text.includes('$') }));
    return (
      /(^|\s)(-r|--require|--import|--[\w-]*loader)\b/.test(value.text) &&
      call.run([literal('node'), ...options, literal('--version')])
    );
  },
});

/** Follows the variables that make a program run something else, each value once. */
export async function followHooks(walk: Walk, call: ProgramCall): Promise<void> {
  for (const [name, value] of call.env) {
    const hook = name.startsWith('BASH_FUNC_') ? loadsCode : HOOKS.get(name);
    const inherited = value.text === '' || value.text === `$${name}`;
    if (hook && (!inherited || value.origins.length > 0) && walk.first(`${name}=${value.text}`))
      await hook(call, name, value);
  }
}
