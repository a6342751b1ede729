import { Ledger, type RecordStore } from '../ledger/ledger';
import { ActivityLog } from '../pipeline/activity-log';
import { Marks } from '../pipeline/confinement/marks';
import { Pipeline } from '../pipeline/pipeline';
import { Policies } from '../pipeline/policy-files';
import { ProjectAnswers } from '../pipeline/project-answers';
import { type Surroundings, UnsavedFiles } from '../pipeline/surroundings';
import type { Locations } from '../protocol/locations';
import type { ToolReply } from '../protocol/planning';
import { openWorkspace } from '../workspace/disk';
import { placesFor } from '../workspace/places';
import { Snapshots } from '../workspace/snapshots';
import { withWatchedStamps } from '../workspace/watch/status';
import { Hooks } from './hooks';
import { PATIENCE, Questions } from './questions';
import { StatusFeed } from './status';
import { LentModels, WindowCalls } from './window-calls';
import { Windows } from './windows';

/** This machine's disk and policies, around a ledger. */
export function machineSurroundings(where: Locations, ledger: Ledger, policies = new Policies(where)): Surroundings {
  return {
    ledger,
    places: (folder) => placesFor(folder, where),
    workspace: (places) => withWatchedStamps(openWorkspace(places)),
    policy: (places) => policies.of(places),
    projectAnswers: new ProjectAnswers(where.answers),
    marks: new Marks(where.writHome),
  };
}

type ServiceOptions = Pick<Surroundings, 'rehearses' | 'sandbox'> & { patience?: typeof PATIENCE };

/** The parts of the service, wired together, with the past read from the ledger. */
export function assemble(
  where: Locations,
  store: RecordStore,
  { patience = PATIENCE, ...isolation }: ServiceOptions = {},
) {
  const windows = new Windows();
  const policies = new Policies(where);
  const snapshots = new Snapshots(where.blobs);
  const unsaved = new UnsavedFiles();
  const models = new LentModels();
  const ledger = new Ledger(snapshots, store);
  ledger.onRecord = (record) => {
    if ('session' in record)
      windows.tell(
        { type: 'activity', session: record.session },
        ledger.overview.sessions.get(record.session)?.workspace,
      );
  };
  const pipeline = new Pipeline({
    ...machineSurroundings(where, ledger, policies),
    ...isolation,
    marks: new Marks(where.writHome, { saves: true }),
    snapshots,
    unsaved,
    planner: (workspace) => models.on(workspace),
    onEscape: (workspace, decision, messages) => windows.tell({ type: 'escape', decision, messages }, workspace),
    onStoreGrown: () => void activity.prune().catch(console.error),
  });
  const activity: ActivityLog = new ActivityLog(where.ledger, pipeline, snapshots);
  const questions = new Questions(pipeline, windows, patience);
  return {
    where,
    windows,
    policies,
    snapshots,
    unsaved,
    models,
    invocations: new WindowCalls<ToolReply['reply']>(),
    ledger,
    pipeline,
    questions,
    status: new StatusFeed(where, windows, policies, pipeline.surroundings),
    activity,
    hooks: new Hooks(pipeline, questions),
  };
}

export type Parts = ReturnType<typeof assemble>;
