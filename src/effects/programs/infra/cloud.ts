import { excerpt } from '../../../model/text';
import type { Data } from '../../data';
import { protectedField } from '../../finding';
import type { Invocation } from '../invocation';
import { isLoopback } from '../network/request';
import {
  apply,
  destroys,
  given,
  type Handler,
  harmless,
  lookUp,
  type ProgramRule,
  printsSecret,
  programs,
  type Table,
  unlessDryRun,
  withOptions,
} from '../subcommands';

/** Cloud tools have thousands of commands, and name them all with the same few verbs. */
const VERBS: Record<string, 'looks' | 'builds' | 'changes' | 'deletes' | 'signs in' | 'connects'> = {
  'list ls get describe show status info inspect logs log tail read whoami view search lookup query scan head filter wait validate diff check version history top ps releases du cat stat':
    'looks',
  'build dev serve synth init local emulators package types typegen generate doctor link': 'builds',
  'deploy up create add put set update apply publish promote rollback restart start stop scale run invoke submit execute send import enable disable modify attach detach push upload sync bootstrap redeploy launch unset reboot':
    'changes',
  'delete destroy remove rm rb terminate purge down reset drop': 'deletes',
  'login logout configure activate': 'signs in',
  'ssh scp console shell connect': 'connects',
};
const SECRET_COMMAND =
  /\b(get-secret-value|get-login-password|get-session-token|get-authorization-token|export-credentials|assume-role|(print|get)-(access-|identity-)?token|auth token|secrets versions access|secret show|keys list|list-keys|show-connection-string|create-access-key|decrypt|configure get)\b|--with-decryption/;

function endpointOf(use: Invocation): Data | undefined {
  return use.value('--endpoint-url') ?? use.call.env.get('AWS_ENDPOINT_URL');
}

/** Finds the verb among the first few operands. One that changes something wins, since a name may look like a verb. */
const byVerb: Handler = (use) => {
  const words = use.operands.map(({ text }) => text);
  if (words.at(-1) === 'help' || (use.args.at(-1)?.text === '--help' && use.args.length === words.length + 1))
    return {};
  if (SECRET_COMMAND.test(use.args.map(({ text }) => text).join(' '))) return printsSecret(use);
  // `aws SERVICE VERB-NOUN`, and `gcloud run` is a product.
  const candidates =
    use.call.name === 'aws'
      ? words.slice(1, 2)
      : words.slice(0, 5).filter((word, at) => at > 0 || use.call.name !== 'gcloud' || !/^(run|deploy)$/.test(word));
  const verbs = candidates
    .flatMap((word) => word.split(':'))
    .map((word) => word.replace(/^batch-/, '').replace(/-.*/, ''));
  const verb =
    verbs.find((word) => lookUp(VERBS, word) === 'deletes') ?? verbs.find((word) => lookUp(VERBS, word)) ?? '';
  const endpoint = endpointOf(use);
  const fields = endpoint ? [protectedField('url', endpoint.text)] : [];
  const isEmulated = endpoint && URL.canParse(endpoint.text) && isLoopback(new URL(endpoint.text).hostname);
  const does = lookUp(VERBS, verb);
  if (does === 'looks') return use.report('infra.read', { verb, fields });
  if (does === 'builds' || isEmulated || use.has('--local')) return use.runsCode();
  if (does === 'signs in' || use.operands[0]?.text === 'configure') return use.report('system.change', { verb });
  if (!does) return use.unknown();
  if (use.enabled('--dry-run --dryrun')) return use.report('infra.read', { verb, fields });
  const loses = does === 'deletes' && { loss: { of: 'data', what: `what ${use.title} removes` } as const };
  return use.report(does === 'connects' ? 'remote.run' : 'infra.change', {
    verb,
    fields,
    target: words.at(-1),
    ...loses,
  });
};

const inBucket = ({ text }: Data) => /^(s3|gs):\/\//.test(text);

/** Copies between this machine and a bucket. */
const transfers = unlessDryRun(async (use) => {
  const [source, destination] = [use.operands[0], use.operands.at(-1)];
  if (!source || !destination) return {};
  const endpoint = endpointOf(use);
  const fields = [...use.operands.filter(inBucket), ...(endpoint ? [endpoint] : [])].map(({ text }) =>
    protectedField('url', text),
  );
  const deletes = use.has('--delete -d --delete-unmatched-destination-objects');
  if (!inBucket(destination)) {
    if (deletes || use.verb === 'mv') return use.unknown('which deletes files that Writ cannot list');
    const origin = { kind: 'download', name: excerpt(source.text), url: source.text } as const;
    use.prediction.inexact('what is in the bucket is not known');
    use.report('net.read', { fields });
    if (destination.text === '-') return { stdout: { text: '', known: false, origins: [origin] } };
    const isFolder = use.prediction.disk.entry(use.resolve(destination))?.type === 'directory';
    if (use.verb === 'cp' && !use.has('--recursive -r'))
      await use.write(
        isFolder ? { ...destination, text: `${destination.text}/${source.text.replace(/.*\//, '')}` } : destination,
        [origin],
      );
    return {};
  }
  const carries = [...use.origins];
  for (const local of use.operands.filter((word) => !inBucket(word))) carries.push(...(await use.pack(local)));
  return use.report('net.send', {
    verb: 'upload',
    target: destination.text,
    fields,
    carries,
    ...(deletes && { loss: { of: 'data', what: `the files in ${excerpt(destination.text)} that are not here` } }),
  });
});

const STORAGE: Table = { 'cp mv sync rsync': transfers };

function storage(rest: ProgramRule): Handler {
  return (use) => {
    const inner = use.call.name === 'gsutil' ? use : use.descend()?.rest;
    const isTransfer = use.call.name === 'gsutil' || /^(s3|storage)$/.test(inner?.verb ?? '');
    return inner && isTransfer && lookUp(STORAGE, inner.operands[0]?.text ?? '')
      ? apply(STORAGE, inner)
      : apply(rest, use);
  };
}

const VALUED =
  '--profile --region --output --query --endpoint-url --project --zone --format --filter --account --subscription ' +
  '-g --resource-group -n --name -o -a --app -e --env --stage -c --config --scope --token --exclude --include --acl --cache-control --content-type';

export const CLOUD_PROGRAMS = programs({
  'aws gcloud gsutil': withOptions(
    VALUED,
    storage((use) => (use.operands.length > 0 ? byVerb(use) : {})),
  ),
  'az doctl eksctl hcloud flyctl fly netlify wrangler firebase railway render serverless sls sam cdk sst amplify eas kamal argocd flux skaffold':
    withOptions(VALUED, { '(none)': harmless, '*': byVerb }),
  rclone: {
    'ls lsd lsl lsf lsjson size tree check about listremotes': 'infra.read',
    'sync bisync move moveto delete deletefile purge': unlessDryRun(
      destroys('infra.change', 'the files that rclone removes or replaces'),
    ),
    '*': unlessDryRun((use) => use.unknown('whose remotes Writ cannot see')),
  },
  heroku: withOptions(VALUED, {
    'config config:get auth:token': printsSecret,
    'apps addons domains': 'infra.read',
    '*': byVerb,
  }),
  // By itself it deploys.
  'vercel vc': withOptions(VALUED, {
    '(none)': given('-v -h', harmless, (use) => use.report('infra.change', { verb: 'deploy' })),
    pull: 'code.run',
    env: { pull: 'code.run', '*': byVerb },
    '*': byVerb,
  }),
});
