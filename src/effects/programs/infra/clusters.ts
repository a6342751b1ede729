import { excerpt } from '../../../model/text';
import { protectedField } from '../../finding';
import type { Invocation } from '../invocation';
import { followOn, lossOf, reportThere } from '../other-machine';
import { builtPackages } from '../packages/contents';
import {
  apply,
  destroys,
  given,
  harmless,
  printsSecret,
  programs,
  type Table,
  unlessDryRun,
  withOptions,
} from '../subcommands';

/** Manifests and charts from a URL, and servers named on the command line, need backing. */
function addressesOf(use: Invocation) {
  const words = [...use.operands, ...use.values('-f --filename -k --kustomize --values --repo -s --server')];
  return words.filter(({ text }) => /^(https?|oci):\/\//.test(text)).map(({ text }) => protectedField('url', text));
}

const looks = (use: Invocation) => use.report('infra.read', { fields: addressesOf(use) });
const changes = unlessDryRun((use) =>
  use.report('infra.change', { fields: addressesOf(use), target: use.operands.at(-1)?.text }),
);

const HOLDS_DATA =
  /^(ns|namespaces?|pvc?|persistentvolume\w*|sts|statefulsets?|secrets?|crds?|customresourcedefinitions?|all)(\/|$)/i;
const namesAny = (use: Invocation, kinds: RegExp) =>
  use.operands.some(({ text }) => text.split(',').some((kind) => kinds.test(kind)));

const KUBECTL: Table = {
  get: (use) => {
    looks(use);
    return namesAny(use, /^secrets?(\/|$)/i) && !/^(wide|name|)$/.test(use.value('-o --output')?.text ?? '')
      ? printsSecret(use)
      : {};
  },
  'describe logs top explain events diff wait version cluster-info api-resources api-versions kustomize port-forward completion':
    looks,
  auth: { 'can-i whoami': looks, '*': changes },
  rollout: { 'status history': looks, 'restart undo pause resume': changes },
  config: {
    view: given('--raw --flatten', printsSecret, harmless),
    'current-context get-contexts get-clusters get-users': harmless,
    '*': 'system.change',
  },
  delete: unlessDryRun((use) =>
    use.report('infra.change', {
      target: use.operands.at(-1)?.text,
      ...((namesAny(use, HOLDS_DATA) || use.has('--all')) && {
        loss: { of: 'data', what: `all that ${excerpt(use.operands.map(({ text }) => text).join(' '), 60)} holds` },
      }),
    }),
  ),
  exec: async (use) => {
    const pod = use.operands[0]?.text ?? '';
    const place = `in ${excerpt(pod, 60)}`;
    const { origins } = use;
    const start = use.args.findIndex(({ text }) => text === '--') + 1;
    const there = await followOn(use.call, place, start > 0 ? use.args.slice(start) : use.operands.slice(1));
    use.report('remote.run', {
      carries: origins,
      ...(there.onlyReads && { stakes: 'ordinary' }),
      ...lossOf(there.deleted, place),
    });
    return reportThere(use, there);
  },
  'attach debug cp': 'remote.run',
  'apply create replace patch edit scale autoscale set label annotate expose run drain cordon uncordon taint certificate':
    changes,
};

const HELM: Table = {
  'list ls status history show search template lint env diff': looks,
  get: { 'values all manifest': printsSecret, '*': looks },
  'create package dependency dep pull': 'code.run',
  repo: { add: looks, 'list update index remove': harmless },
  'install upgrade rollback test': changes,
  'uninstall delete del un': unlessDryRun(destroys('infra.change', 'the release with its resources')),
  push: (use) => use.report('package.publish', { carries: [...use.origins, ...builtPackages(use)] }),
  'plugin registry': { list: harmless, '*': 'system.change' },
};

const destroysAll = destroys('infra.change', 'the resources that it manages, with their data');

const TERRAFORM: Table = {
  'init get fmt validate plan providers graph console': 'code.run',
  show: looks,
  output: (use) =>
    apply(use.has('-raw -json') && namesAny(use, /secret|password|token|key/i) ? printsSecret : looks, use),
  apply: given('-destroy --destroy', destroysAll, changes),
  destroy: destroysAll,
  state: { 'list show': looks, pull: printsSecret, '*': changes },
  workspace: { 'list show select': harmless, '*': changes },
  'import refresh taint untaint force-unlock test': changes,
  'login logout': 'system.change',
  'run-all run': (use) => apply(TERRAFORM, use),
};

const PULUMI: Table = {
  'preview install new': 'code.run',
  'whoami about logs': looks,
  'up update refresh import cancel state': changes,
  'destroy down': destroysAll,
  stack: { 'rm import': destroysAll, 'init rename': changes, '(none) *': given('--show-secrets', printsSecret, looks) },
  config: { 'set rm set-all': 'code.run', get: printsSecret, '(none)': given('--show-secrets', printsSecret, looks) },
  'login logout': 'system.change',
};

const KUBE_VALUED =
  '-n --namespace --context --kube-context --kubeconfig --cluster --user -s --server --token --as -f --filename -k ' +
  '--kustomize -l --selector -o --output -c --container --values --set --repo --version --timeout';

export const CLUSTER_PROGRAMS = programs({
  'kubectl oc': withOptions(KUBE_VALUED, KUBECTL),
  helm: withOptions(KUBE_VALUED, HELM),
  kustomize: 'code.run',
  'terraform tofu terragrunt': withOptions({ valued: '-var -var-file -target -out', singleDashLong: true }, TERRAFORM),
  pulumi: withOptions('-s --stack -C --cwd', PULUMI),
  'ansible ansible-playbook': given('--syntax-check --list-hosts --list-tasks', harmless, 'remote.run'),
  'kind minikube k3d vagrant colima': {
    'delete destroy': 'infra.change',
    cluster: { delete: 'infra.change', '*': 'code.run' },
    '*': 'code.run',
  },
});
