import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { readLedger } from '../../src/ledger/segments';
import { LedgerStore } from '../../src/ledger/store';
import { locations } from '../../src/protocol/locations';
import { assemble } from '../../src/service/parts';
import { PATIENCE } from '../../src/service/questions';
import { put } from './machine';

/** The service's parts in this process, on a test machine's disk. Opening them again is a restart. */
export function openService(machine, patience = {}) {
  const where = locations(machine.env);
  const store = new LedgerStore(where.ledger);
  const parts = assemble(where, store, { patience: { ...PATIENCE, ...patience } });
  parts.pipeline.surroundings.places = machine.places;
  onTestFinished(() => store.close());
  return parts;
}

let sessions = 0;
let calls = 0;

/**
 * A Claude Code session through the whole pipeline. A step is a bash command or `{tool, input}`, with the `output`
 * that it gives. Commands are never run, unless `run` is set.
 */
export function openSession(machine, root, { service = openService(machine), id = `session-${++sessions}` } = {}) {
  const history = () => service.ledger.history(id);

  async function send(event, payload, signal = new AbortController().signal) {
    const delivery = HOSTS['claude-code'].read(
      JSON.stringify({ session_id: id, cwd: root, hook_event_name: event, ...payload }),
    );
    if (delivery.unreadable) throw new Error(delivery.unreadable);
    return { delivery, reply: await service.hooks.reply(delivery, signal) };
  }

  function envelope(step) {
    const { tool = 'Bash', command, input = { command }, call = `call-${++calls}` } = stepOf(step);
    return { tool_name: tool, tool_input: input, tool_use_id: call };
  }

  /** The decision, with `codes` of its reasons, all its `fields`, and the `reply` to the host. */
  async function propose(step, signal?) {
    const payload = envelope(step);
    const { reply } = await send('PreToolUse', payload, signal);
    const call = payload.tool_use_id;
    const decision = readDecisions(service).findLast((other) => other.call === call);
    const fields = decision.manifest.effects.flatMap((effect) => effect.fields);
    return { ...decision, codes: decision.reasons.map(({ code }) => code), fields, reply };
  }

  async function finish(step, call) {
    const payload = envelope({ ...stepOf(step), call });
    const { output = '', failed, run } = stepOf(step);
    if (failed) return (await send('PostToolUseFailure', { ...payload, error: output })).reply;
    const printed = run ? machine.sh(root, payload.tool_input.command) : output;
    return (await send('PostToolUse', { ...payload, tool_response: perform(payload, printed, root) })).reply;
  }

  return {
    id,
    service,
    history,
    send,
    propose,
    finish,
    prompt: (text) => send('UserPromptSubmit', { prompt: text }),
    /** Proposes a step and, if it is allowed, reports its result. */
    async call(step) {
      const decision = await propose(step);
      return decision.verdict === 'allow' ? { ...decision, feedback: await finish(step, decision.call) } : decision;
    },
  };
}

export function readDecisions(service) {
  return [...readLedger(service.where.ledger)].flatMap(({ record }) =>
    record.type === 'decision' ? record.decision : [],
  );
}

function stepOf(step) {
  return typeof step === 'string' ? { command: step } : step;
}

function perform({ tool_name: tool, tool_input: input }, output, root) {
  const file = input.file_path && path.resolve(root, input.file_path);
  if (tool === 'Bash') return { stdout: output, stderr: '', interrupted: false };
  if (tool === 'Read')
    return { type: 'text', file: { filePath: file, content: fs.readFileSync(file, 'utf8'), startLine: 1 } };
  if (tool === 'WebFetch') return { code: 200, url: input.url, result: output };
  if (tool === 'Write') put(file, input.content);
  if (tool === 'Edit')
    put(
      file,
      fs.readFileSync(file, 'utf8').replace(input.old_string, () => input.new_string),
    );
  return file ? { filePath: file } : [{ type: 'text', text: output }];
}
