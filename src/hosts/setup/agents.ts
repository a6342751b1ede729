import type { HostName } from '../../model/action';
import { claudeCodeAgent } from '../claude-code/agent';
import type { Agent } from './agent';

export const AGENTS = { 'claude-code': claudeCodeAgent } as Record<HostName, Agent>;
