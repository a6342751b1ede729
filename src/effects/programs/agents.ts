import { type Handler, harmless, programs, type Table } from './subcommands';

const UNGUARDED = /^--(dangerously-|yolo$|allow-all|yes-always$)|^(--[\w-]+=)?(bypassPermissions|danger-full-access)$/;

const starts: Handler = (use) => {
  use.prediction.inexact('another agent may change any file');
  use.report('agent.start', {
    summary: `start another agent, ${use.call.name}`,
    target: use.call.name,
    verb: 'run',
    ...(use.call.args.some(({ text }) => UNGUARDED.test(text)) && { concern: { type: 'unguarded-agent' } }),
  });
  return { stdout: { text: '', known: false, origins: [{ kind: 'agent', name: `the reply of ${use.call.name}` }] } };
};

const SETTINGS: Table = {
  'list ls get show status': harmless,
  '*': (use) =>
    use.report('config.change', { topic: 'agent-settings', target: use.subcommand[0], verb: use.operands[0]?.text }),
};

const AGENT: Table = {
  'mcp config plugin plugins extensions features': SETTINGS,
  'doctor completion': harmless,
  'login logout auth update upgrade install setup-token': { status: harmless, '(none) *': 'system.change' },
  'exec run review': { review: starts, '(none) *': starts },
  '(none)': (use) => (use.args.length === 1 && use.has('-v -V -h') ? {} : starts(use)),
  '*': starts,
};

export const AGENT_PROGRAMS = programs({
  'claude codex copilot gemini cursor-agent aider opencode pi amp qwen cline droid kiro-cli': AGENT,
});
