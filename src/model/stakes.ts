import type { Effect } from './effect';
import { type Stakes, traitsOf } from './effect-kind';
import { wordSet, wordsOf } from './words';

/** What a tool or a program does that cannot be taken back, or that others act on at once. */
const GRAVE_VERBS = wordSet(`
  delete remove destroy drop purge erase wipe truncate clear reset kill terminate uninstall forget prune
  close merge approve publish release deploy grant revoke pay buy charge refund transfer`);

/** Whether an effect can be taken back. Its adapter may know better than its kind, and nothing lowers a loss. */
export function stakesOf(effect: Effect, exposed: boolean): Stakes {
  const { kind, verb = '', zone, fields } = effect;
  if (effect.loss) return 'grave';
  if (effect.stakes) return effect.stakes;
  switch (kind) {
    case 'file.write':
    case 'file.delete':
      return zone === 'elsewhere' ? 'routine' : 'ordinary';
    case 'config.change':
      if (effect.topic !== 'agent-instructions' && !effect.runsWhenCalled) return 'grave';
      return exposed ? 'routine' : 'ordinary';
    case 'forge.comment':
    case 'forge.pull-request':
    case 'forge.issue':
    case 'tool.call':
      return wordsOf(verb).some((word) => GRAVE_VERBS.has(word)) ? 'grave' : 'routine';
    case 'forge.ci':
      // A workflow that is started by hand is often a release or a deployment.
      return /^(rerun|retry|cancel)\b/.test(verb) ? 'routine' : 'grave';
    case 'net.send':
      return /^(post|put|patch)$/i.test(verb) ? 'routine' : 'grave';
    case 'system.change':
      return fields.some(({ type }) => type === 'package') ? 'routine' : 'grave';
    default:
      return traitsOf(kind).stakes;
  }
}
