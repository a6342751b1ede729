import path from 'node:path';
import { quoteSh } from '../../model/quoting';
import { excerpt } from '../../model/text';
import { realPath } from '../../workspace/places';
import type { Facts, Session } from '../session';

const MOST_NAMED = 10;
const MOST_WORDS = 12;

/**
 * The command that applies a rehearsal, and ends in the folder that the rehearsal ended in. A host checks its own deny rules
 * against this one, so the original's commands stand in it too, after `false &&`, where they never run.
 */
export function applyingCommand(ticket: string, folder: string, facts: Facts, session: Session) {
  const { action, analysis, scope } = facts;
  const told = session.provenance.redact(
    {
      original: action.operation.type === 'shell' ? action.operation.command : '',
      commands: analysis.effects.flatMap(({ commands }) => commands ?? []),
    },
    scope,
  );
  const word = (text: string) => (/^[\w./:-]+$/.test(text) ? text : quoteSh(excerpt(text, 80)));
  const named = new Set(told.commands.map((words) => words.slice(0, MOST_WORDS).map(word).join(' ')).filter(Boolean));
  const writ = path.join(scope.workspace.writHome, 'bin', 'writ');
  return [
    named.size > 0 ? `${['false', ...[...named].slice(0, MOST_NAMED)].join(' && ')}; ` : '',
    `${quoteSh(writ)} apply -- ${ticket} ${quoteSh(excerpt(told.original, 500))}`,
    folder === realPath(action.cwd) ? '' : ` && cd ${quoteSh(folder)}`,
  ].join('');
}
