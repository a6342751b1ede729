import { count, listed } from '../../model/text';
import type { AgentStatus, PolicyStatus } from '../../protocol/editor';
import { ago } from '../../wording/phrases';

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

const MOST_STATES = 2;

const labelsOf = (agents: AgentStatus[], state: AgentState) =>
  agents.filter((agent) => agentState(agent) === state).map((agent) => agent.label);

/** Each way in which Writ stops less than it should, the most telling first. */
function shortfalls(agents: AgentStatus[], policies: PolicyStatus[]): StatusSummary[] {
  const pausedUntil = policies.find((policy) => policy.pausedUntil)?.pausedUntil;
  const broken = labelsOf(agents, 'broken');
  const found: (StatusSummary | false)[] = [
    typeof pausedUntil === 'number' && {
      icon: 'debug-pause',
      state: `paused until ${new Date(pausedUntil).toLocaleTimeString([], { timeStyle: 'short' })}`,
      command: 'writ.showMenu',
      sentence: 'Writ records what agents do, and stops nothing.',
      alarm: 'warning',
    },
    policies.some((policy) => policy.profile === 'observe') && {
      icon: 'eye',
      state: 'observing',
      sentence: 'The profile is "observe": Writ records, and stops nothing.',
    },
    broken.length > 0 && {
      icon: 'warning',
      state: 'needs repair',
      command: 'writ.agents.focus',
      sentence: `The hooks of ${listed(broken, 8)} do not work as they should.`,
      alarm: 'warning',
    },
    !agents.some((agent) => agent.connected) && {
      icon: 'plug',
      state: 'connect agents',
      command: 'writ.connect',
      sentence: 'No agent is connected, so Writ guards nothing yet.',
    },
    policies.some((policy) => policy.problems.length) && {
      icon: 'warning',
      state: 'policy error',
      command: 'workbench.actions.view.problems',
      sentence: 'A policy file has errors: see the Problems panel.',
      alarm: 'warning',
    },
    policies.some((policy) => policy.unaccepted) && {
      icon: 'law',
      state: 'review policy',
      command: 'writ.reviewPolicy',
      sentence: "This workspace's policy loosens Writ, and waits for your review.",
    },
  ];
  return found.filter((shortfall) => shortfall !== false);
}

/** It claims a guard only for agents whose hooks are proven, and only while nothing falls short. */
function guardOf(agents: AgentStatus[] | undefined, policies: PolicyStatus[]): StatusSummary[] {
  if (!agents) return [{ icon: 'loading~spin', sentence: 'Writ is starting.' }];
  const states = shortfalls(agents, policies);
  const guarded = labelsOf(agents, 'guarded');
  if (!states.length)
    states.push(
      guarded.length
        ? { icon: 'workspace-trusted', sentence: `Writ guards ${listed(guarded, 8)}.` }
        : {
            icon: 'shield',
            state: 'set up',
            sentence: 'The hooks are in place, and no agent has used them yet. Start a new agent session.',
          },
    );
  const unguarded = labelsOf(agents, 'unconnected');
  if (unguarded.length && agents.some((agent) => agent.connected))
    states.push({
      icon: 'warning',
      state: `${unguarded.length > 1 ? count(unguarded.length, 'agent') : unguarded[0]} not guarded`,
      command: 'writ.agents.focus',
      sentence: `Installed, and not connected: ${listed(unguarded, 8)}.`,
    });
  return states;
}

/** What the status bar says. Its text has room for the first states, and its tooltip for all. */
export function summaryOf({ failure, waiting, agents, policies, inDemo }: StatusFacts): StatusSummary {
  if (failure)
    return {
      icon: 'error',
      state: 'not running',
      command: 'writ.showLog',
      sentence: `Writ is not running: ${failure}`,
      alarm: 'error',
    };
  const question: StatusSummary = {
    icon: 'bell-dot',
    state: `${waiting} waiting`,
    command: 'writ.review',
    sentence: 'An agent waits for your answer.',
    alarm: 'warning',
  };
  const demo: StatusSummary = {
    icon: 'play',
    state: 'demo',
    command: 'writ.endDemo',
    sentence: 'This window shows the demo. It ends when one of your own agents has a question.',
  };
  const states = [...(waiting ? [question] : []), ...(inDemo ? [demo] : guardOf(agents, policies))];
  const named = states.filter(({ state }) => state);
  return {
    icon: (named[0] ?? states[0])?.icon ?? 'shield',
    state: named
      .slice(0, MOST_STATES)
      .map(({ state }) => state)
      .join(', '),
    sentence: states.map(({ sentence }) => sentence).join(' '),
    alarm: states.find(({ alarm }) => alarm)?.alarm,
    command: named.slice(0, MOST_STATES).find(({ command }) => command)?.command,
  };
}
