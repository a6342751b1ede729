import { agentStatuses } from '../hosts/setup/status';
import { Activity } from '../ledger/activity';
import { readLedger } from '../ledger/segments';
import type { SessionHistory } from '../ledger/session';
import type { HostName } from '../model/action';
import { excerpt } from '../model/text';
import type { EditorMethod, MethodInput, MethodOutput } from '../protocol/editor';
import { placesFor, realPath } from '../workspace/places';
import type { Parts } from './parts';
import { previewPolicy } from './preview';
import { takeReport } from './reports';
import { undo } from './undo';
import { isOn } from './windows';

type Methods = {
  [Name in EditorMethod]: (
    input: MethodInput<Name>,
    signal: AbortSignal,
  ) => MethodOutput<Name> | Promise<MethodOutput<Name>>;
};

/** What a caller that knows the editor's secret can do. */
export function editorMethods(parts: Parts): Methods {
  const { where, ledger, guard, policies, snapshots, windows } = parts;
  const changed = () => {
    windows.tell({ type: 'status' });
    return {};
  };
  const sessionsOn = (folders: readonly string[]) => {
    const real = folders.map(realPath);
    return [...ledger.sessions.values()]
      .filter(({ workspace }) => isOn(real, workspace))
      .sort((a, b) => b.lastAt - a.lastAt);
  };
  const callsOf = ({ session, startedAt }: SessionHistory) =>
    new Activity(readLedger(where.ledger, { mentioning: [session, 'undo'], since: startedAt }))
      .calls()
      .filter(({ decision }) => decision.manifest.principal.session === session);

  return {
    async answer(input) {
      const settlement = await parts.waiting.answer(input);
      if (input.choice === 'always') changed();
      return { settlement };
    },
    async text({ blob }) {
      const bytes = /^[0-9a-f]{40}$/.test(blob) ? snapshots.get(blob) : undefined;
      if (!bytes || bytes.includes(0)) return { text: null };
      // A blob belongs to no one workspace, so the secrets of each open one are taken out.
      const workspaces = new Map([...ledger.sessions.values()].map((history) => [history.workspace, history]));
      let text = new TextDecoder().decode(bytes);
      for (const { host, session, workspace } of workspaces.values()) {
        if (windows.all.size > 0 && windows.on(workspace).length === 0) continue;
        const live = guard.session({ principal: { host, session }, cwd: workspace });
        text = await live.provenance.redact(text, live.scope());
      }
      return { text };
    },
    evidence({ id }) {
      const all = [...ledger.sessions.values()].flatMap(({ evidence }) => evidence);
      return { evidence: all.find((evidence) => evidence.id === id) ?? null };
    },
    sessions: ({ folders }) =>
      sessionsOn(folders).map(({ session, host, workspace, lastAt, prompts, evidence }) => ({
        session,
        host,
        workspace,
        lastAt,
        title: excerpt(prompts[0]?.text ?? ''),
        exposed: evidence.some(({ outside }) => outside),
      })),
    session({ session }) {
      const history = ledger.sessions.get(session);
      return {
        prompts: history?.prompts ?? [],
        evidence: history?.evidence ?? [],
        actions: history ? callsOf(history) : [],
      };
    },
    async undo({ id }) {
      const report = await undo(id, where.ledger, ledger, snapshots);
      for (const { session, workspace } of ledger.sessions.values())
        windows.tell({ type: 'activity', session }, workspace);
      return report;
    },
    async agents(input) {
      const heard = (name: HostName) =>
        [...ledger.sessions.values()]
          // The Local agent runs Copilot's hooks.
          .filter(({ host }) => (host === 'vscode-local' ? 'copilot' : host) === name)
          .reduce<number | null>((latest, { lastAt }) => Math.max(latest ?? 0, lastAt), null);
      return (await agentStatuses(where, input)).map((status) => ({ ...status, lastHeard: heard(status.host) }));
    },
    report: (input, signal) => takeReport(input, parts, signal),
    policy: ({ folder }) => ({
      ...policies.status(placesFor(folder, where), folder),
      pausedUntil: ledger.pausedUntil > Date.now() ? ledger.pausedUntil : null,
    }),
    acceptPolicy({ folder, blob }) {
      const places = placesFor(folder, where);
      policies.accept(places, blob);
      ledger.record({ type: 'policy-accepted', workspace: places.root, blob });
      return changed();
    },
    previewPolicy({ folder, text }) {
      const places = placesFor(folder, where);
      const recent = sessionsOn([folder])
        .filter(({ workspace }) => workspace === places.root)
        .slice(0, 10);
      const decisions = recent.flatMap(callsOf).map(({ decision }) => decision);
      return previewPolicy(decisions, policies, places, text);
    },
    configure(settings) {
      policies.configure(settings);
      return changed();
    },
    windows: ({ folder }) => ({ count: windows.on(realPath(folder)).length }),
    pause({ minutes }) {
      ledger.record({ type: 'pause', until: Math.round(Date.now() + minutes * 60_000) });
      return changed();
    },
    unsaved({ path, text }) {
      parts.unsaved.set(realPath(path), text);
      return {};
    },
  };
}
