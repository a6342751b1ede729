import path from 'node:path';
import { addressOf } from '../model/address';
import type { Decision } from '../model/decision';
import type { AttributedEffect } from '../model/manifest';

/** OpenTelemetry's severity numbers. */
const SEVERITIES = {
  allow: { severityNumber: 9, severityText: 'INFO' },
  ask: { severityNumber: 13, severityText: 'WARN' },
  deny: { severityNumber: 17, severityText: 'ERROR' },
};

const MOST_VALUES = 20;
const LONGEST_VALUE = 300;

/**
 * What leaves the machine of a decision. It is built from names alone: a command, a summary or a message could quote a
 * prompt, a file's content or a secret that Writ does not know. Collectors read these keys, so add some and change none.
 */
export function logRecordOf(decision: Decision, at: number) {
  const { id, call, follows, tool, verdict, reasons, manifest, rewrite } = decision;
  const { principal, workspace, effects, policyEpoch } = manifest;
  const valuesOf = (...types: string[]) =>
    effects
      .flatMap(({ fields }) => fields)
      .flatMap(({ type, role, value }) => (role === 'protected' && types.includes(type) ? value : []));
  const kinds = names(effects.map(({ kind }) => kind));
  return {
    timestamp: at,
    eventName: 'writ.decision',
    ...SEVERITIES[verdict],
    body: `${verdict} ${kinds.join(', ') || tool}`,
    attributes: {
      'log.record.uid': id,
      'session.id': principal.session,
      'writ.host': principal.host,
      'writ.workspace': workspace,
      'writ.tool': tool,
      ...(call !== null && { 'writ.call': call }),
      ...(follows && { 'writ.follows': follows }),
      'writ.verdict': verdict,
      'writ.reasons': names(reasons.map(({ code }) => code)),
      'writ.effects': kinds,
      'writ.programs': names(effects.flatMap(programsOf)),
      'writ.paths': names(effects.flatMap(({ path: file }) => file ?? [])),
      'writ.refs': names(valuesOf('ref')),
      'writ.packages': names(valuesOf('package').filter((name) => !name.includes(':'))),
      'writ.destinations': names([
        ...valuesOf('remote', 'host'),
        ...valuesOf('url').flatMap((url) => addressOf(url)?.host ?? []),
      ]),
      'writ.confined': rewrite?.how === 'confined',
      'writ.policy': policyEpoch,
    },
  };
}

function programsOf({ commands = [] }: AttributedEffect): string[] {
  return commands.map(([program = '']) => path.basename(program));
}

/** A value with a space or a line break may be text that only stood where a name was expected. */
function names(values: readonly string[]): string[] {
  const plain = values.filter(
    (value) => value.length <= LONGEST_VALUE && (path.isAbsolute(value) || /^\S+$/.test(value)),
  );
  return [...new Set(plain)].slice(0, MOST_VALUES);
}
