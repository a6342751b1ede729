import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { shellWord } from '../../../src/model/quoting';
import { openMachine, put, WRIT } from '../../support/machine';

let ids = 0;

/** A connected machine with a repository, where Claude Code is played through the installed hook. */
export function openDesk(repository = {}) {
  const machine = openMachine();
  const root = machine.repository(repository);
  machine.writ(root, 'init', '--host', 'claude-code');
  const client = path.join(machine.writHome, 'bin/writ-hook');

  function session(cwd = root) {
    const id = `session-${++ids}`;
    const payload = (event, fields) =>
      JSON.stringify({ session_id: id, cwd, permission_mode: 'default', hook_event_name: event, ...fields });
    const hook = (event, fields) => {
      const { stdout } = spawnSync('sh', [client, 'claude-code', 'gate'], {
        env: machine.env,
        input: payload(event, fields),
      });
      return stdout.length > 0 ? JSON.parse(stdout).hookSpecificOutput : {};
    };
    /** Nothing is run. With an `output`, the call is reported as run, as after a yes in the agent's own prompt. */
    function call(tool_name, tool_input, output?) {
      const fields = { tool_name, tool_input, tool_use_id: `call-${++ids}` };
      const { permissionDecision = 'pass', permissionDecisionReason, updatedInput } = hook('PreToolUse', fields);
      if (output !== undefined)
        hook('PostToolUse', { ...fields, tool_input: updatedInput ?? tool_input, tool_response: { stdout: output } });
      return { verdict: permissionDecision, reason: permissionDecisionReason };
    }
    const prompt = (text) => hook('UserPromptSubmit', { prompt: text });
    return { id, payload, prompt, call, run: (command, output?) => call('Bash', { command }, output) };
  }

  /** Runs the command on a terminal, at which a person types this. */
  function atTerminal(args, typed = '') {
    const command = [process.execPath, WRIT, ...args].map(shellWord).join(' ');
    const options = { cwd: root, env: { ...machine.env, NO_COLOR: '1' }, input: typed, encoding: 'utf8' };
    return spawnSync('script', ['-qec', command, '/dev/null'], options).stdout.replaceAll('\r', '');
  }

  const writ = (...args) => machine.writ(root, ...args);
  const rows = (...args) =>
    writ(...args, '--json')
      .stdout.split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const setPolicy = (file, keys) => put(file, JSON.stringify({ version: 1, ...keys }, null, 2));
  const files = { own: path.join(machine.writHome, 'policy.json'), shared: path.join(root, '.writ/policy.json') };
  return { machine, root, client, session, atTerminal, writ, rows, setPolicy, files };
}
