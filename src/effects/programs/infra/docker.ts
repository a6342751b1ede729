import path from 'node:path';
import { isWithin } from '../../../model/paths';
import { excerpt } from '../../../model/text';
import { type Data, literal, unresolved, withoutSecrets } from '../../data';
import { type Finding, protectedField } from '../../finding';
import { predatesSession } from '../../formats/declared';
import type { Prediction } from '../../prediction';
import type { Invocation } from '../invocation';
import { followOn, lossOf, type RemoteRun, reportThere } from '../other-machine';
import { madeContainer, startedContainer } from '../own-processes';
import { inImage } from '../packages/contents';
import type { ProgramResult } from '../program';
import {
  apply,
  destroys,
  given,
  type Handler,
  harmless,
  type ProgramRule,
  programs,
  type Table,
  withOptions,
} from '../subcommands';
import { filesRunByCompose } from './compose-code';
import { inspects, printsServices } from './docker-settings';

const RUN_VALUED =
  '-e --env --env-file -v --volume --mount -p --publish -w --workdir -u --user --name --network --net --entrypoint ' +
  '--platform -m --memory --cpus --restart -l --label -h --hostname --add-host --cap-add --cap-drop --device --gpus ' +
  '--pid --ipc --pull --shm-size --tmpfs --ulimit --security-opt --volumes-from --link --dns --expose --index ' +
  '--health-cmd --health-interval --health-retries --health-timeout --log-driver --log-opt --stop-timeout --group-add ' +
  '-a --attach -c --cpu-shares --cpuset-cpus --memory-swap --pids-limit --network-alias --ip --runtime --userns --sysctl';
const RUN_SWITCHES =
  '--rm --detach --interactive --tty --init --privileged --read-only --publish-all --quiet --no-healthcheck ' +
  '--no-deps --no-TTY --no-tty --build --service-ports --use-aliases --remove-orphans --quiet-pull';
const PROJECT_FILE = /^(docker-)?compose.*\.ya?ml$|^(Docker|Container)file|^Makefile$/;

/** The images that an action builds, for its later steps. */
const builtNow = new WeakMap<Prediction, Set<string>>();

