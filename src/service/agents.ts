import type { AgentStatus } from '../protocol/editor';
import type { Parts } from './parts';

export async function agentStatuses(
  _parts: Parts,
  _folders: readonly string[],
  _probe: boolean,
): Promise<AgentStatus[]> {
  return [];
}
