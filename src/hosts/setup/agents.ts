import type { HostName } from '../../model/action';
import { claudeCodeAgent } from '../claude-code/agent';
import { codexAgent } from '../codex/agent';
import { copilotAgent } from '../copilot/agent';
import { cursorAgent } from '../cursor/agent';
import { geminiAgent } from '../gemini/agent';
import type { Agent } from './agent';

export const AGENTS: Record<HostName, Agent> = {
  'claude-code': claudeCodeAgent,
  copilot: copilotAgent,
  codex: codexAgent,
  gemini: geminiAgent,
  cursor: cursorAgent,
};
