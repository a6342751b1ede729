import { previewPolicy } from '../pipeline/preview';
import type { EditorMethod, MethodInput, MethodOutput } from '../protocol/editor';
import { placesFor, realPath } from '../workspace/places';
import type { Parts } from './parts';
import { takeReport } from './reports';
import { isOn } from './windows';

const MOST_ACTIONS_SHOWN = 2000;
const MOST_SESSIONS_PREVIEWED = 10;
const MOST_SESSIONS_WITH_ANSWERS = 20;

type Methods = {
  [Name in EditorMethod]: (
    input: MethodInput<Name>,
    signal: AbortSignal,
  ) => MethodOutput<Name> | Promise<MethodOutput<Name>>;
};

/** What a caller that knows the editor's secret can do. */
export function editorMethods(parts: Parts): Methods {
  const { where, ledger, pipeline, policies, snapshots, windows, activity, status } = parts;
  const { projectAnswers } = pipeline.surroundings;
  const changed = () => {
    status.publish();
    return {};
  };
  /** Newest first. */
  const sessions = () => [...ledger.overview.sessions.values()].reverse();
  const sessionsOn = (folders: readonly string[]) => {
    const real = folders.map(realPath);
    return sessions().filter(({ workspace }) => isOn(real, workspace));
  };

  return {
    answer: async (input) => ({ settlement: await parts.questions.answer(input) }),
    answers({ folders }) {
      const real = folders.map(realPath);
      const ofProjects = Object.entries(projectAnswers?.all() ?? {})
        .filter(([workspace]) => isOn(real, workspace))
        .flatMap(([workspace, answers]) => answers.map((answer) => ({ ...answer, workspace, session: null })));
      const ofSessions = sessionsOn(folders)
        .slice(0, MOST_SESSIONS_WITH_ANSWERS)
        .flatMap(({ session, workspace }) =>
          [...(ledger.history(session)?.answers.values() ?? [])].map((answer) => ({ ...answer, workspace, session })),
        );
      return [...ofProjects, ...ofSessions]
        .map(({ id, at, subject, workspace, session }) => ({ id, at, about: subject.about, workspace, session }))
        .sort((one, other) => other.at - one.at);
    },
    revoke({ id, session }) {
      if (session && ledger.history(session)?.answers.has(id))
        ledger.record({ type: 'revocation', session, answer: id });
      else if (!projectAnswers?.revoke(id)) throw new Error(`Writ remembers no answer with the id ${id}.`);
      return {};
    },
    async text({ blob }) {
      const bytes = /^[0-9a-f]{40}$/.test(blob) ? snapshots.get(blob) : undefined;
      if (!bytes || bytes.includes(0)) return { text: null };
      // A blob belongs to no one workspace, so the secrets of each open one are taken out.
      const workspaces = new Map(
        sessions()
          .reverse()
          .map((facts) => [facts.workspace, facts]),
      );
      let text = new TextDecoder().decode(bytes);
      for (const { host, session, workspace } of workspaces.values()) {
        if (windows.all.size > 0 && windows.on(workspace).length === 0) continue;
        const live = pipeline.session({ principal: { host, session }, cwd: workspace });
        text = live.provenance.redact(text, live.scope());
      }
      return { text };
    },
    evidence: ({ id }) => ({ evidence: activity.evidence(id) ?? null }),
    sessions: ({ folders }) => sessionsOn(folders).map(({ startedAt, gap, records, ...summary }) => summary),
    session({ session }) {
      const { prompts = [], evidence = [], plans } = ledger.history(session) ?? {};
      const actions = activity.calls(session).slice(-MOST_ACTIONS_SHOWN);
      return { prompts, evidence, actions, undos: activity.undos(session), plans: [...(plans?.values() ?? [])] };
    },
    modelReply(reply) {
      parts.models.questions.reply(reply);
      return {};
    },
    toolReply(reply) {
      parts.invocations.reply(reply);
      return {};
    },
    strike({ session, prompt, step }) {
      const steps = ledger.history(session)?.plans.get(prompt)?.plan?.steps;
      if (!steps?.some(({ id }) => id === step)) throw new Error('The plan has no such step.');
      ledger.record({ type: 'strike', session, prompt, step });
      return {};
    },
    undo: (request) => activity.undo(request),
    catchUp: () => activity.catchUp().then(() => ({})),
    saved({ path }) {
      for (const { saves, passing } of snapshots.openCalls())
        for (const witness of [saves, passing]) witness.noteEditorSave(realPath(path));
      return {};
    },
    agents: (input) => status.agents(input),
    status: (input) => status.of(input),
    report: (input, signal) => takeReport(input, parts, signal),
    acceptPolicy({ folder, blob }) {
      const places = placesFor(folder, where);
      policies.accept(places, blob);
      ledger.record({ type: 'policy-accepted', workspace: places.root, blob });
      return changed();
    },
    previewPolicy({ folders, file, text }) {
      const roots = new Set(folders.map((folder) => placesFor(folder, where).root));
      return [...roots].flatMap((root) => {
        const recent = sessions().filter(({ workspace }) => workspace === root);
        const calls = recent.slice(0, MOST_SESSIONS_PREVIEWED).flatMap(({ session }) => activity.calls(session));
        const places = placesFor(root, where);
        const proposed = policies.withText(places, file, text);
        return proposed
          ? previewPolicy(
              calls.map(({ decision }) => decision),
              policies.of(places),
              proposed,
            )
          : [];
      });
    },
    configure(settings) {
      policies.configure(settings);
      return changed();
    },
    windows: ({ folder }) => ({ count: windows.on(realPath(folder)).length }),
    pause({ minutes }) {
      if (minutes > 0 && policies.everywhere().locked)
        throw new Error(`The managed policy ${where.managedPolicy} allows no pause.`);
      ledger.record({ type: 'pause', until: Math.round(Date.now() + minutes * 60_000) });
      return changed();
    },
    unsaved({ path, text }) {
      parts.unsaved.set(realPath(path), text);
      return {};
    },
  };
}
