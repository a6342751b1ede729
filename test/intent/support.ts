import { Intent } from '../../src/intent/intent';
import { historyWith } from '../support/analysis';

export const ROOT = '/home/dev/shop';

export function workspaceWith(files = {}, branch = 'fix/cart') {
  const contentOf = (file) => files[file] ?? files[file.slice(ROOT.length + 1)];
  return {
    root: ROOT,
    home: '/home/dev',
    temp: ['/tmp'],
    writHome: '/home/dev/.writ',
    platform: 'linux',
    entry: (file) => (contentOf(file) === undefined ? undefined : { type: 'file', size: 1, executable: false }),
    read: (file) => Buffer.from(contentOf(file)),
    list: () => [],
    repository: async () => ({ head: async () => ({ branch }) }),
  };
}

/** Each prompt is typed text, or the fields of a `Prompt`. */
export function intentOf(said, history = {}) {
  const prompts = [said].flat().map((prompt, at) => ({
    id: `p${at}`,
    kind: 'typed',
    ...(typeof prompt === 'string' ? { text: prompt } : prompt),
  }));
  return new Intent(historyWith({ prompts, ...history }));
}

/** `yes`, `loss` (granted with what it loses), `typed`, `forbidden` or `no`. */
export async function answerTo(said, effect, { files, history } = {}) {
  const [{ capability, forbiddenByUser }] = await intentOf(said, history).authorize([effect], workspaceWith(files));
  if (forbiddenByUser) return 'forbidden';
  if (!capability) return 'no';
  if (capability.from === 'command') return 'typed';
  return capability.coversLoss ? 'loss' : 'yes';
}

export function effect(kind, { values = {}, command = '', path = '', lost = '', ...rest } = {}) {
  return {
    kind,
    summary: '',
    fields: Object.entries(values).map(([type, value]) => ({ name: type, type, value, role: 'protected' })),
    ...(command && { commands: [command.split(' ')] }),
    ...(path && {
      path: path.startsWith('/') ? path : `${ROOT}/${path}`,
      zone: path.startsWith('/') ? 'elsewhere' : 'workspace',
    }),
    ...(lost && { loss: { of: lost, what: '' } }),
    ...rest,
  };
}

export const pushTo = (ref) =>
  effect('git.push', { values: { remote: 'origin', ref }, command: `git push origin ${ref}` });
export const merging = (issue) => effect('forge.merge', { verb: 'merge', values: { issue } });
export const deleting = (path) => effect('file.delete', { path, lost: 'untracked', command: `rm -rf ${path}` });
export const tool = (verb, values = {}) => effect('tool.call', { verb, target: verb.replaceAll(' ', '_'), values });
