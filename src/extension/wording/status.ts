import { listed } from '../../model/text';
import type { AgentStatus, PolicyStatus } from '../../protocol/editor';
import { ago } from './phrases';

/** `unproven`: the hooks are written, but the agent has not been heard through them, or no probe came back. */
export type AgentState = 'guarded' | 'unproven' | 'broken' | 'unconnected' | 'absent';

export function agentState({ present, connected, probed, lastHeard, problems }: AgentStatus): AgentState {
  if (!connected) return present ? 'unconnected' : 'absent';
  if (probed === false || problems.length) return 'broken';
  return probed && lastHeard !== null ? 'guarded' : 'unproven';
}

export function describeAgent(agent: AgentStatus): string {
  const heard = agent.lastHeard === null ? 'not heard from yet' : `last heard ${ago(agent.lastHeard)}`;
  const words: Record<AgentState, string> = {
    guarded: heard,
    unproven: `set up, ${heard}`,
    broken: 'needs repair',
    unconnected: 'not connected',
    absent: 'not found',
  };
  return words[agentState(agent)];
}

export interface StatusFacts {
  /** Why the service cannot be reached. */
  failure?: string;
  waiting: number;
  /** Absent until the service has answered. */
  agents?: AgentStatus[];
  policies: PolicyStatus[];
  inDemo: boolean;
}

interface StatusSummary {
  icon: string;
  /** Follows "Writ" in the status bar. */
  state?: string;
  sentence: string;
  alarm?: 'warning' | 'error';
  /** What a click does, where there is one thing to do. */
  command?: string;
}

/** The one thing that the status bar says. It claims a guard only for agents whose hooks are proven. */
export function summaryOf({ failure, waiting, agents, policies, inDemo }: StatusFacts): StatusSummary {
  const named = (state: AgentState) =>
    listed(
      (agents ?? []).filter((agent) => agentState(agent) === state).map((agent) => agent.label),
      5,
    );
  const pausedUntil = policies.find((policy) => policy.pausedUntil)?.pausedUntil;

  if (failure)
    return {
      icon: 'error',
      state: 'not running',
      command: 'writ.showLog',
      sentence: `Writ is not running: ${failure}`,
      alarm: 'error',
    };
  if (waiting)
    return {
      icon: 'bell-dot',
      state: `${waiting} waiting`,
      command: 'writ.review',
      sentence: 'An agent waits for your answer.',
      alarm: 'warning',
    };
  if (inDemo)
    return {
      icon: 'play',
      state: 'demo',
      command: 'writ.endDemo',
      sentence: 'This window shows the demo. Your own agents ask in their own prompts until you end it.',
    };
  if (!agents) return { icon: 'loading~spin', sentence: 'Writ is starting.' };
  if (pausedUntil) {
    const time = new Date(pausedUntil).toLocaleTimeString([], { timeStyle: 'short' });
    return {
      icon: 'debug-pause',
      state: `paused until ${time}`,
      sentence: 'Writ records what agents do, and stops nothing.',
      alarm: 'warning',
    };
  }
  if (named('broken'))
    return {
      icon: 'warning',
      state: 'needs repair',
      command: 'writ.agents.focus',
      sentence: `The hooks of ${named('broken')} do not work as they should.`,
      alarm: 'warning',
    };
  if (!agents.some((agent) => agent.connected))
    return {
      icon: 'plug',
      state: 'connect agents',
      command: 'writ.connect',
      sentence: 'No agent is connected, so Writ guards nothing yet.',
    };
  if (policies.some((policy) => policy.problems.length))
    return {
      icon: 'warning',
      state: 'policy error',
      command: 'workbench.actions.view.problems',
      sentence: 'A policy file has errors: see the Problems panel.',
      alarm: 'warning',
    };
  if (policies.some((policy) => policy.profile === 'observe'))
    return { icon: 'eye', state: 'observing', sentence: 'The profile is "observe": Writ records, and stops nothing.' };
  if (policies.some((policy) => policy.unaccepted))
    return {
      icon: 'law',
      state: 'review policy',
      command: 'writ.reviewPolicy',
      sentence: "This workspace's policy loosens Writ, and waits for your review.",
    };
  if (!named('guarded'))
    return {
      icon: 'shield',
      state: 'set up',
      sentence: 'The hooks are in place, and no agent has used them yet. Start a new agent session.',
    };
  return { icon: 'workspace-trusted', sentence: `Writ guards ${named('guarded')}.` };
}
