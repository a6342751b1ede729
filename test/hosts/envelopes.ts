import { HOSTS } from '../../src/hosts/hosts';

const claudeLike = { pre: 'PreToolUse', post: 'PostToolUse' };
const common = { session_id: 's', cwd: '/w' };
const timestamp = '2026-01-01T00:00:00Z';

/** The least that tells each host's payloads apart. */
export const ENVELOPES = {
  'claude-code': { ...claudeLike, fields: common },
  copilot: { ...claudeLike, fields: { ...common, timestamp } },
  'vscode-local': {
    ...claudeLike,
    route: 'copilot',
    fields: { ...common, timestamp, transcript_path: '/p/GitHub.copilot-chat/transcripts/s.jsonl' },
  },
  codex: { ...claudeLike, fields: common },
  gemini: { pre: 'BeforeTool', post: 'AfterTool', fields: common },
  opencode: { ...claudeLike, fields: common },
  pi: { ...claudeLike, fields: common },
  qwen: { ...claudeLike, fields: { ...common, timestamp } },
  cursor: {
    pre: 'preToolUse',
    post: 'postToolUse',
    fields: { conversation_id: 's', cursor_version: '3', cwd: '', workspace_roots: ['/w'] },
  },
};

export function send(host, fields) {
  return HOSTS[ENVELOPES[host].route ?? host].read(JSON.stringify({ ...ENVELOPES[host].fields, ...fields }));
}

export function propose(host, tool_name, tool_input, fields = {}) {
  return send(host, { hook_event_name: ENVELOPES[host].pre, tool_name, tool_input, ...fields });
}

export function report(host, tool, input, fields) {
  return propose(host, tool, input, { hook_event_name: ENVELOPES[host].post, ...fields });
}