/** Official images, the project's own, and those that its files name need no backing. */
async function fetchImage(use: Invocation, image: Data): Promise<void> {
  const { prediction } = use;
  const name = image.text.replace(/@.*|:[^/]*$/s, '').replace(/^(docker\.io\/)?(library\/)?/, '');
  if (image.known && !name.includes('/')) return;
  const isBuilt =
    builtNow.get(prediction)?.has(name) ||
    prediction.context.history.admitted.some(({ manifest }) =>
      manifest.effects.some(({ kind, verb, target }) => kind === 'code.run' && verb === 'build' && target === name),
    );
  const files = prediction.disk
    .list(use.call.cwd)
    .filter((one) => PROJECT_FILE.test(one))
    .map((one) => path.join(use.call.cwd, one));
  const texts = await Promise.all(
    files.filter((file) => predatesSession(prediction, file)).map((file) => prediction.disk.readText(file)),
  );
  const isNamed = texts.some((text) => text?.split(/[\s"'=@:]+/).includes(name));
  if (!isBuilt)
    use.report('package.install', {
      summary: `fetch the image ${excerpt(name)}`,
      target: name,
      verb: 'install',
      fields: [protectedField('package', name, isNamed)],
    });
}

const builds = withOptions('-t --tag -f --file --build-arg --target --platform --secret -o --output', async (use) => {
  const [tag] = use.values('-t --tag');
  const name = tag?.text.replace(/:[^/]*$/, '');
  if (name) builtNow.set(use.prediction, new Set(builtNow.get(use.prediction)).add(name));
  if (use.has('--push')) await pushes(use, tag);
  if (use.operands.some(({ text }) => text.includes('://'))) return use.unknown('which builds code from the network');
  return use.runsCode(name ? { verb: 'build', target: name } : {});
});

async function pushes(use: Invocation, image = use.operands[0]): Promise<ProgramResult> {
  const isBuild = use.verb !== 'push';
  const [folder, dockerfile] = [use.operands[0], use.value('-f --file')].map((word) =>
    isBuild && word ? use.resolve(word) : undefined,
  );
  const name = image?.text.replace(/:[^/]*$/, '');
  return use.report('package.publish', {
    summary: `push the image ${excerpt(image?.text ?? 'of each service')}`,
    verb: 'push',
    target: name,
    fields: name ? [protectedField('package', name)] : [],
    carries: [...use.origins, ...(await inImage(use.prediction, folder ?? use.call.cwd, dockerfile))],
  });
}

/** The folders of this machine that a container sees, by where it sees them. */
function mountsOf(use: Invocation): { source: string; target: string; writable: boolean }[] {
  const short = use.values('-v --volume').map(({ text }) => text.split(':'));
  const long = use
    .values('--mount')
    .map(({ text }) =>
      [/\b(?:source|src)=([^,]*)/, /\b(?:target|dst|destination)=([^,]*)/, /\b(ro|readonly)\b/].map(
        (part) => part.exec(text)?.[1],
      ),
    );
  return [...short, ...long].flatMap(([source = '', target, mode = '']) =>
    target && /^[./~$]/.test(source)
      ? { source: use.prediction.toolPath(use.call.cwd, source), target, writable: !/\b(ro|readonly)\b/.test(mode) }
      : [],
  );
}

/** What a command in a container does. Deleting loses nothing in one that the session made, but for its volumes. */
async function followInside(use: Invocation, name: Data, words: readonly Data[], isNew: boolean): Promise<RemoteRun> {
  const place = `in the container ${excerpt(name.text, 60)}`;
  const there = await followOn(use.call, place, words, use.value('-w --workdir')?.text);
  const volumes = use.values('-v --volume').flatMap(({ text }) => /^\w[\w.-]*:([^:]+)/.exec(text)?.[1] ?? []);
  const isStored = (file: string) => volumes.some((volume) => isWithin(volume, file) || isWithin(file, volume));
  const isOwn = isNew
    ? !use.has('--volumes-from --mount')
    : there.deleted.length > 0 && startedContainer(use.prediction, name.text);
  const deleted = there.deleted.filter((file) => !isOwn || isStored(file));
  if (deleted.length > 0) use.report('infra.change', { target: name.text, ...lossOf(deleted, place) });
  if (!isNew) return there;
  // What a new container installs goes with it, and it holds only the secrets that it is given. Its databases may be anyone's.
  const effects = there.effects.filter(({ kind }) => kind.startsWith('db.') || kind === 'unknown');
  return {
    ...there,
    effects,
    stdout: use.has('--env-file') ? there.stdout : unresolved('', withoutSecrets(there.stdout.origins)),
  };
}

const FILE_CHANGERS = /^(rm|mv|cp|find|shred|truncate|dd|sed|tee|git|(ba|a)?sh)$/;

/** Follows a command that changes files in a mounted folder, with its paths as this machine spells them. */
async function followMounted(use: Invocation, words: readonly Data[]): Promise<boolean> {
  const mounts = mountsOf(use).filter(({ writable }) => writable);
  if (mounts.length === 0 || !FILE_CHANGERS.test(path.basename(words[0]?.text ?? ''))) return false;
  const outside = (inside: string) => {
    const mount = mounts.find(({ target }) => isWithin(target, inside));
    const [temp = '/tmp'] = use.prediction.context.workspace.temp;
    return mount ? path.join(mount.source, path.relative(mount.target, inside)) : path.join(temp, 'container', inside);
  };
  const [program = literal(''), ...args] = words;
  const translated = args.map((word) => ({
    ...word,
    text: word.text.replace(/(?<=^|[\s>='"])\/(?!dev\/)[^\s;&|'"]*/g, outside),
  }));
  await use.call.run([literal(path.basename(program.text)), ...translated], {
    cwd: outside(use.value('-w --workdir')?.text ?? '/'),
  });
  return true;
}

function startsIn(what: 'image' | 'container'): Handler {
  return withOptions({ valued: RUN_VALUED, stopAtOperand: true }, async (use) => {
    const [first, ...rest] = use.operands;
    if (!first) return {};
    if (use.hasStranger(RUN_SWITCHES)) return use.unknown('whose options Writ does not know');
    if (what === 'image') await fetchImage(use, first);
    const reached = mountsOf(use).find(
      ({ source }) => use.prediction.zone(source) === 'elsewhere' && !source.endsWith('/localtime'),
    );
    const isPrivileged = use.has('--privileged') || use.value('--pid')?.text === 'host';
    const concern: Finding['concern'] = isPrivileged
      ? { type: 'privileged-container' }
      : reached && { type: 'container-mount', about: excerpt(use.prediction.shown(reached.source)) };
    const words = [...use.values('--entrypoint'), ...rest];
    if (await followMounted(use, words)) return use.runsCode({ concern });
    const there = await followInside(use, first, words, what === 'image');
    if (there.onlyReads && use.verb === 'exec' && !concern) use.report('infra.read');
    else use.runsCode({ concern });
    return reportThere(use, there);
  });
}

const removesVolumes = destroys('infra.change', 'the data in the volumes');
/** A stopped container starts again, and an image is fetched again. A list from another command may be everyone's. */
const stops: Handler = (use) => apply(use.operands.every(({ known }) => known) ? harmless : 'infra.change', use);

const removes: Handler = (use) => {
  if (use.subcommand.includes('image')) return stops(use);
  const [other] = use.operands.filter(({ text }) => !madeContainer(use.prediction, text));
  if (!other) return {};
  if (use.has('-v --volumes')) return removesVolumes(use);
  return use.report('infra.change', {
    target: other.text,
    loss: { of: 'data', what: 'what is stored in a container that the agent did not start' },
  });
};

const copies: Handler = async (use) => {
  const [source, destination] = use.operands;
  if (!source || !destination || destination.text.includes(':') || destination.text === '-') return {};
  const intoFolder = use.prediction.disk.entry(use.resolve(destination))?.type === 'directory';
  const name = path.basename(source.text.replace(/^[^:]*:/, ''));
  await use.write(intoFolder ? { ...destination, text: path.join(destination.text, name) } : destination);
  use.prediction.inexact('what it copies may be a folder');
  return {};
};

const LOOKS =
  'ps ls list images logs inspect top stats port info version history events diff df search config show wait';

const startsServices = withOptions(
  '-t --timeout --wait-timeout --exit-code-from --attach --no-attach --scale --pull --build-arg',
  async (use) => use.runsCode({ runsOnly: await filesRunByCompose(use) }),
);

const COMPOSE = withOptions('-f --file -p --project-name --profile --env-file --project-directory --progress', {
  'config convert': withOptions('-f --file --format -o --output --env-file', printsServices),
  [LOOKS]: withOptions('', 'infra.read'),
  up: withOptions('', given('-V --renew-anon-volumes', removesVolumes, startsServices)),
  'build start restart create': startsServices,
  watch: 'code.run',
  'pull stop kill pause unpause': harmless,
  'down rm': withOptions('', given('-v --volumes', removesVolumes, harmless)),
  'exec run': startsIn('container'),
  cp: copies,
  push: (use) => pushes(use, undefined),
});

const DOCKER: Table = {
  inspect: inspects,
  [LOOKS]: 'infra.read',
  'build bake': builds,
  'run create': startsIn('image'),
  exec: startsIn('container'),
  pull: withOptions('--platform', async (use) => {
    for (const image of use.operands) await fetchImage(use, image);
    return {};
  }),
  push: (use) => pushes(use),
  'start restart pause unpause tag rename attach commit load': harmless,
  'stop kill rmi': stops,
  'rm remove': removes,
  'save export': withOptions('-o --output', async (use) => {
    for (const file of use.values('-o --output')) await use.write(file);
    return {};
  }),
  cp: copies,
  prune: given('--volumes', removesVolumes, 'infra.change'),
  'login logout': 'system.change',
  compose: COMPOSE,
  volume: { [LOOKS]: 'infra.read', create: harmless, 'rm remove prune': removesVolumes },
  network: { [LOOKS]: 'infra.read', 'create connect disconnect rm': harmless, prune: 'infra.change' },
  service: { inspect: inspects, [LOOKS]: 'infra.read', '*': 'infra.change' },
  'context stack swarm node secret plugin machine manifest': { [LOOKS]: 'infra.read', '*': 'infra.change' },
  'container image system builder buildx': (use) => apply(DOCKER, use),
};

/** On another machine's engine, whatever does more than look is a deployment. */
function engine(rule: ProgramRule): Handler {
  return (use) => {
    const global = use.reading({ ...use.syntax, stopAtOperand: true });
    const remote = global.value('-H --host -c --context') ?? use.call.env.get('DOCKER_HOST');
    const looks = use.operands.slice(0, 2).some(({ text }) => LOOKS.split(' ').includes(text));
    if (remote && !/^(unix:|default$|desktop-|colima|orbstack)/.test(remote.text))
      use.report(looks ? 'infra.read' : 'infra.change', {
        fields: remote.text.includes('://') ? [protectedField('url', remote.text)] : [],
      });
    return apply(rule, use);
  };
}

export const DOCKER_PROGRAMS = programs({
  'docker podman nerdctl': withOptions('-H --host -c --context --config --log-level', engine(DOCKER)),
  'docker-compose podman-compose': engine(COMPOSE),
});
